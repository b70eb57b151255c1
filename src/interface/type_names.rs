//! Types as GLSL spells them.

use crate::grammar::{Dim, Op};
use crate::ir::{Id, Module};

/// The name of a type that is no array and no pointer.
pub fn type_name(m: &Module, ty: Id) -> String {
    let (element, count) = (m.arg(ty, 0), m.lit(ty, 1));
    match m.op(ty) {
        Op::TypeVector => format!("{}vec{count}", prefix(m, element)),
        Op::TypeMatrix => {
            let rows = m.lit(element, 1);
            let suffix = if rows == count { String::new() } else { format!("x{rows}") };
            format!("{}mat{count}{suffix}", prefix(m, m.arg(element, 0)))
        }
        Op::TypeImage => image_name(m, ty, if m.lit(ty, 5) == 2 { "image" } else { "texture" }),
        Op::TypeSampledImage => image_name(m, element, "sampler"),
        Op::TypeStruct => m.name(ty).filter(|name| !name.is_empty()).unwrap_or("struct".into()),
        Op::TypeBool => "bool".into(),
        Op::TypeVoid => "void".into(),
        Op::TypeSampler => "sampler".into(),
        Op::TypeAccelerationStructureKHR => "accelerationStructureEXT".into(),
        Op::TypeInt | Op::TypeFloat => match (number_kind(m, ty), m.lit(ty, 0)) {
            (kind, 32) => kind.into(),
            ("float", 64) => "double".into(),
            (kind, width) => format!("{kind}{width}_t"),
        },
        op => op.to_string(),
    }
}

fn number_kind(m: &Module, ty: Id) -> &'static str {
    match (m.op(ty), m.lit(ty, 1)) {
        (Op::TypeInt, 0) => "uint",
        (Op::TypeInt, _) => "int",
        // An encoding follows the width.
        _ if m.operand_count(ty) > 1 && m.lit(ty, 0) == 16 => "bfloat",
        _ => "float",
    }
}

/// What goes before `vec`, `mat` or `image` for this scalar.
fn prefix(m: &Module, scalar: Id) -> String {
    match (m.op(scalar), number_kind(m, scalar), m.lit(scalar, 0)) {
        (Op::TypeBool, ..) => "b".into(),
        (Op::TypeVoid, ..) | (_, "float", 32) => String::new(),
        (_, "float", 64) => "d".into(),
        (_, "bfloat", _) => "bf16".into(),
        (_, kind, 32) => kind[..1].into(),
        (_, kind, width) => format!("{}{width}", &kind[..1]),
    }
}

fn image_name(m: &Module, image: Id, noun: &str) -> String {
    let (prefix, dim) = (prefix(m, m.arg(image, 0)), Dim(m.lit(image, 1)));
    let is_combined = noun == "sampler";
    let suffix = |operand, text| if m.lit(image, operand) == 1 { text } else { "" };
    let (shadow, array, samples) =
        (if is_combined { suffix(2, "Shadow") } else { "" }, suffix(3, "Array"), suffix(4, "MS"));
    match dim {
        Dim::SubpassData => format!("{prefix}subpassInput{samples}"),
        Dim::Rect => format!("{prefix}{noun}2DRect{shadow}"),
        _ => format!("{prefix}{noun}{dim}{samples}{array}{shadow}"),
    }
}
