//! Operations that a whole workgroup or subgroup reaches together.

use super::signature::*;
use crate::grammar::AddressingModel;
use crate::validate::prelude::*;

rules! {
    TYPES = "group.type", "The result and operands of a group instruction have the types it takes.";
    COPY = "group.async-copy", "An asynchronous copy moves one type between Workgroup and CrossWorkgroup storage.";
}

const EVENT: Want = opaque(Op::TypeEvent);

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let signature = match inst.op() {
        Op::GroupAll | Op::GroupAny => sig![BOOL, ANY, BOOL],
        Op::GroupBroadcast => sig![VALUES.or_encoded(), ANY, SAME],
        Op::GroupFAdd | Op::GroupFMin | Op::GroupFMax => sig![FLOATS.or_encoded(), ANY, ANY, SAME],
        Op::GroupIAdd | Op::GroupUMin | Op::GroupSMin | Op::GroupUMax | Op::GroupSMax => sig![INTS, ANY, ANY, SAME],
        Op::GroupWaitEvents => sig![ANY, I32, EVENT.behind_pointer(&[])],
        Op::GroupAsyncCopy => return check_copy(cx, inst),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)
}

fn check_copy(cx: &Context, inst: Instruction) -> Check {
    const END: Want = NUMBERS.or_encoded().behind_pointer(&[StorageClass::Workgroup, StorageClass::CrossWorkgroup]);
    check_signature(cx, inst, TYPES, sig![EVENT, ANY, END, END, ANY, ANY, EVENT])?;
    let (to, from) = (cx.arg_type(inst, 1), cx.arg_type(inst, 2));
    let template =
        "{op} copies one type between Workgroup and CrossWorkgroup storage, but not to {value}, from {value}";
    let is_transfer = to.element == from.element && to.storage != from.storage;
    require!(cx, inst, is_transfer, COPY, template, inst.arg(1), inst.arg(2));
    let size = INT.bits(if cx.addressing_model == AddressingModel::Physical64 { 64 } else { 32 });
    (3..5).try_for_each(|index| check_operand(cx, inst, TYPES, index, &size))
}
