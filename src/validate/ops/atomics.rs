//! Atomic instructions.

use super::signature::*;
use super::{scopes, semantics};
use crate::grammar::{Api, Class};
use crate::validate::prelude::*;

rules! {
    TYPES = "atomic.type", "The result, pointer and operands of an atomic have the types it takes.";
    CAPABILITY = "atomic.capability", "An atomic on 64-bit integers or on floats has the capability for that width.";
    STORAGE = "atomic.storage", "An atomic works on a storage class that the environment allows it.";
    VULKAN_STORAGE = "atomic.vulkan-storage" ["None-04686"],
        "In Vulkan, an atomic works on memory that invocations share.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const TARGET: Want = SAME.behind_pointer(&[]);
    const FLAG: Want = I32.behind_pointer(&[]);
    if inst.op().class() != Some(Class::Atomic) {
        return Ok(());
    }
    let (op, result, pointer) = (inst.op(), cx.result_type(inst), cx.type_of(inst.pointer()));
    let is_half_vector = cx.has(Capability::AtomicFloat16VectorNV)
        && const { FLOAT.bits(16).any_vector().counts(&[2, 4]) }.accepts(cx, result.id);
    let is_exchange = matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    let signature = match op {
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT | Op::AtomicExchange if is_half_vector => {
            sig![ANY, TARGET, ANY, ANY, SAME]
        }
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => sig![FLOAT, TARGET, ANY, ANY, SAME],
        Op::AtomicLoad | Op::AtomicExchange => sig![NUMBER, TARGET, ANY, ANY, SAME],
        Op::AtomicStore => sig![NUMBER.behind_pointer(&[]).like(3, TYPE), ANY, ANY, NUMBER],
        Op::AtomicFlagTestAndSet => sig![BOOL, FLAG],
        Op::AtomicFlagClear => sig![FLAG],
        _ if is_exchange => sig![INT, TARGET, ANY, ANY, ANY, SAME, SAME],
        _ => sig![INT, TARGET, ANY, ANY, SAME],
    };
    check_signature(cx, inst, TYPES, signature)?;
    if matches!(op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear) {
        let template = "the Pointer of {op} must be typed, but is {value}";
        require!(cx, inst, pointer.op == Op::TypePointer, TYPES, template, inst.pointer());
    }
    let data = if op == Op::AtomicStore { cx.arg_type(inst, 3) } else { result };
    if let Some(needed) = needed_capability(cx, op, data).filter(|&needed| !cx.has(needed)) {
        fail!(cx, inst, CAPABILITY, "{op} on {type} needs the capability {}", data, needed)?;
    }
    check_storage(cx, inst, pointer.storage)?;
    scopes::memory(cx, inst, inst.arg(1))?;
    semantics::check(cx, inst, 2, inst.arg(1))?;
    if is_exchange {
        semantics::check(cx, inst, 3, inst.arg(1))?;
        semantics::check_unequal(cx, inst)?;
    }
    Ok(())
}

fn needed_capability(cx: &Context, op: Op, data: &Type) -> Option<Capability> {
    Some(match (op, data.width) {
        (_, 64) if data.is_int() => Capability::Int64Atomics,
        _ if data.is_vector() || !cx.has(Capability::Shader) => return None,
        (Op::AtomicFAddEXT, 16) => Capability::AtomicFloat16AddEXT,
        (Op::AtomicFAddEXT, 32) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, 64) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 16) => Capability::AtomicFloat16MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 32) => Capability::AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 64) => Capability::AtomicFloat64MinMaxEXT,
        _ => return None,
    })
}

fn check_storage(cx: &Context, inst: Instruction, storage: StorageClass) -> Check {
    use StorageClass as S;
    let in_vulkan = matches!(
        storage,
        S::Uniform | S::StorageBuffer | S::Workgroup | S::Image | S::PhysicalStorageBuffer | S::TaskPayloadWorkgroupEXT
    );
    let in_opencl = matches!(storage, S::Function | S::Workgroup | S::CrossWorkgroup | S::Generic);
    let is_shader = cx.has(Capability::Shader);
    let (rule, setting) = match cx.options.target_env.api() {
        _ if !(in_vulkan || in_opencl || storage == S::AtomicCounter) => (STORAGE, "in any environment"),
        Api::Vulkan(_) if is_shader && !in_vulkan => (VULKAN_STORAGE, "in Vulkan"),
        _ if is_shader && storage == S::Function => (STORAGE, "in a shader"),
        Api::OpenCl { .. } if !in_opencl => (STORAGE, "in OpenCL"),
        Api::OpenCl { version: Version::V1_2, embedded: false } if storage == S::Generic => (STORAGE, "in OpenCL 1.2"),
        _ => return Ok(()),
    };
    let template = "{op} cannot work on {} storage {}, but its Pointer is {value}";
    fail!(cx, inst, rule, template, storage, setting, inst.pointer())
}
