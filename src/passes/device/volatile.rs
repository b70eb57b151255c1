//! Makes volatile the built-ins whose value may change while a stage runs, as Vulkan asks: each load under the Vulkan
//! memory model, and the variable under the others.

use crate::analysis::{CallGraph, MemoryOperands, effects, pointers};
use crate::diagnostic::Error;
use crate::grammar::{BuiltIn, Capability, Decoration, ExecutionModel, MemoryAccess, Op, Version};
use crate::ir::{Id, Module};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let graph = CallGraph::new(m);
    let mut reads = Vec::new();
    for entry in m.entry_points() {
        let code = graph.run_by(m, entry).into_iter().flat_map(|func| m.instructions(func));
        for id in code.filter(|&id| matches!(m.op(id), Op::Load | Op::CopyMemory)) {
            let pointer = effects(m, id).reads_through.map_or(0, usize::from);
            let variable = pointers::root(m, m.arg(id, pointer));
            if may_change(m, entry, variable) && !MemoryOperands::of(m, id, pointer).has(MemoryAccess::Volatile) {
                reads.push((id, pointer, variable));
            }
        }
    }
    for (id, pointer, variable) in reads {
        cx.remarks.fired("volatile.built-in", &[id, variable], "the built-in may change while this stage runs");
        if m.has_capability(Capability::VulkanMemoryModel) {
            MemoryOperands::add(m, id, pointer, MemoryAccess::Volatile, None);
        } else {
            m.decorate(variable, Decoration::Volatile, &[]);
        }
    }
    cx.forget_facts(m);
    Ok(())
}

#[rustfmt::skip]
fn may_change(m: &Module, entry: Id, variable: Id) -> bool {
    use {BuiltIn as B, ExecutionModel as E};
    let stage = m.stage(entry);
    match m.decoration_value(variable, Decoration::BuiltIn).map(BuiltIn) {
        Some(B::HelperInvocation) => stage == E::Fragment && m.header.version >= Version::V1_6,
        Some(B::RayTmaxKHR) => stage == E::IntersectionKHR,
        // These stages may go on in another subgroup after they have called a shader.
        Some(
            B::SMIDNV | B::WarpIDNV | B::SubgroupSize | B::SubgroupLocalInvocationId | B::SubgroupEqMask
            | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask,
        ) => matches!(stage, E::RayGenerationKHR | E::ClosestHitKHR | E::MissKHR | E::IntersectionKHR | E::CallableKHR),
        _ => false,
    }
}
