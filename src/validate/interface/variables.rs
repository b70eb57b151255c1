//! The variables that an entry point lists.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::{BuiltIn, Decoration as D, ExecutionModel as Model, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    KIND = "interface.kind", "An interface lists global variables; before SPIR-V 1.4, only inputs and outputs.";
    REPEATED = "interface.repeated", "From SPIR-V 1.4, an interface lists a variable once.";
    PUSH_CONSTANTS = "interface.push-constants" ["OpVariable-06673"],
        "An interface has one PushConstant variable at most.";
    PAYLOADS = "interface.incoming-payloads" ["IncomingRayPayloadKHR-04700"],
        "An interface has one incoming ray payload at most.";
    HIT_ATTRIBUTES = "interface.hit-attributes" ["HitAttributeKHR-04702"],
        "An interface has one hit attribute at most.";
    CALLABLE_DATA = "interface.callable-data" ["IncomingCallableDataKHR-04706"],
        "An interface has one incoming callable datum at most.";
    TASK_PAYLOADS = "interface.task-payloads", "An interface has one task payload at most.";
    BUILT_IN_BLOCKS = "interface.built-in-blocks",
        "An interface has one struct of built-ins at most, in each direction.";
    INPUT_BUILT_IN = "interface.repeated-input" ["OpEntryPoint-09658"], "No built-in is an input twice.";
    OUTPUT_BUILT_IN = "interface.repeated-output" ["OpEntryPoint-09659"], "No built-in is an output twice.";
    WORKGROUP_BLOCKS = "interface.workgroup-blocks",
        "Workgroup blocks need their capability, are aliased, and do not mix with other Workgroup variables.";
    FRAGMENT_OUTPUT = "interface.interpolated-output" ["Flat-06201"],
        "A fragment shader's outputs are not interpolated.";
    VERTEX_INPUT = "interface.interpolated-input" ["Flat-06202"], "A vertex shader's inputs are not interpolated.";
    FLAT = "interface.flat" ["Flat-04744"], "A fragment shader's integer and double inputs are Flat.";
    PER_VERTEX_STAGE = "interface.per-vertex-stage" ["PerVertexKHR-06777"], "PerVertexKHR is for fragment shaders.";
    PER_VERTEX_ARRAY = "interface.per-vertex-array" ["Input-06778"], "A PerVertexKHR input is an array.";
    PER_PRIMITIVE = "interface.per-primitive" ["VUID-PrimitiveId-PrimitiveId-04336"],
        "PerPrimitiveEXT is for mesh outputs and fragment inputs.";
    MESH_OUTPUT = "interface.mesh-output", "A mesh shader's outputs are arrays.";
    BARE_BUILT_INS = "interface.built-in-block" ["Location-04919"], "A struct of built-ins is a block.";
    INPUT_OFFSET = "interface.input-offset" ["Offset-12509"], "The members of an input have no Offset.";
    OUTPUT_OFFSET = "interface.output-offset" ["Offset-04716"],
        "The members of an output have an Offset only for transform feedback.";
    POINTER = "interface.pointer" ["Input-09557"], "Inputs and outputs hold no PhysicalStorageBuffer pointer.";
    BFLOAT = "interface.bfloat" ["OpTypeFloat-10370"], "Inputs and outputs hold no bfloat16.";
    TINY_FLOAT = "interface.tiny-float" ["OpTypeFloat-10823"], "Inputs and outputs hold no float of 8 bits or fewer.";
}

/// Fails if the list is not one of variables.
pub fn check(cx: &Context, entry: &EntryPoint) -> Check {
    // Most lists rise, and so repeat nothing.
    let mut seen = (!entry.interface.is_sorted_by(|a, b| a < b)).then(FxHashSet::default);
    seen.iter_mut().for_each(|seen| seen.reserve(entry.interface.len()));
    let mut variables = Vec::with_capacity(entry.interface.len());
    for (&id, inst) in
        entry.interface.iter().filter_map(|id| Some((id, cx.def(*id)?))).filter(|(id, _)| !cx.is_faulty(**id))
    {
        let (storage, here) = (inst.declared_class(), related(entry.inst, "listed here"));
        let template = "an interface lists variables, but {def} is not one";
        require!(cx, inst, cx.variable(id).is_some(), KIND, template, id, here);
        let is_new = seen.as_mut().is_none_or(|seen| seen.insert(id));
        if cx.version >= Version::V1_4 {
            let template = "an interface lists global variables, but {id} is local";
            require!(cx, inst, storage != S::Function, KIND, template, id, here);
            verify!(cx, inst, is_new, REPEATED, "{id} is listed twice in one interface", id, here);
        } else {
            let template = "before SPIR-V 1.4 an interface lists only inputs and outputs, but {id} is in {} storage";
            verify!(cx, inst, matches!(storage, S::Input | S::Output), KIND, template, id, storage, here);
        }
        variables.extend((is_new || cx.is_decorated(id, D::BuiltIn) && cx.version < Version::V1_4).then_some(inst));
    }
    at_most_one(cx, entry, &variables);
    built_ins(cx, entry, &variables);
    _ = workgroup_blocks(cx, entry, &variables);
    for &inst in variables.iter().filter(|inst| matches!(inst.declared_class(), S::Input | S::Output)) {
        _ = mesh_variable(cx, entry, inst);
        _ = struct_variable(cx, entry, inst);
        if cx.is_vulkan() {
            _ = stage_variable(cx, entry, inst);
        }
    }
    Ok(())
}

