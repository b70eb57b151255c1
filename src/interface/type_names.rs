//! The names of the IR's types, as GLSL spells them.

use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::text::GlslScalar;

/// The name of a type that is no array and no pointer.
pub fn type_name(m: &Module, ty: Id) -> String {
    let (element, count) = (m.inner_type(ty), m.element_count(ty));
    match m.op(ty) {
        Op::TypeVector => scalar(m, element).vector_name(count),
        Op::TypeMatrix => scalar(m, m.inner_type(element)).matrix_name(count, m.element_count(element)),
        Op::TypeImage => image_name(m, ty, if m.image_sampled(ty) == 2 { "image" } else { "texture" }),
        Op::TypeSampledImage => image_name(m, element, "sampler"),
        Op::TypeStruct => m.name(ty).filter(|name| !name.is_empty()).unwrap_or("struct".into()),
        Op::TypeSampler => "sampler".into(),
        Op::TypeAccelerationStructureKHR => "accelerationStructureEXT".into(),
        Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat => scalar(m, ty).name(),
        op => op.to_string(),
    }
}

fn scalar(m: &Module, ty: Id) -> GlslScalar {
    GlslScalar::declared_by(m.op(ty), &m.lits(ty).collect::<Vec<_>>())
}

fn image_name(m: &Module, image: Id, noun: &str) -> String {
    let [dim, depth, arrayed, multisampled] = [1, 2, 3, 4].map(|index| m.lit(image, index));
    // GLSL has no shadow texture.
    let depth = if noun == "sampler" { depth } else { 0 };
    scalar(m, m.inner_type(image)).image_name(noun, [dim, depth, arrayed, multisampled])
}
