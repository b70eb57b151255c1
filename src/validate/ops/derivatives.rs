//! Derivatives, and the stages that have neighbours to take them from.

use super::signature::*;
use crate::grammar::ExecutionMode;
use crate::validate::prelude::*;

rules! {
    TYPES = "derivative.type",
        "A derivative takes and gives floats of one type, 32 bits wide unless an extension allows 16.";
    STAGE = "derivative.stage",
        "Derivatives, implicit ones included, are for fragment, compute, task and mesh shaders.";
    GROUPING = "derivative.group", "Outside fragment shaders, derivatives need a DerivativeGroup execution mode.";
}

const GROUPED: Stages = Stages::COMPUTE.union(Stages::TASK_EXT).union(Stages::MESH_EXT);

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let takes_halves = cx.result_type(inst).width == 16 && cx.has_extension("SPV_AMD_gpu_shader_half_float");
    check_signature(cx, inst, TYPES, if takes_halves { sig![FLOATS, SAME] } else { sig![FLOATS.bits(32), SAME] })?;
    // As in spirv-val, an explicit derivative needs a group only where the module declares the extension.
    if cx.stages_reaching(inst).intersects(GROUPED) && !cx.has_extension("SPV_KHR_compute_shader_derivatives") {
        return cx.require_stages(inst, Stages::FRAGMENT | GROUPED, STAGE, "");
    }
    require_neighbours(cx, inst)
}

/// For any instruction that takes a derivative.
pub fn require_neighbours(cx: &Context, inst: Instruction) -> Check {
    cx.require_stages(inst, Stages::FRAGMENT | GROUPED, STAGE, "")?;
    let Some(function) = cx.function_of(inst).filter(|function| function.stages.intersects(GROUPED)) else {
        return Ok(());
    };
    let ungrouped = cx.entry_reaching(inst, |cx, entry| {
        let modes = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        entry.stage.intersects(GROUPED) && !modes.iter().any(|&mode| cx.has_mode(entry.function, mode))
    });
    if let Some(entry) = ungrouped.filter(|_| cx.is_first(GROUPING, function.inst.result_id())) {
        let template =
            "{id} uses {}, so the {} entry point {id} needs DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR";
        let (id, here) = (function.inst.result_id(), related(inst, "used here"));
        _ = fail!(cx, function.inst, GROUPING, template, id, inst.op(), entry.model, entry.function, here);
    }
    Ok(())
}
