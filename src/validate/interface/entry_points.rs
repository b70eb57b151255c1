//! What an entry point's function must be, and the modes that its stage needs.

use rustc_hash::FxHashMap;

use crate::grammar::{ExecutionMode as M, ExecutionModel as Model, OperandKind};
use crate::validate::context::Search;
use crate::validate::message::{alternatives, enumerant_name};
use crate::validate::prelude::*;

rules! {
    NONE = "entry-point.none", "A module has an entry point, unless it is a library or a graph.";
    FUNCTION = "entry-point.function", "An entry point is a function of the module that is neither called nor linked.";
    SIGNATURE = "entry-point.signature" ["None-04633"],
        "An entry point returns void and, unless it is a kernel, has no parameters.";
    NAME = "entry-point.name", "Entry points of one stage have different names.";
    RECURSION = "entry-point.recursion" ["None-04634"], "In Vulkan, no entry point reaches a recursive call.";
    MESH_KINDS = "entry-point.mesh-kinds" ["MeshEXT-07102"], "A module does not mix EXT and NV mesh shading.";
    MODES = "entry-point.modes",
        "An entry point has the modes that its stage needs, and no two that exclude each other.";
    TILE_STAGE = "entry-point.tile-shading" ["TileShadingQCOM-10686"],
        "Tile shading is for compute and fragment shaders.";
    TILE_READ = "entry-point.tile-read" ["Execution-10687"],
        "NonCoherentTileAttachmentReadQCOM is for fragment shaders.";
    TILE_RATE = "entry-point.tile-rate" ["Execution-10688"], "TileShadingRateQCOM is for compute shaders.";
}

/// In each of these stages at most one of the modes is given; if it is required, exactly one.
struct Choice {
    stages: Stages,
    is_required: bool,
    modes: &'static [M],
}

const fn choice(stages: Stages, is_required: bool, modes: &'static [M]) -> Choice {
    Choice { stages, is_required, modes }
}

#[rustfmt::skip]
static CHOICES: &[Choice] = &[
    choice(Stages::FRAGMENT, true, &[M::OriginUpperLeft, M::OriginLowerLeft]),
    choice(Stages::FRAGMENT, false, &[M::DepthGreater, M::DepthLess, M::DepthUnchanged]),
    choice(Stages::FRAGMENT, false, &[
        M::PixelInterlockOrderedEXT, M::PixelInterlockUnorderedEXT, M::SampleInterlockOrderedEXT,
        M::SampleInterlockUnorderedEXT, M::ShadingRateInterlockOrderedEXT, M::ShadingRateInterlockUnorderedEXT,
    ]),
    choice(Stages::FRAGMENT, false, &[
        M::StencilRefUnchangedFrontAMD, M::StencilRefLessFrontAMD, M::StencilRefGreaterFrontAMD,
    ]),
    choice(Stages::FRAGMENT, false, &[
        M::StencilRefUnchangedBackAMD, M::StencilRefLessBackAMD, M::StencilRefGreaterBackAMD,
    ]),
    choice(Stages::TESSELLATION, false, &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd]),
    choice(Stages::TESSELLATION, false, &[M::Triangles, M::Quads, M::Isolines]),
    choice(Stages::TESSELLATION, false, &[M::VertexOrderCw, M::VertexOrderCcw]),
    choice(Stages::GEOMETRY, true, &[
        M::InputPoints, M::InputLines, M::InputLinesAdjacency, M::Triangles, M::InputTrianglesAdjacency,
    ]),
    choice(Stages::GEOMETRY, true, &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip]),
    choice(Stages::MESH_EXT, true, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT]),
    choice(Stages::MESH_EXT, true, &[M::OutputVertices]),
    choice(Stages::MESH_EXT, true, &[M::OutputPrimitivesEXT]),
];

pub fn check(cx: &Context, entry: &EntryPoint) -> Check {
    let (inst, id) = (entry.inst, entry.function);
    let Some(function) = cx.def_if(id, Op::Function) else {
        bail!(cx, inst, FUNCTION, "an entry point must be a function, but is {def}", id);
    };
    let (result, parameters) = (cx.result_type(function), cx.ty(function.signature()).args.len().saturating_sub(1));
    verify!(cx, inst, result.is_void(), SIGNATURE, "the entry point {def} must return void, not {type}", id, result);
    let template = "the entry point {def} must have no parameters, but has {}";
    verify!(cx, inst, parameters == 0 || entry.model == Model::Kernel, SIGNATURE, template, id, parameters);
    if let Some(linkage) = cx.decoration(id, Decoration::LinkageAttributes) {
        let here = related(cx.at(linkage.index()), "the decoration");
        _ = fail!(cx, function, FUNCTION, "{id} is an entry point, so it cannot have LinkageAttributes", id, here);
    }
    let given = cx.modes(id);
    for choice in CHOICES.iter().filter(|it| it.stages.intersects(entry.stage) && (it.is_required || given.len() > 1)) {
        let count = choice.modes.iter().filter(|&&mode| cx.has_mode(id, mode)).count();
        if count > 1 || (count == 0 && choice.is_required) {
            let names =
                alternatives(&mut choice.modes.iter().map(|mode| enumerant_name(OperandKind::ExecutionMode, mode.0)));
            let bound = if choice.is_required { "exactly" } else { "at most" };
            let template = "a {} entry point takes {} one execution mode of {}, but {id} has {}";
            _ = fail!(cx, inst, MODES, template, entry.model, bound, &names, id, count);
        }
    }
    if cx.is_vulkan() && cx.has(Capability::TileShadingQCOM) {
        _ = tile_shading(cx, entry);
    }
    Ok(())
}

