//! The global variables and the storage classes that each entry point's call tree really uses.

use std::collections::BinaryHeap;

use crate::grammar::StorageClass as S;
use crate::validate::context::{Lists, NONE, Search};
use crate::validate::prelude::*;

rules! {
    UNLISTED = "interface.unlisted",
        "An entry point lists the variables that it uses: inputs and outputs, and from SPIR-V 1.4 all.";
    PUSH_CONSTANTS = "resource.push-constants" ["OpEntryPoint-06674"],
        "An entry point uses one push constant block at most.";
    OUTPUT = "storage.output" ["None-04644"], "Compute and ray-tracing shaders have no outputs.";
    WORKGROUP = "storage.workgroup" ["None-04645"], "Workgroup storage is for compute, task and mesh shaders.";
    TILE_IMAGE = "storage.tile-image" ["None-08720"], "Tile images are for fragment shaders.";
    PAYLOAD = "storage.ray-payload" ["RayPayloadKHR-04698"], "Ray payloads are for the stages that trace rays.";
    INCOMING_PAYLOAD = "storage.incoming-payload" ["IncomingRayPayloadKHR-04699"],
        "Incoming payloads are for hit and miss shaders.";
    HIT_ATTRIBUTE = "storage.hit-attribute" ["HitAttributeKHR-04701"],
        "Hit attributes are for intersection and hit shaders.";
    CALLABLE = "storage.callable-data" ["CallableDataKHR-04704"], "Callable data is for the stages that can call.";
    INCOMING_CALLABLE = "storage.incoming-callable-data" ["IncomingCallableDataKHR-04705"],
        "Incoming callable data is for callable shaders.";
    RECORD = "storage.shader-record" ["ShaderRecordBufferKHR-07119"], "Shader records are for ray-tracing stages.";
    TASK_PAYLOAD = "storage.task-payload", "Task payloads are for task and mesh shaders.";
    HIT_OBJECT = "storage.hit-object-attribute", "Hit object attributes are for the stages that trace rays.";
}

pub fn check(cx: &Context) {
    let uses = global_uses(cx);
    if uses.items().is_empty() {
        return;
    }
    let mut reach = Reach::new(cx);
    // One bit for each entry point, so that many of them share each walk of the call graph.
    let mut listed_by = vec![0u64; cx.code_start()];
    for entries in cx.entry_points().chunks(u64::BITS as usize) {
        for (bit, entry) in entries.iter().enumerate() {
            listed(cx, entry).for_each(|index| listed_by[index] |= 1 << bit);
        }
        let sound = entries.iter().enumerate().filter(|(_, entry)| !cx.is_faulty_at(entry.inst.index()));
        let sound = sound.fold(0, |all, (bit, _)| all | 1 << bit);
        let mut push_constants = [0; u64::BITS as usize];
        for (number, reached_by) in reach.of(cx, entries) {
            for inst in uses.get(number).iter().map(|&index| cx.at(index as usize)) {
                let (id, storage) = (inst.result_id(), inst.declared_class());
                let unlisted = reached_by & sound & !listed_by[inst.index()];
                let must_be_listed = cx.version >= Version::V1_4 || matches!(storage, S::Input | S::Output);
                if let Some(entry) = entries.get(unlisted.trailing_zeros() as usize).filter(|_| must_be_listed) {
                    let (template, here) =
                        ("the entry point `{}` uses {id}, but does not list it", related(entry.inst, "its interface"));
                    verify!(cx, inst, !cx.is_first(UNLISTED, id), UNLISTED, template, &entry.name(), id, here);
                }
                if storage == S::PushConstant && cx.is_vulkan() && !cx.has(Capability::PushConstantBanksNV) {
                    for (bit, entry) in entries.iter().enumerate().filter(|(bit, _)| reached_by >> bit & 1 != 0) {
                        let other = std::mem::replace(&mut push_constants[bit], id);
                        let template = "the entry point `{}` uses two push constant blocks, {def} and {def}";
                        if other != 0 && other != id && cx.is_first(PUSH_CONSTANTS, entry.function) {
                            let later = cx.def(other).filter(|other| other.index() > inst.index()).unwrap_or(inst);
                            _ = fail!(cx, later, PUSH_CONSTANTS, template, &entry.name(), other, id);
                        }
                    }
                }
            }
        }
        if entries.len() == u64::BITS as usize {
            entries.iter().flat_map(|entry| listed(cx, entry)).for_each(|index| listed_by[index] = 0);
        }
    }
}

/// The indices of the global declarations in the entry point's interface.
fn listed(cx: &Context, entry: &EntryPoint) -> impl Iterator<Item = usize> {
    entry.interface.iter().filter_map(|&id| cx.module.definition_index(id)).filter(|&index| index < cx.code_start())
}

/// Walks of the call graph, each of which costs only as much as it reaches.
struct Reach(Vec<Mark>);

#[derive(Clone, Copy, Default)]
struct Mark {
    /// Higher than those of the function's callees, short of recursion.
    rank: u32,
    entries: u64,
    is_waiting: bool,
}

