//! LLVM's matrices: flat vectors, column after column, with their dimensions as constant operands.

use super::{Call, WRONG_SIGNATURE};
use crate::grammar::{Decoration, Op};
use crate::ir::{Id, Operand, Operands, Scalar};

const WRONG_DIMENSIONS: &str = "its dimensions must be constants that fit the lengths of its vectors";

pub fn transpose(call: &mut Call) -> Result<Id, &'static str> {
    let [matrix, rows, columns] = call.args[..] else { return Err(WRONG_SIGNATURE) };
    let [rows, columns] = call.dimensions([rows, columns])?;
    call.check_matrices(&[(matrix, rows * columns), (call.id, rows * columns)])?;
    Ok(call.computing(call.m.ty(call.id), &[matrix], |call, ty, args| {
        call.gather(ty, args[0], |lane| lane % columns * rows + lane / columns)
    }))
}

/// Every step works on the whole result, so no vector type is needed that the module may not have.
pub fn multiply(call: &mut Call) -> Result<Id, &'static str> {
    let [left, right, rows, inner, columns] = call.args[..] else { return Err(WRONG_SIGNATURE) };
    let [rows, inner, columns] = call.dimensions([rows, inner, columns])?;
    let scalar = call.check_matrices(&[(left, rows * inner), (right, inner * columns), (call.id, rows * columns)])?;
    let (times, plus) = match scalar {
        Scalar::Bool => (Op::LogicalAnd, Op::LogicalNotEqual),
        Scalar::Int(_) => (Op::IMul, Op::IAdd),
        _ => (Op::FMul, Op::FAdd),
    };
    Ok(call.computing(call.m.ty(call.id), &[left, right], |call, ty, args| {
        let mut sum = Id::NONE;
        for step in 0..inner {
            let from_left = call.gather(ty, args[0], |lane| step * rows + lane % rows);
            let from_right = call.gather(ty, args[1], |lane| lane / rows * inner + step);
            let product = call.arithmetic(times, ty, [from_left, from_right]);
            sum = if step == 0 { product } else { call.arithmetic(plus, ty, [sum, product]) };
        }
        sum
    }))
}

impl Call<'_, '_> {
    fn dimensions<const N: usize>(&self, operands: [Id; N]) -> Result<[u32; N], &'static str> {
        let sizes = operands.map(|operand| self.m.constant_index(operand).unwrap_or(0));
        if sizes.iter().all(|size| (1..=16).contains(size)) { Ok(sizes) } else { Err(WRONG_DIMENSIONS) }
    }

    /// Checks that each value has that many elements, all of one type.
    fn check_matrices(&self, matrices: &[(Id, u32)]) -> Result<Scalar, &'static str> {
        let result = self.m.shape(self.m.ty(self.id)).ok_or(WRONG_SIGNATURE)?;
        for &(value, elements) in matrices {
            let shape = self.m.shape(self.m.ty(value)).filter(|shape| shape.scalar_type == result.scalar_type);
            if shape.ok_or(WRONG_SIGNATURE)?.lanes != elements {
                return Err(WRONG_DIMENSIONS);
            }
        }
        Ok(result.scalar)
    }

    /// A value of type `ty` whose each lane is the one of `source` that `pick` names. Either may be a scalar.
    fn gather(&mut self, ty: Id, source: Id, pick: impl Fn(u32) -> u32) -> Id {
        let lanes = |ty: Id| self.m.member_count(ty);
        let (op, operands): (Op, Operands) = match (lanes(self.m.ty(source)), lanes(ty)) {
            (None, None) => return source,
            (None, Some(lanes)) => (Op::CompositeConstruct, (0..lanes).map(|_| source.into()).collect()),
            (Some(_), None) => (Op::CompositeExtract, [source.into(), Operand::Lit(pick(0))].into_iter().collect()),
            (Some(_), Some(lanes)) => (
                Op::VectorShuffle,
                [source.into(); 2].into_iter().chain((0..lanes).map(pick).map(Operand::Lit)).collect(),
            ),
        };
        self.emit_operands(op, ty, &operands)
    }

    /// An operation with the call's own float permissions.
    fn arithmetic(&mut self, op: Op, ty: Id, args: [Id; 2]) -> Id {
        let id = self.emit(op, ty, &args);
        if matches!(op, Op::FMul | Op::FAdd) {
            if let Some(mode) = self.m.decoration_value(self.id, Decoration::FPFastMathMode) {
                self.m.decorate(id, Decoration::FPFastMathMode, &[mode]);
            }
            if self.m.is_decorated(self.id, Decoration::NoContraction) {
                self.m.decorate(id, Decoration::NoContraction, &[]);
            }
        }
        id
    }
}
