//! The optional Image Operands of an access.

use super::access::{Access, Kind};
use super::types::{FORMAT, channel};
use super::{Image, TYPES};
use crate::grammar::{Dim, ImageOperands as Bit, OperandKind};
use crate::validate::message::enumerant_name;
use crate::validate::ops::scopes;
use crate::validate::ops::signature::*;
use crate::validate::prelude::*;

rules! {
    MISPLACED = "image.operand", "An image operand suits its instruction, its image and the other operands.";
    SAMPLE = "image.sample-operand", "An access to a multisampled image names its sample.";
    OFFSET = "image.offset" ["VUID-RuntimeSpirv-Offset-10213"],
        "In Vulkan, only a gather takes a variable offset, unless `--allow-offset-texture-operand`.";
}

const OFFSETS: u32 = Bit::ConstOffset.0 | Bit::Offset.0 | Bit::ConstOffsets.0 | Bit::Offsets.0;

pub(super) fn check(cx: &Context, inst: Instruction, access: Access, image: &Image) -> Check {
    let at = inst.arg_kinds().iter().position(|&kind| kind == OperandKind::ImageOperands);
    let mask = at.map_or(0, |at| inst.arg(at));
    let template = "{op} needs a Sample operand, as {def} is multisampled";
    require!(cx, inst, image.multisampled == 0 || mask & Bit::Sample.0 != 0, SAMPLE, template, image.id);
    let template = "{op} may have only one of Offset, ConstOffset, Offsets and ConstOffsets";
    require!(cx, inst, (mask & OFFSETS).count_ones() <= 1, MISPLACED, template);
    let (mut index, mut rest) = (at.map_or(0, |at| at + 1), mask);
    while rest != 0 {
        let bit = Bit(1 << rest.trailing_zeros());
        rest &= rest - 1;
        if let Some(fault) = misplacement(cx, bit, mask, access, image) {
            fail!(cx, inst, MISPLACED, "the image operand {} of {op} {}", bit, fault)?;
        }
        for _ in OperandKind::ImageOperands.enumerant(bit.0).map_or(&[][..], |enumerant| enumerant.parameters) {
            check_parameter(cx, inst, bit, index, access.kind, image)?;
            index += 1;
        }
    }
    check_signedness(cx, inst, mask, image)
}

fn misplacement(cx: &Context, bit: Bit, mask: u32, access: Access, image: &Image) -> Option<&'static str> {
    let kind = access.kind;
    let has = |other: Bit| mask & other.0 != 0;
    let gathers_levels = kind == Kind::Gather && !access.compares && cx.has(Capability::ImageGatherBiasLodAMD);
    let stores_levels = matches!(kind, Kind::Read | Kind::Write) && cx.has(Capability::ImageReadWriteLodAMD);
    Some(match bit {
        Bit::Bias if kind != Kind::ImplicitLod && !gathers_levels => {
            "is only for sampling with an implicit level of detail"
        }
        Bit::Lod if !matches!(kind, Kind::ExplicitLod | Kind::Fetch) && !gathers_levels && !stores_levels => {
            "is only for fetching, and for sampling with an explicit level of detail"
        }
        Bit::Lod if has(Bit::Grad) => "cannot go with Grad",
        Bit::Grad if kind != Kind::ExplicitLod => "is only for sampling with an explicit level of detail",
        Bit::MinLod if kind != Kind::ImplicitLod && !has(Bit::Grad) => "needs an implicit level of detail, or Grad",
        Bit::Bias | Bit::Lod | Bit::MinLod if !image.has_levels() => "needs a 1D, 2D, 3D or Cube image",
        Bit::Lod | Bit::MinLod if image.multisampled != 0 => "cannot go with a multisampled image",
        Bit::ConstOffset | Bit::Offset | Bit::ConstOffsets if image.dim == Dim::Cube => "cannot go with a Cube image",
        Bit::ConstOffset if matches!(kind, Kind::Read | Kind::ExplicitLod) && cx.is_opencl() => {
            "does not exist in OpenCL"
        }
        Bit::ConstOffsets if kind != Kind::Gather => "is only for gathering",
        Bit::Sample if !matches!(kind, Kind::Fetch | Kind::Read | Kind::Write) => {
            "is only for fetching, reading and writing"
        }
        Bit::Sample if image.multisampled == 0 => "needs a multisampled image",
        Bit::MakeTexelAvailable if kind != Kind::Write => "is only for writing",
        Bit::MakeTexelVisible if kind != Kind::Read => "is only for reading",
        Bit::MakeTexelAvailable | Bit::MakeTexelVisible if !has(Bit::NonPrivateTexel) => "needs NonPrivateTexel",
        _ if kind == Kind::Write && cx.is_opencl() => "does not exist in OpenCL",
        _ => return None,
    })
}

fn check_parameter(cx: &Context, inst: Instruction, bit: Bit, index: usize, kind: Kind, image: &Image) -> Check {
    let in_plane = |scalar: Want| if image.plane_size() == 1 { scalar } else { scalar.vector(image.plane_size()) };
    let want = match bit {
        Bit::Lod if matches!(kind, Kind::ExplicitLod | Kind::Gather) => F32,
        Bit::Bias | Bit::MinLod => F32,
        Bit::Lod | Bit::Sample => I32,
        Bit::Grad => in_plane(F32),
        Bit::ConstOffset => in_plane(I32).constant(),
        Bit::Offset => in_plane(I32),
        Bit::ConstOffsets => I32.vector(2).array(4).constant(),
        Bit::MakeTexelAvailable | Bit::MakeTexelVisible => return scopes::memory(cx, inst, inst.arg(index)),
        _ => return Ok(()),
    };
    check_named(cx, inst, TYPES, index, enumerant_name(OperandKind::ImageOperands, bit.0), &want)?;
    let is_waived = cx.options.before_hlsl_legalization || cx.options.allow_offset_texture_operand;
    let template = "in Vulkan, only a gather takes an Offset; use ConstOffset or, \
        with the maintenance8 feature, pass --allow-offset-texture-operand";
    require!(cx, inst, bit != Bit::Offset || kind == Kind::Gather || !cx.is_vulkan() || is_waived, OFFSET, template);
    Ok(())
}

fn check_signedness(cx: &Context, inst: Instruction, mask: u32, image: &Image) -> Check {
    let (extends_sign, extends_zero) = (mask & Bit::SignExtend.0 != 0, mask & Bit::ZeroExtend.0 != 0);
    let result = cx.result_type(inst);
    if (extends_sign || extends_zero) && result.scalar != 0 {
        let (bit, want) = if extends_zero { (Bit::ZeroExtend, UINTS) } else { (Bit::SignExtend, INTS) };
        let template = "{op} has {}, so its result must be {}, but its type is {type}";
        require!(cx, inst, want.accepts(cx, result.id), MISPLACED, template, bit, &want.describe(), result);
    }
    if let Some(channel) = channel(image.format).filter(|channel| cx.is_vulkan() && channel.op == Op::TypeInt) {
        let is_signed = extends_sign || (!extends_zero && cx.ty(image.sampled_type).signed);
        let signedness = if is_signed { "signed" } else { "unsigned" };
        let template = "{op} treats its texels as {}, but {def} has the format {}";
        require!(cx, inst, channel.signed == is_signed, FORMAT, template, signedness, image.id, image.format);
    }
    Ok(())
}
