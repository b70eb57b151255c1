//! NonSemantic.ClspvReflection, in which an operand's name says what it holds.

use super::{known_operands, literal, require_version};
use crate::grammar::{ClspvReflectionOp as R, ExecutionModel};
use crate::validate::message::operand_name;
use crate::validate::ops::signature::{VOID, check_result};
use crate::validate::prelude::*;

rules! {
    OPERAND = "clspv.operand", "The result and operands of a clspv reflection instruction are what it takes.";
    KERNEL = "clspv.kernel", "A reflected kernel is a compute entry point, under one of its names.";
}

/// The last instruction of each version of the set.
const LAST: [R; 5] = [
    R::PropertyRequiredWorkgroupSize,
    R::SpecConstantSubgroupMaxSize,
    R::ImageArgumentInfoChannelDataTypeUniform,
    R::ArgumentUniformTexelBuffer,
    R::PrintfBufferPointerPushConstant,
];

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let op = R(inst.ext_number());
    check_result(cx, inst, OPERAND, &VOID)?;
    let Some(earlier_versions) = LAST.iter().position(|&last| op <= last) else { return Ok(()) };
    let has_properties = op == R::Kernel && inst.args().len() > 4;
    require_version(cx, inst, if has_properties { 5 } else { earlier_versions as u32 + 1 })?;
    let is_own =
        |id, op: R| cx.def_if(id, Op::ExtInst).is_some_and(|def| def.args().starts_with(&[inst.ext_import(), op.0]));
    for (index, &id) in (2..).zip(known_operands(inst)) {
        let (holds, needed) = match operand_name(inst, index) {
            "Kernel" if op == R::Kernel => (cx.op_of(id) == Op::Function, "a function"),
            "Kernel" | "Decl" => (is_own(id, R::Kernel), "a Kernel of the same import"),
            "ArgInfo" => (is_own(id, R::ArgumentInfo), "an ArgumentInfo of the same import"),
            "Name" | "Type Name" | "Attributes" | "Data" | "FormatString" => {
                (cx.op_of(id) == Op::String, "an OpString")
            }
            _ => (literal(cx, id).is_some(), "a 32-bit unsigned OpConstant"),
        };
        require!(cx, inst, holds, OPERAND, "the {operand} of {op} must be {}, but is {def}", index, needed, id);
    }
    if op == R::Kernel { check_kernel(cx, inst) } else { Ok(()) }
}

fn check_kernel(cx: &Context, inst: Instruction) -> Check {
    let (function, name) = (inst.arg(2), cx.def(inst.arg(3)).map(|name| name.string(0)).unwrap_or_default());
    let mut entries = cx.users(function).take_while(|user| user.op() == Op::EntryPoint);
    let is_compute = entries.clone().all(|entry| entry.stage() == ExecutionModel::GLCompute);
    let template = "{def} must be a GLCompute entry point named \"{}\", and no other kind";
    require!(cx, inst, is_compute && entries.any(|entry| entry.string(2) == name), KERNEL, template, function, &name);
    Ok(())
}
