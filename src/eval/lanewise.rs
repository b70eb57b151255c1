//! Operations in which each lane of the result comes from the same lane of each operand.

use super::{Code, Lane, Operation, Scalar, Shape, core, glsl, opencl};
use crate::grammar::FPRoundingMode;

/// One lane's computation, in the most convenient terms. Operands that an operation lacks are zero.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// On zero-extended integers and booleans; the result wraps.
    Unsigned(fn(u64, u64, u64) -> u64),
    /// On sign-extended integers; the result wraps.
    Signed(fn(i64, i64, i64) -> i64),
    /// In double precision, then rounded. For the basic operations that equals rounding once.
    Real(fn(f64, f64) -> f64),
    Unary(fn(f64) -> f64),
    /// As `Real`, but a NaN stands for an undefined result.
    Partial(fn(f64, f64) -> f64),
    Test(fn(f64, f64) -> bool),
    Bits(fn(Types, [u64; 4]) -> Lane),
}

#[derive(Clone, Copy)]
pub(super) struct Types {
    pub result: Scalar,
    pub first: Scalar,
    pub last: Scalar,
    pub is_vector: bool,
    pub saturated: bool,
    rounding: Option<u8>,
}

impl Types {
    pub fn rounding(self) -> Option<FPRoundingMode> {
        self.rounding.map(|mode| FPRoundingMode(mode.into()))
    }

    /// The values of float operands.
    pub fn reals(self, lanes: [u64; 4]) -> [f64; 3] {
        [self.first.real(lanes[0]), self.first.real(lanes[1]), self.first.real(lanes[2])]
    }

    /// The values of integer operands, with room for any sum or product of two.
    pub fn wide(self, lanes: [u64; 4], signed: bool) -> [i128; 3] {
        [lanes[0], lanes[1], lanes[2]].map(|lane| if signed { self.first.signed(lane).into() } else { lane.into() })
    }
}

/// A lanewise operation, looked up once so that it can be applied many times.
#[derive(Clone, Copy)]
pub struct Lanewise {
    formula: Formula,
    types: Types,
}

impl Lanewise {
    /// `None` unless the operation is lanewise. An operand of one lane serves every lane of the result.
    pub fn new(operation: Operation, result: Shape, operands: &[Shape]) -> Option<Self> {
        if operands.len() > 4 || operands.iter().any(|shape| shape.lanes() != 1 && shape.lanes() != result.lanes()) {
            return None;
        }
        let types = Types {
            result: result.scalar,
            first: operands.first()?.scalar,
            last: operands.last()?.scalar,
            is_vector: result.lanes() > 1,
            saturated: operation.saturated,
            rounding: operation.rounding.map(|mode| mode.0 as u8),
        };
        let formula = match (operation.code, operation.second) {
            (Code::Core(op), false) => core::formula(op, types),
            (Code::Core(op), true) => core::second_formula(op),
            (Code::Glsl(op), false) => glsl::formula(op),
            (Code::Glsl(op), true) => glsl::second_formula(op),
            (Code::OpenCl(op), false) => opencl::formula(op),
            (Code::OpenCl(op), true) => opencl::second_formula(op),
            (Code::Trinary(op), _) => glsl::trinary_formula(op),
        }?;
        Some(Self { formula, types })
    }

    #[inline(always)]
    pub fn apply(&self, lanes: [u64; 4]) -> Lane {
        let Types { result, first, .. } = self.types;
        let [a, b, c, _] = lanes;
        let lane = match self.formula {
            Formula::Unsigned(f) => f(a, b, c),
            Formula::Signed(f) => f(first.signed(a), first.signed(b), first.signed(c)) as u64,
            Formula::Real(f) => result.nearest(f(first.real(a), first.real(b))),
            Formula::Unary(f) => result.nearest(f(first.real(a))),
            Formula::Partial(f) => result.nearest(Some(f(first.real(a), first.real(b))).filter(|x| !x.is_nan())?),
            Formula::Test(f) => f(first.real(a), first.real(b)).into(),
            Formula::Bits(f) => f(self.types, lanes)?,
        };
        Some(lane & result.mask())
    }
}
