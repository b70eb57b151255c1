//! Which instructions may take and give pointers that are not addresses.

use super::variable_pointers;
use crate::grammar::Class;
use crate::validate::prelude::*;

rules! {
    OPERAND = "logical-pointer.operand", "Only the listed instructions take a logical pointer; some only with variable pointers.";
    RESULT = "logical-pointer.result", "Only the listed instructions give a logical pointer; some only with variable pointers.";
}

enum Permission {
    Always,
    WithVariablePointers,
    Never,
}

#[inline]
pub fn is_logical(ty: &Type) -> bool {
    ty.is_pointer() && ty.storage != StorageClass::PhysicalStorageBuffer
}

pub fn check(cx: &Context) {
    if !cx.has_logical_addressing() || cx.options.relaxes_logical_pointers() {
        return;
    }
    let mut sources = Vec::new();
    for inst in cx.module.instructions() {
        let result = cx.result_type(inst);
        if is_logical(result) && !cx.touches_faulty(inst) {
            let permission = to_give(inst.op());
            if matches!(permission, Permission::WithVariablePointers) && inst.op() != Op::Function {
                sources.push(inst.index() as u32);
            }
            if require(cx, inst, &permission, RESULT, "give", result).is_err() {
                cx.mark_faulty(inst);
            }
        }
        let permission = to_take(inst.op());
        if !matches!(permission, Permission::Always) && !cx.touches_faulty(inst) {
            let mut pointers = inst.used_ids().map(|id| cx.type_of(id)).filter(|ty| is_logical(ty));
            _ = pointers.try_for_each(|ty| require(cx, inst, &permission, OPERAND, "take", ty));
        }
    }
    if !sources.is_empty() && !cx.has_errors() {
        variable_pointers::check(cx, sources);
    }
}

fn require(cx: &Context, inst: Instruction, permission: &Permission, rule: &Rule, verb: &str, pointer: &Type) -> Check {
    match permission {
        Permission::Never => fail!(cx, inst, rule, "{op} cannot {} the logical pointer type {type}", verb, pointer),
        Permission::WithVariablePointers if !cx.allows_variable_pointer(pointer.storage) => {
            let template = "{op} cannot {} a {} pointer: only StorageBuffer and Workgroup ones, with variable pointers";
            fail!(cx, inst, rule, template, verb, pointer.storage)
        }
        _ => Ok(()),
    }
}

#[rustfmt::skip]
fn to_give(op: Op) -> Permission {
    match op {
        Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::FunctionParameter | Op::ImageTexelPointer
        | Op::CopyObject | Op::Undef | Op::UntypedVariableKHR | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR | Op::UntypedImageTexelPointerEXT | Op::BufferPointerEXT
        | Op::RawAccessChainNV | Op::AllocateNodePayloadsAMDX | Op::ConstantFunctionPointerINTEL => Permission::Always,
        Op::Select | Op::Phi | Op::FunctionCall | Op::Function | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR
        | Op::Load | Op::ConstantNull => Permission::WithVariablePointers,
        _ => Permission::Never,
    }
}

#[inline]
#[rustfmt::skip]
fn to_take(op: Op) -> Permission {
    match op {
        Op::ReturnValue | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR | Op::PtrEqual | Op::PtrNotEqual
        | Op::PtrDiff | Op::Select | Op::Phi | Op::Variable | Op::UntypedVariableKHR => Permission::WithVariablePointers,
        Op::InBoundsPtrAccessChain | Op::UntypedInBoundsPtrAccessChainKHR | Op::GenericPtrMemSemantics
        | Op::UntypedPrefetchKHR | Op::TraceNV | Op::ExecuteCallableNV => Permission::Never,
        Op::FunctionCall | Op::CopyObject | Op::ExtInst | Op::ExtInstWithForwardRefsKHR | Op::LifetimeStart
        | Op::LifetimeStop | Op::ImageTexelPointer => Permission::Always,
        // The reserved class holds the ray-tracing and mesh instructions, whose own rules say where pointers go.
        _ => match op.class() {
            Some(
                Class::Memory | Class::Atomic | Class::Annotation | Class::Debug | Class::ModeSetting | Class::Reserved
                | Class::Graph,
            ) => Permission::Always,
            _ => Permission::Never,
        },
    }
}