fn at_most_one(cx: &Context, entry: &EntryPoint, variables: &[Instruction]) {
    let limits = [
        (S::PushConstant, PUSH_CONSTANTS, cx.is_vulkan() && !cx.has(Capability::PushConstantBanksNV)),
        (S::IncomingRayPayloadKHR, PAYLOADS, cx.is_vulkan()),
        (S::HitAttributeKHR, HIT_ATTRIBUTES, cx.is_vulkan()),
        (S::IncomingCallableDataKHR, CALLABLE_DATA, cx.is_vulkan()),
        (S::TaskPayloadWorkgroupEXT, TASK_PAYLOADS, entry.stage.intersects(Stages::TASK_EXT | Stages::MESH_EXT)),
    ];
    for (storage, rule, _) in limits.into_iter().filter(|&(.., applies)| applies) {
        let mut ids = variables.iter().filter(|inst| inst.declared_class() == storage).map(|inst| inst.result_id());
        if let (Some(first), Some(second)) = (ids.next(), ids.next()) {
            let blamed = cx.def(second).filter(|_| storage == S::TaskPayloadWorkgroupEXT).unwrap_or(entry.inst);
            let template = "an entry point has one {} variable at most, but {id} lists {def} and {def}";
            _ = fail!(cx, blamed, rule, template, storage, entry.function, first, second);
        }
    }
}

fn built_ins(cx: &Context, entry: &EntryPoint, variables: &[Instruction]) {
    let (mut blocks, mut singles) = ([None; 2], FxHashMap::default());
    for &inst in variables {
        let (id, storage) = (inst.result_id(), inst.declared_class());
        let rule = match storage {
            S::Input => INPUT_BUILT_IN,
            S::Output => OUTPUT_BUILT_IN,
            _ => continue,
        };
        let data = cx.data_type(inst);
        let is_block = data.is_struct() && cx.member_decoration(data.id, D::BuiltIn).is_some();
        if let (true, Some(function)) = (is_block, cx.def(entry.function))
            && let Some(first) = blocks[usize::from(storage == S::Output)].replace(id)
        {
            let template = "{id} has two {} structs of built-ins, {def} and {def}, but may have one";
            _ = fail!(cx, function, BUILT_IN_BLOCKS, template, entry.function, storage, first, id);
            continue;
        }
        let members = if is_block { cx.decorations(data.id) } else { &[] };
        for it in cx.decorations(id).iter().chain(members).filter(|it| it.decoration == D::BuiltIn && cx.is_vulkan()) {
            if let Some(first) = singles.insert((storage, it.value()), id) {
                let template = "{id} is the {} built-in {}, as {def} already is";
                _ = fail!(cx, inst, rule, template, id, storage, BuiltIn(it.value()), first);
            }
        }
    }
}

fn workgroup_blocks(cx: &Context, entry: &EntryPoint, variables: &[Instruction]) -> Check {
    let shared = || variables.iter().copied().filter(|inst| inst.declared_class() == S::Workgroup);
    let is_block = |&inst: &Instruction| cx.is_decorated(cx.data_type(inst).id, D::Block);
    let (Some(block), Some(function)) = (shared().find(is_block), cx.def(entry.function)) else { return Ok(()) };
    let (id, template) =
        (block.result_id(), "{def} is a Workgroup block, which needs WorkgroupMemoryExplicitLayoutKHR");
    require!(cx, function, cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR), WORKGROUP_BLOCKS, template, id);
    if cx.has(Capability::UntypedPointersKHR) {
        return Ok(());
    }
    if let Some(plain) = shared().find(|inst| !is_block(inst)) {
        let template = "{def} is a Workgroup block, so all of the entry point's must be, but {def} is not";
        fail!(cx, function, WORKGROUP_BLOCKS, template, id, plain.result_id())?;
    }
    match shared().find(|inst| !cx.is_decorated(inst.result_id(), D::Aliased)).filter(|_| shared().count() > 1) {
        Some(inst) => fail!(
            cx,
            function,
            WORKGROUP_BLOCKS,
            "Workgroup blocks share memory, so {def} must be Aliased",
            inst.result_id()
        ),
        None => Ok(()),
    }
}

