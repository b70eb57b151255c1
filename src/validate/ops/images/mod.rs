//! Images: their types, and the instructions that sample, read, write and query them.

pub mod access;
pub mod operands;
pub mod processing;
pub mod queries;
pub mod types;

use super::signature::*;
use crate::grammar::{Dim, ImageFormat};
use crate::validate::prelude::*;

rules! {
    TYPES = "image.type", "The result and operands of an image instruction have the types it takes.";
    KIND = "image.kind", "An image instruction's image has a dimension, sampling and layering that it supports.";
    COORDINATE = "image.coordinate", "A coordinate has a component for each dimension, layer and projection.";
    FRAGMENT = "image.stage", "Subpass inputs and tile attachments are for fragment shaders.";
    COMBINATION = "image.sampled-image", "OpSampledImage combines a sampler with an image of its result's kind.";
    CONSUMER = "image.sampled-image-use",
        "A sampled image is used in the block that makes it, by an instruction that takes one.";
    ATOMIC_FORMAT = "image.atomic-format" ["OpImageTexelPointer-04658"],
        "In Vulkan, a texel pointer's image has one 32- or 64-bit channel.";
}

const IMAGE: Want = opaque(Op::TypeImage);
const SAMPLED_IMAGE: Want = opaque(Op::TypeSampledImage);

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy, PartialEq)]
struct Image {
    id: u32,
    sampled_type: u32,
    dim: Dim,
    depth: u32,
    arrayed: u32,
    multisampled: u32,
    sampled: u32,
    format: ImageFormat,
    access: Option<u32>,
}

impl Image {
    /// Of an image type, or a sampled image type.
    fn new(cx: &Context, ty: &Type) -> Self {
        let ty = if ty.op == Op::TypeSampledImage { cx.element(ty) } else { ty };
        Self {
            id: ty.id,
            sampled_type: ty.arg(0),
            dim: Dim(ty.arg(1)),
            depth: ty.arg(2),
            arrayed: ty.arg(3),
            multisampled: ty.arg(4),
            sampled: ty.arg(5),
            format: ImageFormat(ty.arg(6)),
            access: ty.args.get(7).copied(),
        }
    }

    /// Of the instruction's first operand, which must be as wanted.
    fn of_operand(cx: &Context, inst: Instruction, want: &Want) -> Check<Self> {
        check_operand(cx, inst, TYPES, 0, want)?;
        Ok(Self::new(cx, cx.arg_type(inst, 0)))
    }

