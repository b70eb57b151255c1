//! GLSL.std.450.

use crate::grammar::GlslOp as G;
use crate::validate::ops::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "glsl.type", "The result and operands of a GLSL.std.450 instruction have the types it takes.";
    RESERVED = "glsl.reserved", "IMix is reserved.";
    INTERPOLATION = "glsl.interpolation",
        "Interpolation is for fragment shaders with the capability InterpolationFunction.";
}

const EXPONENT: Want = INTS.like(RESULT, COUNT);

#[rustfmt::skip]
pub fn check(cx: &Context, inst: Instruction) -> Check {
    const INTEGER: Want = INTS.like(RESULT, COUNT_AND_WIDTH);
    const POINT: Want = FLOATS.like(RESULT, COMPONENT);
    let signature = match G(inst.ext_number()) {
        G::Round | G::RoundEven | G::Trunc | G::FAbs | G::FSign | G::Floor | G::Ceil | G::Fract | G::Sqrt
        | G::InverseSqrt | G::FMin | G::FMax | G::FClamp | G::FMix | G::Step | G::SmoothStep | G::Fma | G::Normalize
        | G::FaceForward | G::Reflect | G::NMin | G::NMax | G::NClamp => sig![FLOATS, SAME, SAME, SAME],
        G::Radians | G::Degrees | G::Sin | G::Cos | G::Tan | G::Asin | G::Acos | G::Atan | G::Sinh | G::Cosh | G::Tanh
        | G::Asinh | G::Acosh | G::Atanh | G::Atan2 | G::Pow | G::Exp | G::Log | G::Exp2 | G::Log2 => {
            sig![FLOATS.bits(16).bits(32), SAME, SAME]
        }
        G::SAbs | G::SSign | G::UMin | G::SMin | G::UMax | G::SMax | G::UClamp | G::SClamp | G::FindILsb => {
            sig![INTS, INTEGER, INTEGER, INTEGER]
        }
        G::FindSMsb | G::FindUMsb => sig![INTS.bits(32), INTEGER],
        G::Determinant => return check_square(cx, inst, sig![FLOAT, FLOAT.matrix().like(RESULT, COMPONENT)]),
        G::MatrixInverse => return check_square(cx, inst, sig![FLOAT.matrix(), SAME]),
        G::Modf => sig![FLOATS, SAME, SAME.behind_pointer(&[])],
        G::Frexp if has_short_exponents(cx) => sig![FLOATS, SAME, EXPONENT.bits(16).bits(32).behind_pointer(&[])],
        G::Frexp => sig![FLOATS, SAME, EXPONENT.bits(32).behind_pointer(&[])],
        G::ModfStruct | G::FrexpStruct => return check_parts(cx, inst),
        G::Ldexp => sig![FLOATS, SAME, EXPONENT],
        G::PackSnorm4x8 | G::PackUnorm4x8 => sig![I32, F32.vector(4)],
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => sig![I32, F32.vector(2)],
        G::PackDouble2x32 => sig![FLOAT.bits(64), I32.vector(2)],
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => sig![F32.vector(4), I32],
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => sig![F32.vector(2), I32],
        G::UnpackDouble2x32 => sig![I32.vector(2), FLOAT.bits(64)],
        G::Length | G::Distance => sig![FLOAT, POINT, POINT.like(0, COMPONENT_AND_COUNT)],
        G::Cross => sig![FLOAT.vector(3), SAME, SAME],
        G::Refract => sig![FLOATS, SAME, SAME, FLOAT],
        G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
            return check_interpolation(cx, inst);
        }
        _ => return fail!(cx, inst, RESERVED, "{op} is reserved, and cannot be used"),
    };
    check_signature(cx, inst, TYPES, signature)
}

fn has_short_exponents(cx: &Context) -> bool {
    cx.has_extension("SPV_AMD_gpu_shader_int16")
}

fn check_square(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    let matrix = cx.arg_type(inst, 2);
    let template = "{op} needs a square matrix, but has {value}";
    require!(cx, inst, matrix.count == cx.element(matrix).count, TYPES, template, inst.arg(2));
    Ok(())
}

/// The instructions that split a float, and give both parts in a struct.
fn check_parts(cx: &Context, inst: Instruction) -> Check {
    check_operand(cx, inst, TYPES, 2, &FLOATS)?;
    let (result, input) = (cx.result_type(inst), cx.arg_type(inst, 2));
    let second = cx.ty(result.arg(1));
    let (fits, needed) = if G(inst.ext_number()) == G::ModfStruct {
        (second == input, "that type again")
    } else {
        let exponent = if has_short_exponents(cx) { INTS.bits(16) } else { INTS }.bits(32);
        (exponent.accepts(cx, second.id) && second.count == input.count, "as many 32-bit integers")
    };
    let is_pair = result.is_struct() && result.count == 2 && result.arg(0) == input.id;
    let template = "the result of {op} must be a struct of {type} and {}, but its type is {type}";
    require!(cx, inst, is_pair && fits, TYPES, template, input, needed, result);
    Ok(())
}

fn check_interpolation(cx: &Context, inst: Instruction) -> Check {
    const INPUT: Want = SAME.behind_pointer(&[StorageClass::Input]);
    let template = "{op} needs the capability InterpolationFunction";
    require!(cx, inst, cx.has(Capability::InterpolationFunction), INTERPOLATION, template);
    cx.require_stages(inst, Stages::FRAGMENT, INTERPOLATION, "")?;
    let floats = if cx.has_extension("SPV_AMD_gpu_shader_half_float") { FLOATS.bits(16) } else { FLOATS }.bits(32);
    check_result(cx, inst, TYPES, &floats)?;
    // HLSL compilers pass the loaded value, and leave it to legalization to pass the pointer.
    match cx.def_if(inst.arg(2), Op::Load).filter(|_| cx.options.before_hlsl_legalization) {
        Some(load) => {
            check_operand(cx, inst, TYPES, 2, &SAME)?;
            check_operand(cx, load, TYPES, 0, &INPUT)?;
        }
        None => check_operand(cx, inst, TYPES, 2, &INPUT)?,
    }
    match G(inst.ext_number()) {
        G::InterpolateAtSample => check_operand(cx, inst, TYPES, 3, &I32),
        G::InterpolateAtOffset => check_operand(cx, inst, TYPES, 3, &floats.vector(2)),
        _ => Ok(()),
    }
}
