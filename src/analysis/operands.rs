//! What each operand of an instruction may be, and where a value may be used.

use super::memory::declaration_of;
use super::opcodes::{is_access_chain, is_arithmetic, is_integer_division, is_rearrangement};
use super::{Behaviour, CallGraph, effects};
use crate::grammar::{Decoration, ImageOperands, Op, OperandKind, Version};
use crate::ir::{Edit, Flags, Id, Ids, Module};

/// Whether this operand may be any value of its type, and so differ between invocations. One that is not listed may
/// have to be a constant, a pointer of some origin, or uniform.
pub fn may_vary(m: &Module, calls: &CallGraph, id: Id, index: usize) -> bool {
    match m.op(id) {
        Op::Store => index == 1,
        Op::FunctionCall => index > 0 && !calls.effects(m, id).is(Behaviour::NEEDS_UNIFORMITY),
        Op::ExtInst => index > 1 && effects(m, id).is(Behaviour::SPECULATABLE),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => true,
        op => is_arithmetic(op) || is_rearrangement(op) || is_integer_division(op),
    }
}

/// The operands of an instruction in a shader's code that must be constants, though perhaps specialized ones.
pub fn constant_operands(m: &Module, id: Id) -> Ids {
    const OFFSETS: u32 = ImageOperands::ConstOffset.0 | ImageOperands::ConstOffsets.0;
    let (op, mut found, mut at) = (m.op(id), Ids::new(), 0);
    let is_broadcast = matches!(op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
    if matches!(op, Op::ImageGather | Op::ImageSparseGather | Op::GroupNonUniformQuadSwap)
        || (is_broadcast && m.header.version < Version::V1_5)
    {
        found.push(m.arg(id, 2));
    }
    for operand in op.spec().into_iter().flat_map(|spec| spec.operands) {
        match operand.kind {
            OperandKind::IdScope | OperandKind::IdMemorySemantics => found.push(m.arg(id, at)),
            kind @ (OperandKind::ImageOperands | OperandKind::MemoryAccess) => {
                let mask = m.lit(id, at);
                for bit in (0..u32::BITS).map(|bit| mask & 1 << bit).filter(|&bit| bit != 0) {
                    let is_offset = kind == OperandKind::ImageOperands && bit & OFFSETS != 0;
                    for parameter in kind.enumerant(bit).into_iter().flat_map(|it| it.parameters) {
                        at += 1;
                        found.extend((is_offset || parameter.kind == OperandKind::IdScope).then(|| m.arg(id, at)));
                    }
                }
            }
            _ if matches!(operand.name, "ClusterSize" | "Intersection" | "MemoryLayout") => found.push(m.arg(id, at)),
            _ => {}
        }
        at += 1;
    }
    found.retain(|operand| !operand.is_none());
    found
}

/// Whether `value` may be given to other instructions than those that the program gave it to.
#[inline]
pub fn may_be_reused(m: &Module, value: Id) -> bool {
    m.op(value) != Op::SampledImage && !is_tied_to_its_store(m, value)
}

/// In a shader, a conversion with its own rounding may only be stored, and not to a local.
#[inline]
pub fn is_tied_to_its_store(m: &Module, value: Id) -> bool {
    m.has(value, Flags::ALTERED) && !m.is_kernel() && m.is_decorated(value, Decoration::FPRoundingMode)
}

/// Whether a value of this type may be put together from its members, and taken apart. Logical pointers may not.
pub fn may_be_taken_apart(m: &Module, ty: Id) -> bool {
    m.every_leaf(ty, |leaf| !m.is_pointer_type(leaf) || m.is_plain_data(leaf))
}

/// Whether an integer operand may have either signedness, whatever the other operands and the result have.
#[rustfmt::skip]
pub fn takes_either_signedness(op: Op, index: usize) -> bool {
    match op {
        Op::UConvert | Op::ConvertSToF | Op::ConvertUToF | Op::IEqual | Op::INotEqual | Op::ULessThan
        | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual | Op::SLessThan | Op::SLessThanEqual
        | Op::SGreaterThan | Op::SGreaterThanEqual => true,
        Op::VectorExtractDynamic => index == 1,
        Op::VectorInsertDynamic => index == 2,
        _ if is_access_chain(op) => index > 0,
        _ => gives_either_signedness(op),
    }
}

/// Whether the integer result may have either signedness, and so may every operand.
#[rustfmt::skip]
pub fn gives_either_signedness(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not
            | Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::SDiv | Op::SRem | Op::SMod
            | Op::SConvert | Op::ConvertFToS
    )
}

/// Whether the uses of a parameter may take `argument` instead. It must ask as much of each access.
pub fn may_stand_for_parameter(m: &Module, param: Id, argument: Id) -> bool {
    let has_same_duties = || {
        let is_met = |flag| !m.has(param, flag) || declaration_of(m, argument).is_some_and(|id| m.has(id, flag));
        !m.has(param, Flags::ALTERED) && is_met(Flags::VOLATILE) && is_met(Flags::COHERENT)
    };
    m.allows(param, Edit::Replace) || has_same_duties()
}
