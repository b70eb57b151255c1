//! Execution and memory scopes.

use crate::grammar::{Api, Class, MemoryModel, OperandKind, Scope};
use crate::validate::prelude::*;

rules! {
    OPERAND = "scope.operand", "A scope or memory semantics is a 32-bit integer and, in a shader, a constant.";
    UNKNOWN = "scope.unknown", "A scope is one of the values that SPIR-V defines.";
    CAPABILITY = "scope.capability",
        "The QueueFamily and Device memory scopes have the capabilities of the Vulkan memory model.";
    NON_UNIFORM = "scope.non-uniform" ["None-04642"], "A non-uniform group operation has Subgroup scope.";
    EXECUTION = "scope.execution" ["None-04636"], "In Vulkan, an execution scope is Workgroup or Subgroup.";
    BARRIER_STAGE = "scope.barrier-stage" ["OpControlBarrier-04682"],
        "In Vulkan, a control barrier in a stage without workgroups has Subgroup scope.";
    EXECUTION_STAGE = "scope.workgroup-execution" ["None-04637"],
        "In Vulkan, the Workgroup execution scope is for stages that have workgroups.";
    MEMORY = "scope.memory" ["None-04638"], "In Vulkan, a memory scope is not CrossDevice.";
    SUBGROUP = "scope.subgroup-memory" ["SubgroupVoteKHR-07951"],
        "In Vulkan 1.0, the Subgroup memory scope needs SubgroupBallotKHR or SubgroupVoteKHR.";
    SHADER_CALL = "scope.shader-call" ["None-04640"],
        "In Vulkan, the ShaderCallKHR memory scope is for ray tracing stages.";
    MEMORY_STAGE = "scope.workgroup-memory" ["None-07321"],
        "In Vulkan, the Workgroup memory scope is for stages that have workgroups.";
    TESSELLATION = "scope.tessellation-memory" ["ExecutionModel-07320"],
        "In Vulkan, tessellation control takes the Workgroup memory scope only under the Vulkan memory model.";
}

const WITH_WORKGROUPS: Stages = Stages::WORKGROUP.union(Stages::TESS_CONTROL);

/// The value of a scope or of memory semantics, where it is known.
pub fn control_operand(cx: &Context, inst: Instruction, id: u32, kind: OperandKind) -> Check<Option<u32>> {
    let is_scope = kind == OperandKind::IdScope;
    let what = if is_scope { "scope" } else { "memory semantics" };
    let template = "the {} of {op} must be a 32-bit integer, but is {value}";
    require!(cx, inst, cx.type_of(id).is_int_of(32), OPERAND, template, what, id);
    let value = cx.constant(id);
    if value.is_none() && cx.has(Capability::Shader) {
        let may_specialize =
            cx.has(Capability::CooperativeMatrixNV) || (is_scope && cx.has(Capability::CooperativeMatrixKHR));
        let needed = if may_specialize { "a constant" } else { "an OpConstant" };
        let template = "in a shader, the {} of {op} must be {}, but is {def}";
        require!(cx, inst, may_specialize && cx.is_constant(id), OPERAND, template, what, needed, id);
    }
    Ok(value.map(|value| value as u32))
}

/// What holds for every scope. Gives its value, where it is known.
pub fn any(cx: &Context, inst: Instruction, id: u32) -> Check<Option<Scope>> {
    let Some(value) = control_operand(cx, inst, id, OperandKind::IdScope)? else { return Ok(None) };
    let template = "the scope of {op} is {def}, whose value {} names no scope";
    require!(cx, inst, OperandKind::Scope.enumerant(value).is_some(), UNKNOWN, template, id, value);
    Ok(Some(Scope(value)))
}

pub fn execution(cx: &Context, inst: Instruction, id: u32) -> Check {
    let Some(scope) = any(cx, inst, id)?.filter(|&scope| scope != Scope::Subgroup) else { return Ok(()) };
    let is_rotation = inst.op() == Op::GroupNonUniformRotateKHR;
    if is_rotation || inst.op().class() == Some(Class::NonUniform) {
        let is_allowed = is_rotation && scope == Scope::Workgroup && !is_after_vulkan_1_0(cx);
        require!(cx, inst, is_allowed, NON_UNIFORM, "the scope of {op} must be Subgroup, but is {}", scope);
    }
    if !cx.is_vulkan() {
        return Ok(());
    }
    let template = "in Vulkan, the execution scope of {op} must be Workgroup or Subgroup, but is {}";
    require!(cx, inst, scope == Scope::Workgroup, EXECUTION, template, scope);
    // Vulkan's rule for barriers lists the stages without workgroups, but not the callable one.
    let listed = Stages::all().difference(WITH_WORKGROUPS | Stages::KERNEL | Stages::CALLABLE);
    if inst.op() == Op::ControlBarrier && cx.stages_reaching(inst).intersects(listed) {
        return cx.require_stages(inst, WITH_WORKGROUPS, BARRIER_STAGE, "a control barrier wider than a subgroup");
    }
    cx.require_stages(inst, WITH_WORKGROUPS, EXECUTION_STAGE, "the Workgroup execution scope")
}

fn is_after_vulkan_1_0(cx: &Context) -> bool {
    matches!(cx.options.target_env.api(), Api::Vulkan(version) if version > Version::V1_0)
}

pub fn memory(cx: &Context, inst: Instruction, id: u32) -> Check {
    let Some(scope) = any(cx, inst, id)? else { return Ok(()) };
    let needed = match scope {
        Scope::QueueFamily => Some(Capability::VulkanMemoryModel),
        Scope::Device if cx.has(Capability::VulkanMemoryModel) => Some(Capability::VulkanMemoryModelDeviceScope),
        _ => None,
    };
    if let Some(needed) = needed.filter(|&needed| !cx.has(needed)) {
        fail!(cx, inst, CAPABILITY, "the memory scope {} needs the capability {}", scope, needed)?;
    }
    match scope {
        _ if !cx.is_vulkan() => Ok(()),
        Scope::CrossDevice => fail!(cx, inst, MEMORY, "Vulkan has no CrossDevice memory scope"),
        Scope::Subgroup
            if !is_after_vulkan_1_0(cx)
                && !cx.has_any(&[Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR]) =>
        {
            let template = "in Vulkan 1.0, the Subgroup memory scope needs SubgroupBallotKHR or SubgroupVoteKHR";
            fail!(cx, inst, SUBGROUP, template)
        }
        Scope::ShaderCallKHR => cx.require_stages(inst, Stages::RAY_TRACING, SHADER_CALL, "the ShaderCallKHR scope"),
        Scope::Workgroup => {
            cx.require_stages(inst, WITH_WORKGROUPS, MEMORY_STAGE, "the Workgroup memory scope")?;
            if cx.memory_model == MemoryModel::GLSL450 && cx.stages_reaching(inst).intersects(Stages::TESS_CONTROL) {
                let what = "the Workgroup memory scope of the GLSL450 memory model";
                cx.require_stages(inst, Stages::WORKGROUP, TESSELLATION, what)?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