impl Reach {
    fn new(cx: &Context) -> Self {
        let mut marks = Vec::new();
        if cx.entry_points().len() > 1 {
            marks.resize(cx.functions().len(), Mark::default());
            let search = Search::new(marks.len(), cx.callees(), &Vec::from_iter(0..marks.len() as u32));
            (0..).zip(search.postorder).for_each(|(rank, number)| marks[number as usize].rank = rank);
        }
        Self(marks)
    }

    /// The numbers of the functions that these entry points reach, in order, with a bit for each that does.
    fn of(&mut self, cx: &Context, entries: &[EntryPoint]) -> Vec<(usize, u64)> {
        if cx.entry_points().len() == 1 {
            return cx.functions().iter().filter(|it| !it.stages.is_empty()).map(|it| (it.number, 1)).collect();
        }
        let (mut reached, mut work) = (Vec::new(), BinaryHeap::new());
        let mut add = |mark: &mut Mark, number: u32, entries: u64, work: &mut BinaryHeap<(u32, u32)>| {
            reached.extend((mark.entries == 0).then_some(number));
            if entries & !mark.entries != 0 && !std::mem::replace(&mut mark.is_waiting, true) {
                work.push((mark.rank, number));
            }
            mark.entries |= entries;
        };
        for (bit, entry) in entries.iter().enumerate() {
            if let Some(function) = cx.function(entry.function) {
                add(&mut self.0[function.number], function.number as u32, 1 << bit, &mut work);
            }
        }
        // Callers come before their callees, so only recursion visits a function again.
        while let Some((_, caller)) = work.pop() {
            self.0[caller as usize].is_waiting = false;
            let entries = self.0[caller as usize].entries;
            for &callee in cx.callees().get(caller as usize) {
                add(&mut self.0[callee as usize], callee, entries, &mut work);
            }
        }
        reached.sort_unstable();
        reached
            .into_iter()
            .map(|number| (number as usize, std::mem::take(&mut self.0[number as usize].entries)))
            .collect()
    }
}

/// For each function that some entry point reaches, the indices of the global variables that it names. Checks on
/// the way that its stages have the storage classes that it uses.
fn global_uses(cx: &Context) -> Lists<u32> {
    let (mut last_user, mut uses) = (vec![NONE; cx.code_start()], Vec::with_capacity(32));
    let globals = &cx.ops()[..cx.code_start()];
    let is_global_storage = |index: usize| match globals.get(index) {
        Some(&Op::TypePointer) => stages_with(cx, cx.at(index).declared_class()).is_some(),
        op => matches!(op, Some(&Op::Variable | &Op::UntypedVariableKHR)),
    };
    for it in cx.uses_in_code(Concerns::FOLLOWED).filter(|it| is_global_storage(it.def as usize)) {
        let Some(function) = cx.function_at(it.user as usize).filter(|it| !it.stages.is_empty()) else { continue };
        let (number, mut next) = (function.number as u32, Some(it.def as usize));
        while let Some(index) = next.take().filter(|&index| is_global_storage(index)) {
            if std::mem::replace(&mut last_user[index], number) != number && !cx.is_faulty_at(index) {
                let def = cx.at(index);
                _ = storage_class(cx, cx.at(it.user as usize), def.declared_class());
                if def.op() != Op::TypePointer {
                    uses.push((number, index as u32));
                    // An initializer may be another variable, which is then used too.
                    next = cx.module.definition_index(def.arg(if def.op() == Op::Variable { 1 } else { 2 }));
                }
            }
        }
    }
    Lists::new(cx.functions().len(), &uses)
}

/// The stages that have the storage class, unless all do.
fn stages_with(cx: &Context, storage: StorageClass) -> Option<(&'static Rule, Stages)> {
    let hits = Stages::ANY_HIT | Stages::CLOSEST_HIT;
    Some(match storage {
        S::Output if cx.is_vulkan() => (OUTPUT, Stages::all().difference(Stages::COMPUTE | Stages::RAY_TRACING)),
        S::Workgroup if cx.is_vulkan() => (WORKGROUP, Stages::WORKGROUP),
        S::TileImageEXT if cx.is_vulkan() => (TILE_IMAGE, Stages::FRAGMENT),
        S::RayPayloadKHR => (PAYLOAD, Stages::TRACING),
        S::IncomingRayPayloadKHR => (INCOMING_PAYLOAD, hits | Stages::MISS),
        S::HitAttributeKHR => (HIT_ATTRIBUTE, hits | Stages::INTERSECTION),
        S::CallableDataKHR => (CALLABLE, Stages::TRACING | Stages::CALLABLE),
        S::IncomingCallableDataKHR => (INCOMING_CALLABLE, Stages::CALLABLE),
        S::ShaderRecordBufferKHR => (RECORD, Stages::RAY_TRACING),
        S::TaskPayloadWorkgroupEXT => (TASK_PAYLOAD, Stages::TASK_EXT | Stages::MESH_EXT),
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => (HIT_OBJECT, Stages::TRACING),
        _ => return None,
    })
}

fn storage_class(cx: &Context, inst: Instruction, storage: StorageClass) -> Check {
    match stages_with(cx, storage).filter(|&(_, stages)| !cx.stages_reaching(inst).difference(stages).is_empty()) {
        Some((rule, stages)) => cx.require_stages(inst, stages, rule, &format!("{storage} storage")),
        None => Ok(()),
    }
}
