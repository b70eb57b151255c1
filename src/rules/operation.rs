//! Algebraic facts about opcodes.

use super::ext;
use crate::grammar::Op;
use crate::ir::{Id, Module};

/// Each comparison, with the one for exchanged operands and the one for the opposite result.
pub(super) const COMPARISONS: [[Op; 3]; 22] = [
    [Op::IEqual, Op::IEqual, Op::INotEqual],
    [Op::INotEqual, Op::INotEqual, Op::IEqual],
    [Op::UGreaterThan, Op::ULessThan, Op::ULessThanEqual],
    [Op::SGreaterThan, Op::SLessThan, Op::SLessThanEqual],
    [Op::UGreaterThanEqual, Op::ULessThanEqual, Op::ULessThan],
    [Op::SGreaterThanEqual, Op::SLessThanEqual, Op::SLessThan],
    [Op::ULessThan, Op::UGreaterThan, Op::UGreaterThanEqual],
    [Op::SLessThan, Op::SGreaterThan, Op::SGreaterThanEqual],
    [Op::ULessThanEqual, Op::UGreaterThanEqual, Op::UGreaterThan],
    [Op::SLessThanEqual, Op::SGreaterThanEqual, Op::SGreaterThan],
    [Op::FOrdEqual, Op::FOrdEqual, Op::FUnordNotEqual],
    [Op::FUnordEqual, Op::FUnordEqual, Op::FOrdNotEqual],
    [Op::FOrdNotEqual, Op::FOrdNotEqual, Op::FUnordEqual],
    [Op::FUnordNotEqual, Op::FUnordNotEqual, Op::FOrdEqual],
    [Op::FOrdLessThan, Op::FOrdGreaterThan, Op::FUnordGreaterThanEqual],
    [Op::FUnordLessThan, Op::FUnordGreaterThan, Op::FOrdGreaterThanEqual],
    [Op::FOrdGreaterThan, Op::FOrdLessThan, Op::FUnordLessThanEqual],
    [Op::FUnordGreaterThan, Op::FUnordLessThan, Op::FOrdLessThanEqual],
    [Op::FOrdLessThanEqual, Op::FOrdGreaterThanEqual, Op::FUnordGreaterThan],
    [Op::FUnordLessThanEqual, Op::FUnordGreaterThanEqual, Op::FOrdGreaterThan],
    [Op::FOrdGreaterThanEqual, Op::FOrdLessThanEqual, Op::FUnordLessThan],
    [Op::FUnordGreaterThanEqual, Op::FUnordLessThanEqual, Op::FOrdLessThan],
];

/// The rows are in the order of their opcodes, which are consecutive.
#[inline]
fn comparison(op: Op) -> Option<&'static [Op; 3]> {
    COMPARISONS.get(usize::from(op.0.wrapping_sub(Op::IEqual.0)))
}

/// The comparison that holds exactly when `op` does not.
pub fn opposite(op: Op) -> Option<Op> {
    comparison(op).map(|row| row[2])
}

/// The operation that gives the same result with its first two operands exchanged.
#[inline]
#[rustfmt::skip]
pub fn mirrored(op: Op) -> Option<Op> {
    match op {
        Op::IAdd | Op::IMul | Op::FAdd | Op::FMul | Op::Dot | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor
        | Op::LogicalAnd | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual | ext::Fma | ext::FMin | ext::FMax
        | ext::NMin | ext::NMax | ext::SMin | ext::SMax | ext::UMin | ext::UMax => Some(op),
        _ => comparison(op).map(|row| row[1]),
    }
}

/// The lanewise operations that are harmless on any operands, each of which has as many lanes as the result.
pub const LANEWISE: &[Op] = LANEWISE_OR_SCALED.split_at(1).1;

#[rustfmt::skip]
pub const LANEWISE_OR_SCALED: &[Op] = &[
    Op::VectorTimesScalar,
    Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FMod, Op::FRem, Op::FNegate, Op::IAdd, Op::ISub, Op::IMul, Op::SNegate,
    Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::Not, Op::ShiftLeftLogical, Op::ShiftRightLogical,
    Op::ShiftRightArithmetic, Op::ConvertFToS, Op::ConvertFToU, Op::ConvertSToF, Op::ConvertUToF, Op::FConvert,
    Op::SConvert, Op::UConvert, Op::Bitcast, Op::LogicalAnd, Op::LogicalOr, Op::LogicalNot, Op::Select, Op::IEqual,
    Op::INotEqual, Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan, Op::UGreaterThanEqual, Op::SLessThan,
    Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual, Op::FOrdEqual, Op::FOrdNotEqual, Op::FUnordNotEqual,
    Op::FOrdLessThan, Op::FOrdLessThanEqual, Op::FOrdGreaterThan, Op::FOrdGreaterThanEqual, ext::FAbs, ext::SAbs,
    ext::Floor, ext::Ceil, ext::Trunc, ext::RoundEven, ext::Fract, ext::FMin, ext::FMax, ext::NMin, ext::NMax,
    ext::NClamp, ext::FClamp, ext::SMin, ext::SMax, ext::SClamp, ext::UMin, ext::UMax, ext::UClamp, ext::Sin, ext::Cos,
    ext::Pow, ext::Sqrt, ext::InverseSqrt, ext::Exp, ext::Exp2, ext::Log, ext::Log2, ext::Fma, ext::FMix, ext::Step,
    ext::SmoothStep,
];

/// Whether `id` is one of [`LANEWISE`], on scalars or vectors. A bitcast and a select need not be.
pub fn is_lanewise(m: &Module, id: Id) -> bool {
    let lanes = |id| m.shape(m.ty(id)).map(|shape| shape.lanes);
    LANEWISE.contains(&ext::operation_of(m, id))
        && lanes(id).is_some()
        && value_operands(m, id).all(|operand| lanes(operand) == lanes(id))
}

/// The ids among the operands, without an extended instruction's set.
pub fn value_operands(m: &Module, id: Id) -> impl Iterator<Item = Id> + Clone + '_ {
    m.args(id).skip(usize::from(m.op(id) == Op::ExtInst))
}

/// Whether `op` only moves bits, and so has no rounding, precision or permissions of its own.
#[rustfmt::skip]
pub fn is_move(op: Op) -> bool {
    matches!(
        op,
        Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle | Op::CopyObject
            | Op::CopyLogical | Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::Transpose | Op::Select
            | Op::Bitcast | Op::LogicalNot
    )
}
