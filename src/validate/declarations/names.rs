//! The debug instructions that name things.

use crate::validate::prelude::*;

rules! {
    MEMBER = "name.member", "A member that is named or decorated is one that its struct has.";
    FILE = "name.file", "OpLine's file is an OpString.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::MemberName => member(cx, inst, inst.annotated(), inst.annotated_index()),
        Op::Line if cx.op_of(inst.arg(0)) != Op::String => {
            fail!(cx, inst, FILE, "the file of OpLine must be an OpString, but is {def}", inst.arg(0))
        }
        _ => Ok(()),
    }
}

pub fn member(cx: &Context, inst: Instruction, id: u32, member: u32) -> Check {
    let ty = cx.ty(id);
    require!(cx, inst, ty.is_struct(), MEMBER, "{op} needs a struct type, but has {def}", id);
    require!(cx, inst, member < ty.count, MEMBER, "{op} names member {}, but {def} has only {}", member, id, ty.count);
    Ok(())
}
