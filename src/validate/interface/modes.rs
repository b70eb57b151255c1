//! Execution modes.

use rustc_hash::FxHashMap;

use crate::grammar::{Api, ExecutionMode as M, FPFastMathMode, OperandKind};
use crate::validate::annotations::fast_math;
use crate::validate::prelude::*;

rules! {
    TARGET = "mode.entry-point", "An execution mode is given to an entry point.";
    FORM = "mode.form", "A mode is stated by OpExecutionModeId exactly when it takes ids, which are constants.";
    STAGE = "mode.stage", "A mode is given only to the stages that have it.";
    REPEATED = "mode.repeated", "An entry point has each mode once, or once for each width or type.";
    OPERAND = "mode.operand", "A mode's operands have the types and values that it needs.";
    FAST_MATH = "mode.fast-math", "FPFastMathDefault replaces ContractionOff and SignedZeroInfNanPreserve.";
    LOCAL_SIZE_ID = "mode.local-size-id", "LocalSizeId needs Vulkan 1.3, or its flag.";
    ORIGIN = "mode.origin" ["OriginLowerLeft-04653"], "Vulkan's origin is the upper left.";
    PIXEL_CENTER = "mode.pixel-center" ["PixelCenterInteger-04654"], "Vulkan's pixel centres are at halves.";
    MESH_VERTICES = "mode.mesh-vertices" ["MeshEXT-07330"], "A mesh shader outputs at least one vertex.";
    MESH_PRIMITIVES = "mode.mesh-primitives" ["MeshEXT-07331"], "A mesh shader outputs at least one primitive.";
}

#[rustfmt::skip]
fn stages_with(mode: M) -> Stages {
    match mode {
        M::Invocations | M::InputPoints | M::InputLines | M::InputLinesAdjacency | M::InputTrianglesAdjacency
        | M::OutputLineStrip | M::OutputTriangleStrip => Stages::GEOMETRY,
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd | M::VertexOrderCw | M::VertexOrderCcw
        | M::PointMode | M::Quads | M::Isolines => Stages::TESSELLATION,
        M::PixelCenterInteger | M::OriginUpperLeft | M::OriginLowerLeft | M::EarlyFragmentTests | M::DepthReplacing
        | M::DepthGreater | M::DepthLess | M::DepthUnchanged | M::NonCoherentColorAttachmentReadEXT
        | M::NonCoherentDepthAttachmentReadEXT | M::NonCoherentStencilAttachmentReadEXT | M::PostDepthCoverage
        | M::EarlyAndLateFragmentTestsAMD | M::StencilRefReplacingEXT | M::StencilRefUnchangedFrontAMD
        | M::StencilRefGreaterFrontAMD | M::StencilRefLessFrontAMD | M::StencilRefUnchangedBackAMD
        | M::StencilRefGreaterBackAMD | M::StencilRefLessBackAMD | M::RequireFullQuadsKHR | M::PixelInterlockOrderedEXT
        | M::PixelInterlockUnorderedEXT | M::SampleInterlockOrderedEXT | M::SampleInterlockUnorderedEXT
        | M::ShadingRateInterlockOrderedEXT | M::ShadingRateInterlockUnorderedEXT => Stages::FRAGMENT,
        M::LocalSize | M::LocalSizeId => Stages::WORKGROUP | Stages::KERNEL,
        M::LocalSizeHint | M::LocalSizeHintId | M::VecTypeHint | M::ContractionOff => Stages::KERNEL,
        M::Triangles => Stages::TESSELLATION | Stages::GEOMETRY,
        M::OutputVertices => Stages::TESSELLATION | Stages::GEOMETRY | Stages::MESH,
        M::OutputPoints => Stages::GEOMETRY | Stages::MESH,
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => Stages::MESH,
        M::QuadDerivativesKHR => Stages::FRAGMENT | Stages::COMPUTE,
        _ => Stages::all(),
    }
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let (id, mode) = (inst.mode_function(), inst.execution_mode());
    let stages = cx.entry_stages(id);
    require!(cx, inst, !stages.is_empty(), TARGET, "{} is given to {def}, which is no entry point", mode, id);
    let parameters = OperandKind::ExecutionMode.enumerant(mode.0).map_or(&[][..], |it| it.parameters);
    let takes_ids = parameters.iter().any(|parameter| parameter.kind.is_id_use());
    let expected = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
    require!(cx, inst, inst.op() == expected, FORM, "{} must be stated by {}, not {op}", mode, expected);
    if let Some(operand) =
        inst.used_ids().skip(1 + usize::from(mode == M::FPFastMathDefault)).find(|&id| !cx.is_constant(id))
    {
        bail!(cx, inst, FORM, "the operands of {} must be constants, but one is {def}", mode, operand);
    }
    let (allowed, others) = (stages_with(mode), stages.difference(stages_with(mode)));
    let template = "{} is for {}, but {id} is a {} entry point";
    require!(cx, inst, others.is_empty(), STAGE, template, mode, allowed, id, others);
    let is_empty_mesh = cx.is_vulkan() && stages.intersects(Stages::MESH_EXT) && inst.arg(2) == 0;
    match mode {
        M::FPFastMathDefault => fast_math_default(cx, inst),
        M::OpacityMicromapIdKHR if !cx.arg_type(inst, 2).is_bool() => {
            let (constant, here) = (cx.def(inst.arg(2)).unwrap_or(inst), related(inst, "used here"));
            fail!(cx, constant, OPERAND, "{} takes a Boolean constant, not {value}", mode, inst.arg(2), here)
        }
        M::TileShadingRateQCOM
            if cx.is_vulkan() && !(inst.arg(2).is_power_of_two() && inst.arg(3).is_power_of_two()) =>
        {
            fail!(
                cx,
                inst,
                OPERAND,
                "the x and y of {} must be powers of two, but are {} and {}",
                mode,
                inst.arg(2),
                inst.arg(3)
            )
        }
        M::LocalSizeId if !cx.options.allow_localsizeid => match cx.options.target_env.api() {
            Api::Vulkan(version) if version < Version::V1_3 => {
                fail!(cx, inst, LOCAL_SIZE_ID, "LocalSizeId needs Vulkan 1.3, or maintenance4 and --allow-localsizeid")
            }
            _ => Ok(()),
        },
        M::OriginLowerLeft if cx.is_vulkan() => {
            fail!(cx, inst, ORIGIN, "Vulkan has no OriginLowerLeft; use OriginUpperLeft")
        }
        M::PixelCenterInteger if cx.is_vulkan() => fail!(cx, inst, PIXEL_CENTER, "Vulkan has no PixelCenterInteger"),
        M::OutputVertices if is_empty_mesh => fail!(cx, inst, MESH_VERTICES, "{} must be at least 1", mode),
        M::OutputPrimitivesEXT if is_empty_mesh => fail!(cx, inst, MESH_PRIMITIVES, "{} must be at least 1", mode),
        _ => Ok(()),
    }
}

