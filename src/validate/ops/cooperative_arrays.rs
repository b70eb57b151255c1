//! Qualcomm's conversions between cooperative matrices and arrays.

use super::cooperative_matrix::{MATRIX, MatrixParameters, Parameter};
use super::signature::*;
use crate::grammar::CooperativeMatrixUse as Use;
use crate::validate::prelude::*;

rules! {
    TYPES = "cooperative-array.type", "Arrays and matrices that convert to each other have elements that allow it.";
    LENGTH = "cooperative-array.length", "An array holds exactly the bits that it is converted to or from.";
}

/// The bits in a row of a MatrixA, or a column of a MatrixB.
const FACTOR_BITS: u32 = 256;

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const ARRAY: Want = NUMBER.any_array();
    let (result, source) = (cx.result_type(inst), cx.arg_type(inst, 0));
    match inst.op() {
        Op::BitCastArrayQCOM => {
            check_signature(cx, inst, TYPES, sig![ARRAY, ARRAY])?;
            [source, result].iter().try_for_each(|array| require_element(cx, inst, cx.element(array), 32))?;
            let bits = |array: &Type| u64::from(array.count) * u64::from(cx.element(array).width);
            let fits = bits(source) == bits(result) || source.count == 0 || result.count == 0;
            let template = "{op} must keep the number of bits, but casts {} to {}";
            require!(cx, inst, fits, LENGTH, template, bits(source), bits(result));
            Ok(())
        }
        Op::ExtractSubArrayQCOM => {
            check_signature(cx, inst, TYPES, sig![ARRAY, ARRAY, I32])?;
            let template = "{op} must keep the element type, but turns {value}, into {type}";
            require!(cx, inst, source.element == result.element, TYPES, template, inst.arg(0), result);
            require_element(cx, inst, cx.element(source), 32)
        }
        Op::CompositeConstructCoopMatQCOM => {
            check_signature(cx, inst, TYPES, sig![MATRIX, ARRAY])?;
            check_line(cx, inst, result, source)
        }
        Op::CompositeExtractCoopMatQCOM => {
            check_signature(cx, inst, TYPES, sig![ARRAY, MATRIX])?;
            check_line(cx, inst, source, result)
        }
        _ => Ok(()),
    }
}

fn require_element(cx: &Context, inst: Instruction, ty: &Type, integer_width: u32) -> Check {
    let fits = ty.is_int_of(integer_width) || (ty.is_float() && matches!(ty.width, 16 | 32));
    let template = "{op} needs {}-bit integers or 16- or 32-bit floats here, but has {type}";
    require!(cx, inst, fits, TYPES, template, integer_width, ty);
    Ok(())
}

/// The array is one row of the matrix, or one column of a MatrixB, either as it is or packed into words.
fn check_line(cx: &Context, inst: Instruction, matrix: &Type, array: &Type) -> Check {
    let (shape, component, element) = (MatrixParameters::of(cx, matrix), cx.ty(matrix.scalar), cx.element(array));
    let Some(usage) = shape.usage.0.map(|usage| Use(usage as u32)) else { return Ok(()) };
    let is_accumulator = usage == Use::MatrixAccumulatorKHR;
    require_element(cx, inst, component, if is_accumulator { 32 } else { 8 })?;
    let line = if usage == Use::MatrixBKHR { shape.rows } else { shape.columns };
    let template = "{op} needs the factor {def} to be {} bits deep";
    let is_deep = is_accumulator || line.allows(FACTOR_BITS / component.width.max(1));
    require!(cx, inst, is_deep, LENGTH, template, matrix, FACTOR_BITS);
    let template = "the array of {op} must hold {type} or 32-bit unsigned integers, but holds {type}";
    require!(cx, inst, element == component || U32.accepts(cx, element.id), TYPES, template, component, element);
    let length =
        Parameter(line.0.map(|line| line.saturating_mul(component.width.into()) / u64::from(element.width.max(1))));
    let template = "the array of {op} must have {} elements, but {def} has {}";
    let is_whole = array.count == 0 || length.allows(array.count);
    require!(cx, inst, is_whole, LENGTH, template, length.0.unwrap_or(0), array, array.count);
    Ok(())
}
