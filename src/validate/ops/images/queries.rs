//! Asking an image for its size, levels, samples and format.

use super::{IMAGE, Image, SAMPLED_IMAGE, TYPES, check_coordinate};
use crate::grammar::Dim;
use crate::validate::ops::derivatives::require_neighbours;
use crate::validate::ops::signature::*;
use crate::validate::prelude::*;

rules! {
    LEVELS = "image.query-levels" ["OpImageQuerySizeLod-04659"],
        "In Vulkan, only an image with Sampled 1 has levels to query.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let signature = match inst.op() {
        Op::ImageQuerySizeLod | Op::ImageQuerySize => sig![INTS, IMAGE, I32],
        Op::ImageQueryFormat | Op::ImageQueryOrder | Op::ImageQueryLevels | Op::ImageQuerySamples => sig![INT, IMAGE],
        Op::ImageQueryLod => sig![FLOAT.vector(2), SAMPLED_IMAGE],
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)?;
    let image = Image::new(cx, cx.arg_type(inst, 0));
    match inst.op() {
        Op::ImageQuerySizeLod => {
            image.require_single_sample(cx, inst)?;
            check_levels(cx, inst, &image)?;
            check_size(cx, inst, &image)
        }
        Op::ImageQuerySize => {
            let has_one_size = match image.dim {
                Dim::Buffer | Dim::Rect => true,
                _ => image.has_levels() && (image.multisampled != 0 || image.sampled != 1),
            };
            image.require(cx, inst, has_one_size, "is a Buffer, a Rect, multisampled or for storage")?;
            check_size(cx, inst, &image)
        }
        Op::ImageQueryLod => {
            require_neighbours(cx, inst)?;
            check_levels(cx, inst, &image)?;
            check_coordinate(cx, inst, &FLOATS.bits(32), image.plane_size())
        }
        Op::ImageQueryLevels => check_levels(cx, inst, &image),
        Op::ImageQuerySamples => {
            image.require(cx, inst, image.dim == Dim::_2D && image.multisampled != 0, "is 2D and multisampled")
        }
        _ => image.require(cx, inst, image.dim != Dim::TileImageDataEXT, "is not TileImageDataEXT"),
    }
}

fn check_levels(cx: &Context, inst: Instruction, image: &Image) -> Check {
    image.require_levels(cx, inst)?;
    let template = "in Vulkan, {op} needs an image with Sampled 1, but {def} has Sampled {}";
    require!(cx, inst, image.sampled == 1 || !cx.is_vulkan(), LEVELS, template, image.id, image.sampled);
    Ok(())
}

fn check_size(cx: &Context, inst: Instruction, image: &Image) -> Check {
    let count = image.layer_size() + if image.dim == Dim::Cube { 2 } else { image.plane_size() };
    let template = "the size of {def} has {} components, but the result type of {op} is {type}";
    require!(cx, inst, cx.result_type(inst).count == count, TYPES, template, image.id, count, inst.type_id());
    Ok(())
}
