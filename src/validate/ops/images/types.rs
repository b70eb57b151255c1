//! The declarations of image and sampled image types.

use super::Image;
use crate::grammar::{Dim, ImageFormat};
use crate::validate::prelude::*;

rules! {
    PARAMETER = "image-type.parameter",
        "An image type's parameters are in range, and suit its dimension and the environment.";
    CAPABILITY = "image-type.capability", "A multisampled storage image has its capability.";
    SAMPLED_TYPE = "image-type.sampled-type" ["OpTypeImage-04656"],
        "An image's sampled type is one that the environment allows.";
    SAMPLED = "image-type.sampled" ["OpTypeImage-04657"],
        "A sampled image is not a storage image and, in Vulkan, every image is one or the other.";
    SUBPASS = "image-type.subpass" ["OpTypeImage-06214"], "A subpass input has Sampled 2 and, in Vulkan, no layers.";
    RECT = "image-type.rect" ["OpTypeImage-09638"], "Vulkan has no Rect images.";
    FORMAT = "image-type.format" ["Image-04965"],
        "In Vulkan, an image's format agrees with its sampled type and its accesses.";
}

/// The scalar that a format's channels are read as.
pub struct Channel {
    pub op: Op,
    pub width: u32,
    pub signed: bool,
}

pub fn channel(format: ImageFormat) -> Option<Channel> {
    use ImageFormat as F;
    let integer = |width, signed| Some(Channel { op: Op::TypeInt, width, signed });
    match format {
        F::Unknown => None,
        F::R64i | F::R64ui => integer(64, format == F::R64i),
        _ if format < F::Rgba32i => Some(Channel { op: Op::TypeFloat, width: 32, signed: false }),
        _ => integer(32, format < F::Rgba32ui),
    }
}

pub fn check_image(cx: &Context, inst: Instruction) -> Check {
    let image = Image::new(cx, cx.ty(inst.result_id()));
    check_sampled_type(cx, inst, &image)?;
    for (index, most) in [(2, 2), (3, 1), (4, 1), (5, 2)] {
        let template = "the {operand} of an image type is at most {}, but this one's is {}";
        require!(cx, inst, inst.arg(index) <= most, PARAMETER, template, index, most, inst.arg(index));
    }
    let Image { dim, depth, arrayed, multisampled, sampled, format, .. } = image;
    let (is_subpass, is_tile) = (dim == Dim::SubpassData, dim == Dim::TileImageDataEXT);
    let (vulkan, opencl) = (cx.is_vulkan(), cx.is_opencl());
    let is_storage = sampled == 2 && !is_subpass && !is_tile;
    #[rustfmt::skip]
    let faults = [
        (is_subpass && sampled != 2, SUBPASS, "must have Sampled 2"),
        ((is_subpass || is_tile) && format != ImageFormat::Unknown, PARAMETER, "must have the format Unknown"),
        (is_tile && (sampled, depth, arrayed) != (2, 0, 0), PARAMETER, "must have Depth 0, Arrayed 0 and Sampled 2"),
        (is_tile && cx.ty(image.sampled_type).is_void(), PARAMETER, "cannot have a void sampled type"),
        (is_storage && multisampled != 0 && !cx.has(Capability::StorageImageMultisample), CAPABILITY,
            "with MS 1 and Sampled 2 needs the capability StorageImageMultisample"),
        (opencl && arrayed != 0 && !matches!(dim, Dim::_1D | Dim::_2D), PARAMETER, "cannot be arrayed in OpenCL"),
        (opencl && (multisampled, sampled) != (0, 0), PARAMETER, "must have MS 0 and Sampled 0 in OpenCL"),
        (opencl && image.access.is_none(), PARAMETER, "needs an access qualifier in OpenCL"),
        (vulkan && sampled == 0, SAMPLED, "must have Sampled 1 or 2 in Vulkan"),
        (vulkan && is_subpass && arrayed != 0, SUBPASS, "cannot be arrayed in Vulkan"),
        (vulkan && dim == Dim::Rect, RECT, "does not exist in Vulkan"),
    ];
    for (is_broken, rule, fault) in faults {
        require!(cx, inst, !is_broken, rule, "a {} image {}", dim, fault);
    }
    if let Some(channel) = channel(format).filter(|_| vulkan) {
        let ty = cx.ty(image.sampled_type);
        let agrees = channel.op == ty.op && (ty.is_float() || channel.width == ty.width);
        let kind = if channel.op == Op::TypeInt { "integers" } else { "floats" };
        let template = "the format {} is read as {}-bit {}, but the sampled type is {type}";
        require!(cx, inst, agrees, FORMAT, template, format, channel.width, kind, ty);
    }
    Ok(())
}

fn check_sampled_type(cx: &Context, inst: Instruction, image: &Image) -> Check {
    let ty = cx.ty(image.sampled_type);

    let is_number = ty.is_int() || ty.is_float();
    let (is_allowed, allowed) = if cx.is_vulkan() {
        ((is_number && ty.width == 32) || ty.is_int_of(64), "a 32-bit number or a 64-bit integer in Vulkan")
    } else if cx.is_opencl() {
        (ty.is_void(), "void in OpenCL")
    } else {
        (is_number || ty.is_void(), "void, an integer or a float")
    };
    let template = "an image's sampled type must be {}, but is {type}";
    require!(cx, inst, is_allowed, SAMPLED_TYPE, template, allowed, image.sampled_type);
    Ok(())
}

pub fn check_sampled_image(cx: &Context, inst: Instruction) -> Check {
    let ty = cx.ty(inst.inner_type());
    require!(
        cx,
        inst,
        ty.op == Op::TypeImage,
        PARAMETER,
        "{op} takes an image type, but has {type}",
        inst.inner_type()
    );
    let image = Image::new(cx, ty);
    require!(cx, inst, image.sampled <= 1, SAMPLED, "{def} has Sampled 2, so it cannot be sampled", image.id);
    let template = "{def} is a Buffer image, which cannot be sampled from SPIR-V 1.6 on";
    require!(cx, inst, image.dim != Dim::Buffer || cx.version < Version::V1_6, PARAMETER, template, image.id);
    Ok(())
}
