//! What each pure operation computes, on bit patterns. The constant folder and the interpreter share it.
//!
//! A lane is a `u64` that holds a scalar's bits, zero-extended; a boolean is 0 or 1. A matrix is its columns, one
//! after another. Results are the same on every host: the mathematics is `libm`'s, and arithmetic that gives a NaN
//! always gives [`Scalar::quiet_nan`].

mod core;
mod formula;
mod glsl;
mod lanewise;
mod linear;
mod opencl;
mod operation;
mod scalar;
#[cfg(test)]
mod tests;
mod value;
mod vector;

use smallvec::SmallVec;

pub use lanewise::Lanewise;
pub use operation::{Accuracy, Code, Operation};
pub use scalar::Scalar;
pub use value::{Lane, Lanes, Operand, Shape};

impl Operation {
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
