//! Replaces what a stage cannot do, in code that several stages share: a derivative or a sample with an implicit level
//! becomes a constant that stands out, and a barrier goes. It is for modules whose entry points are all of one stage.

use crate::analysis::is_derivative;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Capability, ExecutionMode, ExecutionModel, Op, Version};
use crate::ir::{Id, Module};
use crate::passes::Context;
use crate::passes::blame::place_of;

/// The bits of each lane of a replaced value, as in spirv-opt.
const STANDS_OUT: u64 = 0xDEAD_BEEF_DEAD_BEEF;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Some(stage) = only_stage(m) else { return Ok(()) };
    let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    let has_derivatives =
        stage == ExecutionModel::Fragment || m.execution_modes().any(|id| groups.contains(&m.execution_mode(id)));
    let has_barriers = m.header.version >= Version::V1_3
        || matches!(
            stage,
            ExecutionModel::TessellationControl
                | ExecutionModel::GLCompute
                | ExecutionModel::TaskNV
                | ExecutionModel::MeshNV
        );
    cx.each_function(m, |m, cx, func| {
        m.for_each_instruction(func, |m, id| {
            let op = m.op(id);
            if (needs_derivatives(op) && !has_derivatives) || (op == Op::ControlBarrier && !has_barriers) {
                let message = format!("removed an {op}, which a {stage} shader cannot run");
                cx.remarks.fired("stage.invalid-opcode", &[id], &message);
                cx.warnings.push(Diagnostic::warning("pass.removed-instruction", message).at(place_of(m, id)));
                replace(m, id);
            }
        });
    });
    Ok(())
}

/// An export may be linked into any stage.
fn only_stage(m: &Module) -> Option<ExecutionModel> {
    let mut stages = m.entry_points().map(|entry| m.stage(entry));
    let first = stages.next().filter(|&first| first != ExecutionModel::Kernel)?;
    (stages.all(|stage| stage == first) && !m.has_capability(Capability::Linkage)).then_some(first)
}

#[rustfmt::skip]
fn needs_derivatives(op: Op) -> bool {
    is_derivative(op) || matches!(
        op,
        Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod
            | Op::ImageSparseSampleDrefImplicitLod | Op::ImageQueryLod
    )
}

fn replace(m: &mut Module, id: Id) {
    let Some(ty) = m.ty(id).some() else { return m.remove(id) };
    let value = if m.shape(ty).is_some() { m.constant(ty, &[STANDS_OUT]) } else { m.null(ty) };
    m.replace(id, value);
}
