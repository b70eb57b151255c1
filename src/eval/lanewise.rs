//! Operations in which each lane of the result comes from the same lane of each operand.

use super::formula::{Formula, Types};
use super::{Code, Lane, Operation, Shape, core, glsl, opencl};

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
