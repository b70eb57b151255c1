//! Control, memory, named and split barriers.

use super::signature::*;
use super::{scopes, semantics};
use crate::grammar::Scope;
use crate::validate::prelude::*;

rules! {
    TYPES = "barrier.type", "The result and operands of a named barrier instruction have the types it takes.";
    STAGE = "barrier.stage", "Before SPIR-V 1.3, a control barrier is for stages that have workgroups.";
    SPLIT_STAGE = "barrier.split-stage" ["SplitBarrierEXT-13552"],
        "A split barrier is for compute shaders and kernels.";
    SPLIT_SCOPE = "barrier.split-scope" ["OpControlBarrierArriveEXT-13553"],
        "In Vulkan, a split barrier's execution scope is Workgroup or Subgroup.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const NAMED: Want = opaque(Op::TypeNamedBarrier);
    let memory = match inst.op() {
        Op::ControlBarrier => {
            if cx.version < Version::V1_3 {
                let allowed = Stages::TESS_CONTROL | Stages::KERNEL | Stages::WORKGROUP;
                cx.require_stages(inst, allowed, STAGE, "OpControlBarrier before SPIR-V 1.3")?;
            }
            scopes::execution(cx, inst, inst.arg(0))?;
            1
        }
        Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => {
            check_split(cx, inst)?;
            1
        }
        Op::MemoryBarrier => 0,
        Op::MemoryNamedBarrier => {
            check_operand(cx, inst, TYPES, 0, &NAMED)?;
            1
        }
        Op::NamedBarrierInitialize => return check_signature(cx, inst, TYPES, sig![NAMED, I32]),
        _ => return Ok(()),
    };
    scopes::memory(cx, inst, inst.arg(memory))?;
    semantics::check(cx, inst, memory + 1, inst.arg(memory))
}

fn check_split(cx: &Context, inst: Instruction) -> Check {
    cx.require_stages(inst, Stages::COMPUTE | Stages::KERNEL, SPLIT_STAGE, "")?;
    if let Some(scope) = scopes::any(cx, inst, inst.arg(0))?.filter(|_| cx.is_vulkan()) {
        let template = "the execution scope of {op} must be Workgroup or Subgroup, but is {}";
        require!(cx, inst, matches!(scope, Scope::Workgroup | Scope::Subgroup), SPLIT_SCOPE, template, scope);
    }
    scopes::execution(cx, inst, inst.arg(0))
}
