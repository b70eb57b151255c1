//! Sampling, gathering, fetching, reading and writing texels.

use super::{FRAGMENT, IMAGE, Image, SAMPLED_IMAGE, TYPES, check_coordinate, operands};
use crate::grammar::{Dim, GatherModes, ImageFormat};
use crate::validate::ops::derivatives::require_neighbours;
use crate::validate::ops::signature::*;
use crate::validate::prelude::*;

rules! {
    CAPABILITY = "image.capability",
        "An access has the capability for its image's dimension and format, and for its mode.";
    RESERVED = "image.reserved", "Sparse sampling with projection is reserved.";
    DEPTH_3D = "image.depth-3d" ["OpImage-04777"],
        "A gather's image is 2D, Cube or Rect; in Vulkan, no depth comparison is 3D.";
    COMPONENT_CONSTANT = "image.gather-component" ["OpImageGather-04664"],
        "In Vulkan, the component to gather is a constant.";
    FOUR_COMPONENTS = "image.read-result" ["Result-04780"], "In Vulkan, reading an image gives four components.";
    SUBPASS_COORDINATE = "image.subpass-coordinate" ["SubpassData-04660"],
        "A subpass input is read at the constant (0, 0).";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ImplicitLod,
    ExplicitLod,
    Gather,
    Fetch,
    Read,
    Write,
}

/// What an opcode does with its image.
#[derive(Clone, Copy)]
pub struct Access {
    pub kind: Kind,
    pub compares: bool,
    projects: bool,
    is_sparse: bool,
}

impl Access {
    pub fn of(op: Op) -> Option<Self> {
        let sample = |first: Op, is_sparse| {
            // Each run of eight opcodes counts through explicit, depth and projection as three bits.
            let variant = op.0.checked_sub(first.0).filter(|&variant| variant < 8)?;
            let kind = if variant & 1 == 0 { Kind::ImplicitLod } else { Kind::ExplicitLod };
            Some(Self { kind, compares: variant & 2 != 0, projects: variant & 4 != 0, is_sparse })
        };
        let (kind, compares, is_sparse) = match op {
            Op::ImageFetch => (Kind::Fetch, false, false),
            Op::ImageSparseFetch => (Kind::Fetch, false, true),
            Op::ImageGather | Op::ImageGatherQCOM => (Kind::Gather, false, false),
            Op::ImageSparseGather => (Kind::Gather, false, true),
            Op::ImageDrefGather => (Kind::Gather, true, false),
            Op::ImageSparseDrefGather => (Kind::Gather, true, true),
            Op::ImageRead => (Kind::Read, false, false),
            Op::ImageSparseRead => (Kind::Read, false, true),
            Op::ImageWrite => (Kind::Write, false, false),
            _ => return sample(Op::ImageSampleImplicitLod, false).or(sample(Op::ImageSparseSampleImplicitLod, true)),
        };
        Some(Self { kind, compares, projects: false, is_sparse })
    }

    pub fn uses_sampler(self) -> bool {
        matches!(self.kind, Kind::ImplicitLod | Kind::ExplicitLod | Kind::Gather)
    }
}

pub fn check(cx: &Context, inst: Instruction, access: Access) -> Check {
    require!(cx, inst, !(access.is_sparse && access.projects), RESERVED, "{op} is reserved, and cannot be used");
    if access.kind == Kind::ImplicitLod {
        require_neighbours(cx, inst)?;
    }
    let texel = texel_type(cx, inst, access)?;
    let image = Image::of_operand(cx, inst, if access.uses_sampler() { &SAMPLED_IMAGE } else { &IMAGE })?;
    image.require_texel(cx, inst, texel)?;
    if access.compares {
        let template = "{op} compares depths, so the image's sampled type cannot be void";
        require!(cx, inst, !cx.ty(image.sampled_type).is_void(), TYPES, template);
    }
    let mut least = image.plane_size() + image.layer_size() + u32::from(access.projects);
    match access.kind {
        Kind::ImplicitLod | Kind::ExplicitLod => {
            image.require_single_sample(cx, inst)?;
            let is_flat = matches!(image.dim, Dim::_1D | Dim::_2D | Dim::_3D | Dim::Rect) && image.arrayed == 0;
            image.require(cx, inst, is_flat || !access.projects, "is 1D, 2D, 3D or Rect, and not arrayed")?;
        }
        Kind::Gather => check_gather(cx, inst, access, &image)?,
        Kind::Fetch => {
            image.require(cx, inst, image.dim != Dim::Cube, "is not a Cube")?;
            image.require(cx, inst, image.sampled == 1, "has Sampled 1")?;
        }
        Kind::Read | Kind::Write => {
            check_storage(cx, inst, access, &image)?;
            // A cube's layer and face share the third component.
            least = if image.dim == Dim::Cube { 3 } else { least };
        }
    }
    let coordinate = match access.kind {
        Kind::ExplicitLod if !access.compares && !access.projects => NUMBERS,
        _ if access.uses_sampler() => FLOATS,
        Kind::Fetch => INTS,
        _ => NUMBERS,
    };
    check_coordinate(cx, inst, &coordinate.bits(32), least)?;
    if access.compares {
        check_named(cx, inst, TYPES, 2, "Dref", &F32)?;
        require!(cx, inst, !cx.is_vulkan() || image.dim != Dim::_3D, DEPTH_3D, "in Vulkan, {op} cannot use a 3D image");
    }
    operands::check(cx, inst, access, &image)
}