fn struct_variable(cx: &Context, entry: &EntryPoint, inst: Instruction) -> Check {
    let (id, storage, data) = (inst.result_id(), inst.declared_class(), cx.data_type(inst));
    let Some(declaration) = cx.def_if(data.id, Op::TypeStruct) else { return Ok(()) };
    let is_bare = cx.member_decoration(data.id, D::BuiltIn).is_some() && !cx.is_decorated(data.id, D::Block);
    let template = "{id} has built-in members, so it must be decorated Block";
    require!(cx, declaration, !is_bare, BARE_BUILT_INS, template, data);
    let is_task_memory = matches!(entry.model, Model::TaskNV | Model::MeshNV);
    match cx.member_decoration(data.id, D::Offset).filter(|_| !is_task_memory) {
        Some(offset) if storage == S::Input || !cx.has(Capability::TransformFeedback) => {
            let rule = if storage == S::Input { INPUT_OFFSET } else { OUTPUT_OFFSET };
            let template =
                "the {} variable {id} has a member with an Offset, which is only for transform feedback outputs";
            fail!(cx, inst, rule, template, storage, id, related(cx.at(offset.index()), "the decoration"))
        }
        _ => Ok(()),
    }
}

fn mesh_variable(cx: &Context, entry: &EntryPoint, inst: Instruction) -> Check {
    if entry.model != Model::MeshEXT && !cx.has(Capability::MeshShadingEXT) {
        return Ok(());
    }
    let (id, storage, data) = (inst.result_id(), inst.declared_class(), cx.data_type(inst));
    let is_backwards = matches!((entry.model, storage), (Model::Fragment, S::Output) | (Model::MeshEXT, S::Input));
    if is_backwards && cx.has(Capability::MeshShadingEXT) && cx.is_decorated(id, D::PerPrimitiveEXT) {
        let template = "PerPrimitiveEXT is for mesh outputs and fragment inputs, but {id} is a {} {}";
        fail!(cx, inst, PER_PRIMITIVE, template, id, entry.model, storage)?;
    }
    let fits = (entry.model, storage) != (Model::MeshEXT, S::Output) || data.op == Op::TypeArray;
    require!(cx, inst, fits, MESH_OUTPUT, "the mesh output {id} must be an array, but is {type}", id, data);
    Ok(())
}

/// An input or an output, in Vulkan.
fn stage_variable(cx: &Context, entry: &EntryPoint, inst: Instruction) -> Check {
    let (id, storage, data) = (inst.result_id(), inst.declared_class(), cx.data_type(inst));
    let refused = [
        (Contents::PHYSICAL_BUFFER_POINTER, POINTER, "a PhysicalStorageBuffer pointer; pass its address as integers"),
        (Contents::BFLOAT16, BFLOAT, "bfloat16"),
        (Contents::FLOAT8 | Contents::SUB_BYTE_FLOAT, TINY_FLOAT, "floats of 8 bits or fewer"),
    ];
    for (contents, rule, what) in refused {
        require!(cx, inst, !data.contains(contents), rule, "the {} variable {id} cannot hold {}", storage, id, what);
    }
    if cx.is_decorated(id, D::PerVertexKHR) {
        let template = "{id} is PerVertexKHR, which is for the Fragment stage, not {}";
        require!(cx, inst, entry.model == Model::Fragment, PER_VERTEX_STAGE, template, id, entry.model);
        let template = "{id} is PerVertexKHR, so it must be an array, not {type}";
        require!(cx, inst, data.is_array(), PER_VERTEX_ARRAY, template, id, data);
    }
    let rule = match (entry.model, storage) {
        (Model::Fragment, S::Output) => FRAGMENT_OUTPUT,
        (Model::Vertex, S::Input) => VERTEX_INPUT,
        (Model::Fragment, _) => {
            let is_exact = data.is_scalar_or_vector_of(Op::TypeInt) || (data.is_float() && data.width == 64);
            let template = "{type} cannot be interpolated, so the fragment input {id} must be decorated Flat";
            require!(cx, inst, !is_exact || cx.is_decorated(id, D::Flat), FLAT, template, data, id);
            return Ok(());
        }
        _ => return Ok(()),
    };
    match cx
        .decorations(id)
        .iter()
        .find(|it| matches!(it.decoration, D::Flat | D::NoPerspective | D::Centroid | D::Sample))
    {
        Some(it) => {
            let (template, here) =
                ("a {} {} is not interpolated, so {id} cannot be {}", related(cx.at(it.index()), "the decoration"));
            fail!(cx, inst, rule, template, entry.model, storage, id, it.decoration, here)
        }
        None => Ok(()),
    }
}
