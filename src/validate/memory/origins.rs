//! The rules that depend on which variable a pointer was derived from.

use super::chains::Chain;
use super::heaps;
use crate::validate::prelude::*;

rules! {
    UNIFORM_STORE = "memory.store-uniform" ["Uniform-06925"], "In Vulkan, nothing is stored to a uniform block.";
}

/// For each instruction, the index of the one that is left when access chains and copies are followed back.
pub fn origins(cx: &Context) -> Vec<u32> {
    let mut origins = Vec::with_capacity(cx.module.len());
    for inst in cx.module.instructions() {
        let base =
            if inst.op() == Op::CopyObject { Some(inst.arg(0)) } else { Chain::of(inst).map(|chain| chain.base) };
        let origin = base.and_then(|base| origins.get(cx.module.definition_index(base)?).copied());
        origins.push(origin.unwrap_or(inst.index() as u32));
    }
    origins
}

pub fn check(cx: &Context) {
    let has_heaps = cx.has(Capability::DescriptorHeapEXT);
    let has_uniforms = cx.is_vulkan() && cx.types().iter().any(|ty| ty.storage == StorageClass::Uniform);
    if !has_heaps && !has_uniforms {
        return;
    }
    let mut table = None;
    for inst in cx.with_op(|op| has_heaps || op == Op::Store) {
        let is_relevant = match inst.op() {
            Op::Store => cx.is_vulkan() && cx.type_of(inst.pointer()).storage == StorageClass::Uniform,
            op => has_heaps && matches!(op, Op::Load | Op::BufferPointerEXT),
        };
        if is_relevant
            && !cx.touches_faulty(inst)
            && let Some(pointer) = cx.module.definition_index(inst.arg(0))
        {
            let origin = cx.at(table.get_or_insert_with(|| origins(cx))[pointer] as usize);
            _ = if inst.op() == Op::Store {
                uniform_store(cx, inst, origin)
            } else {
                heaps::check_origin(cx, inst, origin)
            };
        }
    }
}

fn uniform_store(cx: &Context, inst: Instruction, origin: Instruction) -> Check {
    let is_block =
        origin.op() == Op::Variable && cx.is_decorated(cx.without_array(cx.data_type(origin)).id, Decoration::Block);
    require!(cx, inst, !is_block, UNIFORM_STORE, "{def} is a uniform block, which is read-only", origin.result_id());
    Ok(())
}