fn tile_shading(cx: &Context, entry: &EntryPoint) -> Check {
    let limits = [
        (M::NonCoherentTileAttachmentReadQCOM, Model::Fragment, TILE_READ),
        (M::TileShadingRateQCOM, Model::GLCompute, TILE_RATE),
    ];
    for (mode, model, rule) in limits {
        let fits = entry.model == model || !cx.has_mode(entry.function, mode);
        require!(cx, entry.inst, fits, rule, "{} is for the {} stage, not {}", mode, model, entry.model);
    }
    let template = "the TileShadingQCOM capability is for the GLCompute and Fragment stages, not {}";
    require!(
        cx,
        entry.inst,
        matches!(entry.model, Model::GLCompute | Model::Fragment),
        TILE_STAGE,
        template,
        entry.model
    );
    Ok(())
}

pub fn check_module(cx: &Context) {
    let is_library = cx.has_any(&[Capability::Linkage, Capability::GraphARM]);
    let template = "the module has no OpEntryPoint, and does not declare the Linkage capability";
    verify!(cx, WholeModule, is_library || !cx.entry_points().is_empty(), NONE, template);
    if cx.has(Capability::GraphARM) && !cx.ops().contains(&Op::GraphEntryPointARM) {
        let template = "the module declares the GraphARM capability, but has no OpGraphEntryPointARM";
        _ = fail!(cx, WholeModule, NONE, template);
    }
    let first_of = |models: [Model; 2]| cx.entry_points().iter().find(|entry| models.contains(&entry.model));
    if let (Some(ext), Some(nv)) =
        (first_of([Model::TaskEXT, Model::MeshEXT]), first_of([Model::TaskNV, Model::MeshNV]))
    {
        let (template, other) = ("a module cannot have both {} and {} entry points", related(ext.inst, "the other"));
        verify!(cx, nv.inst, !cx.is_vulkan(), MESH_KINDS, template, nv.model, ext.model, other);
    }
    let mut names = FxHashMap::default();
    for entry in
        cx.entry_points().iter().filter(|entry| entry.inst.op() == Op::EntryPoint && cx.entry_points().len() > 1)
    {
        let name = entry.name();
        if let Some(first) = names.insert((entry.model, name.clone()), entry.inst) {
            let template = "there is already a {} entry point named `{}`";
            _ = fail!(cx, entry.inst, NAME, template, entry.model, &name, related(first, "the first"));
        }
    }
    if !cx.callees().items().is_empty() {
        check_calls(cx);
    }
}

fn check_calls(cx: &Context) {
    let count = cx.functions().len();
    let mut is_called = vec![false; count];
    cx.callees().items().iter().for_each(|&callee| is_called[callee as usize] = true);
    let functions = || cx.entry_points().iter().filter_map(|entry| cx.function(entry.function));
    let search = Search::new(count, cx.callees(), &functions().map(|it| it.number as u32).collect::<Vec<_>>());
    // For each function, one on a cycle that it reaches.
    let mut cycles = vec![None; count];
    search.back_edges.iter().for_each(|&(caller, callee)| cycles[caller as usize] = Some(callee as usize));
    for &caller in &search.postorder {
        let inner = cx.callees().get(caller as usize).iter().find_map(|&callee| cycles[callee as usize]);
        cycles[caller as usize] = cycles[caller as usize].or(inner);
    }
    for function in functions() {
        let id = function.inst.result_id();
        let template = "{id} is an entry point, so it cannot be called";
        verify!(cx, function.inst, !is_called[function.number], FUNCTION, template, id);
        if let Some(cycle) = cycles[function.number].filter(|_| cx.is_vulkan()) {
            let template = "the entry point {id} reaches {def}, which calls itself, directly or not";
            _ = fail!(cx, function.inst, RECURSION, template, id, cx.functions()[cycle].inst.result_id());
        }
    }
}
