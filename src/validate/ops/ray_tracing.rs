//! Tracing rays and calling shaders, and the operands that ray queries and hit objects share with them.

use super::signature::*;
use crate::grammar::RayFlags;
use crate::validate::prelude::*;

rules! {
    TYPES = "ray-tracing.type", "The result and operands of a ray tracing instruction have the types it takes.";
    STAGE = "ray-tracing.stage", "A ray tracing instruction is in a stage that may use it.";
    FLAGS = "ray-tracing.flags", "The opacity micromap ray flag has its capability.";
}

pub const SCENE: Want = opaque(Op::TypeAccelerationStructureKHR);
pub const POINT: Want = F32.vector(3);
pub const PAYLOAD: Want = variable_in(&[StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]);
/// [`check_transform`] adds the number of columns.
pub const TRANSFORM: Want = F32.matrix().counts(&[3]);

pub const fn variable_in(storage: &'static [StorageClass]) -> Want {
    ANY.behind_pointer(storage).from(Origin::Variable)
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const CALLABLE: Want = variable_in(&[StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR]);
    let (stages, signature) = match inst.op() {
        Op::TraceRayKHR => {
            check_flags(cx, inst, 1)?;
            (Stages::TRACING, sig![SCENE, I32, I32, I32, I32, I32, POINT, F32, POINT, F32, PAYLOAD])
        }
        Op::ReportIntersectionKHR => (Stages::INTERSECTION, sig![BOOL, F32, U32]),
        Op::ExecuteCallableKHR => (Stages::TRACING | Stages::CALLABLE, sig![U32, CALLABLE]),
        _ => return Ok(()),
    };
    cx.require_stages(inst, stages, STAGE, "")?;
    check_signature(cx, inst, TYPES, signature)
}

pub fn check_flags(cx: &Context, inst: Instruction, index: usize) -> Check {
    let flags = cx.constant(inst.arg(index)).unwrap_or(0) as u32;
    let is_allowed =
        flags & RayFlags::ForceOpacityMicromap2StateKHR.0 == 0 || cx.has(Capability::RayTracingOpacityMicromapKHR);
    let template = "the ray flag ForceOpacityMicromap2StateKHR needs the capability RayTracingOpacityMicromapKHR";
    require!(cx, inst, is_allowed, FLAGS, template);
    Ok(())
}

/// A result that is a matrix is an affine transform.
pub fn check_transform(cx: &Context, inst: Instruction, rule: &Rule) -> Check {
    let result = cx.result_type(inst);
    let template = "the result of {op} must have 4 columns, but its type is {type}";
    require!(cx, inst, result.op != Op::TypeMatrix || result.count == 4, rule, template, result);
    Ok(())
}