/// What is read or written, without a sparse access's residency code.
fn texel_type<'c>(cx: &'c Context, inst: Instruction, access: Access) -> Check<&'c Type<'c>> {
    let mut texel = if access.kind == Kind::Write { cx.arg_type(inst, 2) } else { cx.result_type(inst) };
    if access.is_sparse {
        if !(texel.is_struct() && texel.count == 2 && cx.ty(texel.arg(0)).is_int()) {
            let template = "the result of {op} must be a struct of an integer and a texel, but its type is {type}";
            bail!(cx, inst, TYPES, template, texel);
        }
        texel = cx.ty(texel.arg(1));
    }
    let want = match access.kind {
        Kind::Read | Kind::Write => NUMBERS,
        Kind::ImplicitLod | Kind::ExplicitLod if access.compares => NUMBER,
        _ => NUMBER.vector(4),
    };
    let template = "the texel of {op} must be {}, but is {type}";
    require!(cx, inst, want.accepts(cx, texel.id), TYPES, template, &want.describe(), texel);
    if access.kind == Kind::Read && cx.is_vulkan() {
        let template = "in Vulkan, the texel of {op} must have 4 components, but is {type}";
        require!(cx, inst, texel.count == 4, FOUR_COMPONENTS, template, texel);
    }
    Ok(texel)
}

fn check_gather(cx: &Context, inst: Instruction, access: Access, image: &Image) -> Check {
    image.require_single_sample(cx, inst)?;
    let template = "{op} needs a 2D, Cube or Rect image, but {def} is {}";
    require!(cx, inst, matches!(image.dim, Dim::_2D | Dim::Cube | Dim::Rect), DEPTH_3D, template, image.id, image.dim);
    if access.compares {
        return Ok(());
    }
    check_operand(cx, inst, TYPES, 2, &I32)?;
    if cx.is_vulkan() {
        check_operand(cx, inst, COMPONENT_CONSTANT, 2, &ANY.constant())?;
    }
    if inst.op() != Op::ImageGatherQCOM {
        return Ok(());
    }
    check_operand(cx, inst, TYPES, 3, &I32)?;
    let Some(mode) = cx.constant(inst.arg(3)).map(|mode| GatherModes(mode as u32)) else { return Ok(()) };
    require!(cx, inst, mode <= GatherModes::GatherV2QCOM, TYPES, "the Mode of {op} is {}, which names no mode", mode.0);
    let needed = match mode {
        GatherModes::Gather4x1QCOM => Capability::ImageGatherLinearQCOM,
        _ => Capability::ImageGatherExtendedModesQCOM,
    };
    require!(cx, inst, cx.has(needed), CAPABILITY, "the Mode {} of {op} needs the capability {}", mode.0, needed);
    Ok(())
}

fn check_storage(cx: &Context, inst: Instruction, access: Access, image: &Image) -> Check {
    let is_subpass = image.dim == Dim::SubpassData;
    image.require(cx, inst, image.dim != Dim::TileImageDataEXT, "is not TileImageDataEXT")?;
    image.require(cx, inst, !is_subpass || inst.op() == Op::ImageRead, "is not SubpassData")?;
    image.require(cx, inst, image.sampled != 1, "has Sampled 0 or 2")?;
    if is_subpass {
        check_subpass(cx, inst)?;
    }
    if cx.is_opencl() && access.kind == Kind::Read {
        let want = if image.depth == 0 { NUMBER.vector(4) } else { FLOAT };
        check_result(cx, inst, TYPES, &want)?;
    }
    let is_storage = image.sampled == 2;
    let is_unformatted = cx.is_vulkan() && image.format == ImageFormat::Unknown && !is_subpass;
    let needs = [
        (is_storage && image.dim == Dim::_1D, Capability::Image1D),
        (is_storage && image.dim == Dim::Rect, Capability::ImageRect),
        (is_storage && image.dim == Dim::Buffer, Capability::ImageBuffer),
        (is_storage && image.dim == Dim::Cube && image.arrayed != 0, Capability::ImageCubeArray),
        (is_storage && image.multisampled != 0 && image.arrayed != 0, Capability::ImageMSArray),
        (is_unformatted && access.kind == Kind::Read, Capability::StorageImageReadWithoutFormat),
        (is_unformatted && access.kind == Kind::Write, Capability::StorageImageWriteWithoutFormat),
    ];
    for (applies, needed) in needs {
        let template = "{op} on {def} needs the capability {}";
        require!(cx, inst, !applies || cx.has(needed), CAPABILITY, template, image.id, needed);
    }
    Ok(())
}

fn check_subpass(cx: &Context, inst: Instruction) -> Check {
    cx.require_stages(inst, Stages::FRAGMENT, FRAGMENT, "a subpass input")?;
    let is_origin = cx.def(inst.arg(1)).is_some_and(|def| match def.op() {
        Op::ConstantComposite => def.args().iter().all(|&part| cx.constant(part) == Some(0)),
        op => op == Op::ConstantNull,
    });
    let template = "a subpass input is read at the constant (0, 0), but the Coordinate is {def}";
    require!(cx, inst, is_origin, SUBPASS_COORDINATE, template, inst.arg(1));
    Ok(())
}