    /// The components of a position within one layer.
    fn plane_size(&self) -> u32 {
        match self.dim {
            Dim::_1D | Dim::Buffer => 1,
            Dim::_3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// The components that select a layer.
    fn layer_size(&self) -> u32 {
        self.arrayed.min(1)
    }

    fn has_levels(&self) -> bool {
        matches!(self.dim, Dim::_1D | Dim::_2D | Dim::_3D | Dim::Cube)
    }

    /// `needed` completes "needs an image that".
    fn require(&self, cx: &Context, inst: Instruction, holds: bool, needed: &str) -> Check {
        let template = "{op} needs an image that {}, but {def} has Dim {}, Arrayed {}, MS {} and Sampled {}";
        let Self { id, dim, arrayed, multisampled, sampled, .. } = *self;
        require!(cx, inst, holds, KIND, template, needed, id, dim, arrayed, multisampled, sampled);
        Ok(())
    }

    fn require_levels(&self, cx: &Context, inst: Instruction) -> Check {
        self.require(cx, inst, self.has_levels(), "is 1D, 2D, 3D or Cube")
    }

    fn require_single_sample(&self, cx: &Context, inst: Instruction) -> Check {
        self.require(cx, inst, self.multisampled == 0, "is not multisampled")
    }

    /// A void sampled type allows any texel.
    fn require_texel(&self, cx: &Context, inst: Instruction, texel: &Type) -> Check {
        let matches = texel.scalar == self.sampled_type || cx.ty(self.sampled_type).is_void();
        let template = "the texel of {op} is {type}, but the image's sampled type is {type}";
        require!(cx, inst, matches, TYPES, template, texel, self.sampled_type);
        Ok(())
    }
}

fn check_coordinate(cx: &Context, inst: Instruction, want: &Want, least: u32) -> Check {
    check_operand(cx, inst, TYPES, 1, want)?;
    let template = "the Coordinate of {op} needs at least {} components, but is {value}";
    require!(cx, inst, cx.arg_type(inst, 1).count >= least, COORDINATE, template, least, inst.arg(1));
    Ok(())
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::TypeImage => types::check_image(cx, inst),
        Op::TypeSampledImage => types::check_sampled_image(cx, inst),
        Op::SampledImage => check_combination(cx, inst),
        Op::Image => {
            check_signature(cx, inst, TYPES, sig![IMAGE, SAMPLED_IMAGE])?;
            let (image, result) = (cx.arg_type(inst, 0).element, inst.type_id());
            let template = "{op} gives the sampled image's {type}, but its result type is {type}";
            require!(cx, inst, image == result, TYPES, template, image, result);
            Ok(())
        }
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => check_texel_pointer(cx, inst),
        Op::ImageSparseTexelsResident => check_signature(cx, inst, TYPES, sig![BOOL, INT]),
        Op::ColorAttachmentReadEXT => {
            check_attachment(cx, inst, sig![NUMBERS, IMAGE, I32])?;
            let image = Image::new(cx, cx.arg_type(inst, 0));
            image.require(cx, inst, image.dim == Dim::TileImageDataEXT, "is TileImageDataEXT")?;
            image.require_texel(cx, inst, cx.result_type(inst))
        }
        Op::DepthAttachmentReadEXT => check_attachment(cx, inst, sig![F32, I32]),
        Op::StencilAttachmentReadEXT => check_attachment(cx, inst, sig![I32, I32]),
        op => match access::Access::of(op) {
            Some(access) => access::check(cx, inst, access),
            None => queries::check(cx, inst).and_then(|()| processing::check(cx, inst)),
        },
    }
}

fn check_attachment(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    cx.require_stages(inst, Stages::FRAGMENT, FRAGMENT, "")?;
    check_signature(cx, inst, TYPES, signature)
}

fn check_combination(cx: &Context, inst: Instruction) -> Check {
    check_signature(cx, inst, TYPES, sig![SAMPLED_IMAGE, IMAGE, opaque(Op::TypeSampler)])?;
    let (image, result) = (Image::new(cx, cx.arg_type(inst, 0)), Image::new(cx, cx.result_type(inst)));
    let matches = image == Image { id: image.id, depth: image.depth, ..result };
    let template = "the Image of {op} may differ from the result's image type, {def}, only in Depth, but is {value}";
    require!(cx, inst, matches, COMBINATION, template, result.id, inst.arg(0));
    image.require(cx, inst, image.dim != Dim::SubpassData, "is not SubpassData")?;
    let id = inst.result_id();
    for user in cx.users(id).filter(|user| cx.function_of(*user).is_some()) {
        let here = related(user, "used here");
        let is_near = cx.block_at(user.index()) == cx.block_at(inst.index());
        let template = "the sampled image {id} is used outside the block that makes it";
        require!(cx, inst, is_near, CONSUMER, template, id, here);
        let template = "the sampled image {id} is an operand of {}, which does not take one";
        require!(cx, inst, takes_sampled_image(cx, user.op()), CONSUMER, template, id, user.op(), here);
    }
    Ok(())
}

fn takes_sampled_image(cx: &Context, op: Op) -> bool {
    match op {
        Op::Image
        | Op::SampledImage
        | Op::ImageQueryLod
        | Op::CopyObject
        | Op::ImageSampleFootprintNV
        | Op::ImageBoxFilterQCOM => true,
        Op::Store => cx.has(Capability::BindlessTextureNV),
        _ => processing::is_processing(op) || access::Access::of(op).is_some_and(|access| access.uses_sampler()),
    }
}

fn check_texel_pointer(cx: &Context, inst: Instruction) -> Check {
    use ImageFormat as F;
    check_result(cx, inst, TYPES, &ANY.behind_pointer(&[StorageClass::Image]))?;
    let is_untyped = inst.op() == Op::UntypedImageTexelPointerEXT;
    let first = usize::from(is_untyped);
    let image = if is_untyped { cx.ty(inst.arg(0)) } else { cx.element(cx.arg_type(inst, 0)) };
    let is_image = image.op == Op::TypeImage && cx.arg_type(inst, first).is_pointer();
    require!(cx, inst, is_image, TYPES, "the Image of {op} must point to an image, but is {value}", inst.arg(first));
    let image = Image::new(cx, image);
    let texel = cx.element(cx.result_type(inst));
    let is_halves = cx.has(Capability::AtomicFloat16VectorNV)
        && FLOAT.bits(16).any_vector().accepts(cx, texel.id)
        && cx.ty(image.sampled_type).is_float()
        && matches!((texel.count, image.format), (2, F::Rg16f) | (4, F::Rgba16f));
    let template = "{op} must point to the image's sampled type, {type}, but points to {type}";
    let is_texel = texel.is_none() || is_halves || texel.id == image.sampled_type;
    require!(cx, inst, is_texel, TYPES, template, image.sampled_type, texel);
    image.require(cx, inst, !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT), "is not an attachment")?;
    let may_have_layers = matches!(image.dim, Dim::_1D | Dim::_2D | Dim::Cube);
    image.require(cx, inst, image.arrayed == 0 || may_have_layers, "is 1D, 2D or Cube if it is arrayed")?;
    let size = (image.plane_size() + image.layer_size()).min(3);
    check_operand(cx, inst, COORDINATE, first + 1, &if size == 1 { I32 } else { I32.vector(size) })?;
    check_operand(cx, inst, TYPES, first + 2, &INT)?;
    let sample = inst.arg(first + 2);
    let template = "the Sample of {op} must be the constant 0, as the image is not multisampled, but is {def}";
    require!(cx, inst, image.multisampled != 0 || cx.constant(sample) == Some(0), TYPES, template, sample);
    if cx.is_vulkan() && !is_halves && !matches!(image.format, F::R64i | F::R64ui | F::R32f | F::R32i | F::R32ui) {
        let template = "in Vulkan, {op} needs the format R64i, R64ui, R32f, R32i or R32ui, but {def} has {}";
        let own = ATOMIC_FORMAT.vuid().unwrap_or_default();
        let id = if is_untyped { "VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416" } else { &own };
        fail!(cx, inst, ATOMIC_FORMAT, template, image.id, image.format, vuid(id))?;
    }
    Ok(())
}
