//! Which instructions may take and give pointers that are not addresses.

use super::variable_pointers;
use crate::grammar::Class;
use crate::validate::prelude::*;

rules! {
    OPERAND = "logical-pointer.operand",
        "Only the listed instructions take a logical pointer; some only with variable pointers.";
    RESULT = "logical-pointer.result",
        "Only the listed instructions give a logical pointer; some only with variable pointers.";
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
    for index in cx.uses(Concerns::POINTER).filter(|it| it.is_result_type).map(|it| it.user as usize) {
        let (op, pointer) = (cx.ops()[index], cx.type_at(index));
        if is_logical(pointer) {
            let permission = to_give(op);
            if matches!(permission, Permission::WithVariablePointers) && op != Op::Function {
                sources.push(index as u32);
            }
            require(cx, index, permission, RESULT, pointer);
        }
    }
    for it in cx.uses(Concerns::POINTER).filter(|it| is_logical(cx.type_at(it.def as usize))) {
        require(cx, it.user as usize, to_take(cx.ops()[it.user as usize]), OPERAND, cx.type_at(it.def as usize));
    }
    if !sources.is_empty() && !cx.has_errors() {
        variable_pointers::check(cx, sources);
    }
}

#[inline]
fn require(cx: &Context, index: usize, permission: Permission, rule: &Rule, pointer: &Type) {
    let template = match permission {
        Permission::Never => "{op} cannot {} the logical pointer type {type}",
        Permission::WithVariablePointers if !cx.allows_variable_pointer(pointer.storage) => {
            "{op} cannot {} {type}: only StorageBuffer and Workgroup pointers, with a variable pointers capability"
        }
        _ => return,
    };
    let (inst, verb) = (cx.at(index), if rule.code == RESULT.code { "give" } else { "take" });
    if !cx.touches_faulty(inst) && fail!(cx, inst, rule, template, verb, pointer).is_err() {
        cx.mark_faulty(inst);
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
        | Op::PtrDiff | Op::Select | Op::Phi | Op::Variable
        | Op::UntypedVariableKHR => Permission::WithVariablePointers,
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
