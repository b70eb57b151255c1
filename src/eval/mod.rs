//! What each pure operation computes, on bit patterns. The constant folder and the interpreter share it.
//!
//! A lane is a `u64` that holds a scalar's bits, zero-extended; a boolean is 0 or 1. A matrix is its columns, one
//! after another. Results are the same on every host: the mathematics is `libm`'s, and arithmetic that gives a NaN
//! always gives [`Scalar::quiet_nan`].

mod core;
mod glsl;
mod lanewise;
mod linear;
mod opencl;
mod scalar;
#[cfg(test)]
mod tests;
mod vector;

use smallvec::SmallVec;

use crate::grammar::{AmdTrinaryMinMaxOp, ExtSet, FPRoundingMode, GlslOp, Op, OpenClOp};
pub use lanewise::Lanewise;
pub use scalar::Scalar;

/// One lane of a result: `None` where the specification leaves it undefined.
pub type Lane = Option<u64>;
pub type Lanes = SmallVec<[Lane; 4]>;

/// The type of a scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

impl Shape {
    /// A scalar is a vector of one lane.
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self { scalar, rows, columns: 1 }
    }

    pub fn lanes(self) -> usize {
        usize::from(self.rows) * usize::from(self.columns)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub shape: Shape,
    pub lanes: &'a [u64],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Core(Op),
    Glsl(GlslOp),
    OpenCl(OpenClOp),
    Trinary(AmdTrinaryMinMaxOp),
}

/// How closely the specifications fix an operation's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// Nothing is rounded.
    Exact,
    /// The true result, rounded once.
    Rounded,
    /// A device may give other low bits than we do.
    Approximate,
}

/// An instruction, with the decorations that change what it computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub code: Code,
    /// Asks for the second result of an instruction that has two: the second member of its struct, or what it
    /// writes through its pointer. That pointer is not passed as an operand.
    pub second: bool,
    /// The FPRoundingMode of a conversion.
    pub rounding: Option<FPRoundingMode>,
    /// SaturatedConversion.
    pub saturated: bool,
}

impl Operation {
    pub const fn new(code: Code) -> Self {
        Self { code, second: false, rounding: None, saturated: false }
    }

    pub const fn core(op: Op) -> Self {
        Self::new(Code::Core(op))
    }

    pub fn extended(set: ExtSet, number: u32) -> Option<Self> {
        Some(Self::new(match set {
            ExtSet::Glsl => Code::Glsl(GlslOp(number)),
            ExtSet::OpenCl => Code::OpenCl(OpenClOp(number)),
            ExtSet::AmdTrinaryMinMax => Code::Trinary(AmdTrinaryMinMaxOp(number)),
            _ => return None,
        }))
    }

    /// For an operation whose result has lanes of this type.
    pub fn accuracy(self, result: Scalar) -> Accuracy {
        match self.code {
            _ if !result.is_float() => Accuracy::Exact,
            Code::Core(op) => core::accuracy(op),
            Code::Glsl(op) => glsl::accuracy(op),
            Code::OpenCl(op) => opencl::accuracy(op),
            Code::Trinary(_) => Accuracy::Exact,
        }
    }
}

/// The lanes of the result, or `None` if the operation is unsupported or the operands do not fit it.
///
/// Operands are the instruction's value operands, in order. Literals are not passed: the only one, the packed
/// format of an integer dot product, follows from the operands' types.
pub fn evaluate(operation: Operation, result: Shape, operands: &[Operand<'_>]) -> Option<Lanes> {
    if operands.iter().any(|operand| operand.lanes.is_empty() || operand.lanes.len() != operand.shape.lanes()) {
        return None;
    }
    let shapes: SmallVec<[Shape; 4]> = operands.iter().map(|operand| operand.shape).collect();
    let Some(function) = Lanewise::new(operation, result, &shapes) else {
        return evaluate_across_lanes(operation.code, result, operands);
    };
    let lane = |index: usize| {
        let mut arguments = [0; 4];
        for (argument, operand) in arguments.iter_mut().zip(operands) {
            *argument = operand.lanes[index.min(operand.lanes.len() - 1)];
        }
        function.apply(arguments)
    };
    Some((0..result.lanes()).map(lane).collect())
}

/// [`evaluate`], for a caller that already knows that the operation is not [`Lanewise`].
pub fn evaluate_across_lanes(code: Code, result: Shape, operands: &[Operand<'_>]) -> Option<Lanes> {
    let lanes = vector::evaluate(code, result, operands).or_else(|| linear::evaluate(code, result, operands))?;
    (lanes.len() == result.lanes()).then_some(lanes)
}
