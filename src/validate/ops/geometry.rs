//! Emitting primitives from geometry, task and mesh shaders.

use super::signature::*;
use crate::grammar::ExecutionMode;
use crate::validate::prelude::*;

rules! {
    TYPES = "geometry.type", "The operands of an instruction that emits primitives or tasks have the types it takes.";
    STAGE = "geometry.stage", "Vertices, mesh tasks and mesh outputs are emitted by the stage that makes them.";
    MESH_COUNT = "geometry.mesh-count", "OpSetMeshOutputsEXT stays within OutputVertices and OutputPrimitivesEXT.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const PAYLOAD: Want = ANY.behind_pointer(&[StorageClass::TaskPayloadWorkgroupEXT]).from(Origin::Variable);
    let (stage, signature) = match inst.op() {
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => {
            (Stages::GEOMETRY, sig![INT.constant()])
        }
        Op::EmitMeshTasksEXT => (Stages::TASK_EXT, sig![U32, U32, U32, PAYLOAD]),
        Op::SetMeshOutputsEXT => (Stages::MESH_EXT, sig![U32, U32]),
        _ => return Ok(()),
    };
    cx.require_stages(inst, stage, STAGE, "")?;
    check_signature(cx, inst, TYPES, signature)
}

/// Holds each constant count to the smallest limit among the entry points that reach it.
pub fn check_module(cx: &Context) {
    if !cx.has(Capability::MeshShadingEXT) {
        return;
    }
    for (index, mode) in [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT].into_iter().enumerate() {
        let meshes = cx.entry_points().iter().filter(|entry| entry.stage == Stages::MESH_EXT);
        let mut limits: Vec<_> = meshes.filter_map(|entry| cx.mode(entry.function, mode)).collect();
        limits.sort_by_key(|limit| limit.arg(2));
        let mut is_seen = vec![false; cx.functions().len()];
        for limit in limits {
            let mut work = Vec::from_iter(cx.function(limit.mode_function()).map(|function| function.number as u32));
            while let Some(number) = work.pop() {
                if !std::mem::replace(&mut is_seen[number as usize], true) {
                    check_counts(cx, &cx.functions()[number as usize], index, limit);
                    work.extend(cx.callees().get(number as usize));
                }
            }
        }
    }
}

fn check_counts(cx: &Context, function: &Function, index: usize, limit: Instruction) {
    for inst in function.range.clone().map(|at| cx.at(at)).filter(|inst| inst.op() == Op::SetMeshOutputsEXT) {
        if let Some(count) = cx.constant(inst.arg(index)).filter(|&count| count > limit.arg(2).into()) {
            let (id, mode) = (function.inst.result_id(), limit.execution_mode());
            let (set, declared) = (related(inst, "the count is set here"), related(limit, "the limit"));
            let template = "{id} sets a mesh output count of {}, but {} is {}";
            _ = fail!(cx, function.inst, MESH_COUNT, template, id, count, mode, limit.arg(2), set, declared);
        }
    }
}
