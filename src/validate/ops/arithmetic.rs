//! Arithmetic on scalars, vectors and matrices.

use super::signature::*;
use crate::grammar::FPEncoding;
use crate::validate::prelude::*;

rules! {
    TYPES = "arithmetic.type", "The result and operands of an arithmetic instruction have the types it takes.";
    SIZES = "arithmetic.matrix-size", "The rows and columns of a product agree with those of its factors.";
    BFLOAT_DOT = "arithmetic.bfloat16-dot", "A dot product of BFloat16 vectors needs BFloat16DotProductKHR.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const ALIKE: Want = ANY.like(RESULT, SHAPE);
    const INTEGER: Want = INTS.or_cooperative().like(RESULT, COUNT_AND_WIDTH);
    const VECTOR: Want = FLOAT.any_vector().like(RESULT, COMPONENT);
    const MATRIX: Want = FLOAT.matrix().like(RESULT, COMPONENT);
    const FACTOR: Want = ANY_SCALAR.like(RESULT, COMPONENT);
    let signature = match inst.operation() {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FDiv | Op::FmaKHR => sig![FLOATS.or_cooperative(), ALIKE, ALIKE, ALIKE],
        Op::FMul => sig![FLOATS.or_cooperative_khr(), ALIKE, ALIKE],
        Op::FRem | Op::FMod => sig![FLOATS, SAME, SAME],
        Op::SNegate | Op::IAdd | Op::ISub | Op::SDiv => sig![INTS.or_cooperative(), INTEGER, INTEGER],
        Op::IMul => sig![INTS.or_cooperative_khr(), INTEGER, INTEGER],
        Op::SRem | Op::SMod => sig![INTS, INTEGER, INTEGER],
        Op::UDiv => sig![UINTS.or_cooperative(), ALIKE, ALIKE],
        Op::UMod => sig![UINTS, SAME, SAME],
        Op::VectorTimesScalar => sig![VECTOR, SAME, FACTOR],
        Op::MatrixTimesScalar => sig![NUMBER.matrix().or_cooperative(), SAME, FACTOR],
        Op::VectorTimesMatrix => return check_product(cx, inst, sig![VECTOR, VECTOR, MATRIX]),
        Op::MatrixTimesVector => return check_product(cx, inst, sig![VECTOR, MATRIX, VECTOR]),
        Op::MatrixTimesMatrix => return check_product(cx, inst, sig![MATRIX, MATRIX, MATRIX]),
        Op::OuterProduct => return check_product(cx, inst, sig![MATRIX, VECTOR, VECTOR]),
        Op::Dot => return check_dot(cx, inst),
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended => return check_pair(cx, inst, &UINTS),
        Op::SMulExtended => return check_pair(cx, inst, &INTS),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)
}

fn check_product(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    // Rows and columns, with a vector as a column or as a row.
    let size = |ty: &Type, is_row| match ty.op {
        Op::TypeMatrix => (cx.element(ty).count, ty.count),
        _ if is_row => (1, ty.count),
        _ => (ty.count, 1),
    };
    let is_row = inst.op() == Op::VectorTimesMatrix;
    let left = size(cx.arg_type(inst, 0), is_row);
    let right = size(cx.arg_type(inst, 1), inst.op() == Op::OuterProduct);
    let template = "{op} multiplies {} columns by {} rows: its factors are {value}, and {value}";
    require!(cx, inst, left.1 == right.0, SIZES, template, left.1, right.0, inst.arg(0), inst.arg(1));
    let fits = size(cx.result_type(inst), is_row) == (left.0, right.1);
    let template = "{op} gives {} rows and {} columns, but its result type is {type}";
    require!(cx, inst, fits, SIZES, template, left.0, right.1, inst.type_id());
    Ok(())
}

fn check_dot(cx: &Context, inst: Instruction) -> Check {
    const VECTOR: Want = ANY_SCALAR.any_vector().like(RESULT, COMPONENT);
    if cx.result_type(inst).encoding == Some(FPEncoding::BFloat16KHR) {
        let template = "{op} on BFloat16 needs the capability BFloat16DotProductKHR";
        require!(cx, inst, cx.has(Capability::BFloat16DotProductKHR), BFLOAT_DOT, template);
        return check_signature(cx, inst, TYPES, sig![ANY_SCALAR, VECTOR, VECTOR.like(0, COMPONENT_AND_COUNT)]);
    }
    check_signature(cx, inst, TYPES, sig![FLOAT, VECTOR, VECTOR.like(0, COMPONENT_AND_COUNT)])
}

/// The instructions whose result holds a low and a high half.
fn check_pair(cx: &Context, inst: Instruction, half: &Want) -> Check {
    let result = cx.result_type(inst);
    let member = result.arg(0);
    let is_pair = result.is_struct() && result.args == [member, member] && half.accepts(cx, member);
    let template = "the result of {op} must be a struct of two members of one type, {}, but its type is {type}";
    require!(cx, inst, is_pair, TYPES, template, &half.describe(), result);
    for index in 0..2 {
        let template = "the {operand} of {op} must have the type of the result's members, {type}, but is {value}";
        require!(cx, inst, cx.arg_type(inst, index).id == member, TYPES, template, index, member, inst.arg(index));
    }
    Ok(())
}
