//! Which operation is meant.

use crate::grammar::{AmdTrinaryMinMaxOp, ExtSet, FPRoundingMode, GlslOp, Op, OpenClOp};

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
}