fn fast_math_default(cx: &Context, inst: Instruction) -> Check {
    let (ty, flags) = (inst.arg(2), inst.arg(3));
    require!(cx, inst, cx.ty(ty).is_float(), OPERAND, "FPFastMathDefault is for a float type, not {def}", ty);
    let Some(mask) = cx.constant(flags).filter(|_| cx.type_of(flags).is_int_of(32)).map(|mask| mask as u32) else {
        let template = "the default must be a 32-bit integer that cannot be specialized, but is {value}";
        bail!(cx, inst, OPERAND, template, flags);
    };
    let known = OperandKind::FPFastMathMode.enumerants().iter().fold(0, |all, flag| all | flag.value);
    require!(cx, inst, mask & !known == 0, OPERAND, "the default, {}, has bits that are no fast-math flags", mask);
    require!(cx, inst, mask & FPFastMathMode::Fast.0 == 0, OPERAND, "the default cannot include Fast");
    fast_math(cx, inst, OPERAND, mask)?;
    match [M::ContractionOff, M::SignedZeroInfNanPreserve]
        .into_iter()
        .find_map(|mode| cx.mode(inst.mode_function(), mode))
    {
        Some(other) => {
            let template = "an entry point with FPFastMathDefault cannot have {} too";
            fail!(cx, inst, FAST_MATH, template, other.execution_mode(), related(other, "stated here"))
        }
        None => Ok(()),
    }
}

#[rustfmt::skip]
pub fn check_repeats(cx: &Context) {
    if cx.all_modes().len() < 2 {
        return;
    }
    let mut seen = FxHashMap::default();
    for &inst in cx.all_modes() {
        let (id, mode) = (inst.mode_function(), inst.execution_mode());
        let is_per_operand = matches!(
            mode,
            M::DenormPreserve | M::DenormFlushToZero | M::SignedZeroInfNanPreserve | M::RoundingModeRTE
                | M::RoundingModeRTZ | M::FPFastMathDefault | M::RoundingModeRTPINTEL | M::RoundingModeRTNINTEL
                | M::FloatingPointModeALTINTEL | M::FloatingPointModeIEEEINTEL
        );
        if let Some(first) = seen.insert((id, mode, if is_per_operand { inst.arg(2) } else { 0 }), inst) {
            _ = fail!(cx, inst, REPEATED, "{id} already has this {} mode", id, mode, related(first, "the first"));
        }
    }
}
