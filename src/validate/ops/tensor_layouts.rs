//! NVIDIA's tensor layouts and views.

use super::signature::*;
use crate::grammar::OperandKind;
use crate::validate::prelude::*;

rules! {
    DECLARATION = "tensor-layout.declaration",
        "A tensor layout or view has 1 to 5 dimensions, and a clamp mode or a permutation.";
    TYPES = "tensor-layout.type", "An instruction on a tensor layout or view has 32-bit integers for each dimension.";
}

const MOST_DIMENSIONS: u64 = 5;

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const LAYOUT: Signature = sig![opaque(Op::TypeTensorLayoutNV), SAME];
    const VIEW: Signature = sig![opaque(Op::TypeTensorViewNV), SAME];
    let dimensions = || cx.constant(cx.result_type(inst).arg(0));
    let (signature, values) = match inst.op() {
        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => return check_declaration(cx, inst),
        Op::CreateTensorLayoutNV | Op::TensorLayoutSetClampValueNV => (LAYOUT, None),
        Op::TensorLayoutSetDimensionNV | Op::TensorLayoutSetStrideNV | Op::TensorLayoutSetBlockSizeNV => {
            (LAYOUT, dimensions())
        }
        Op::TensorLayoutSliceNV => (LAYOUT, dimensions().map(|dimensions| dimensions.saturating_mul(2))),
        Op::CreateTensorViewNV | Op::TensorViewSetClipNV => (VIEW, None),
        Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV => (VIEW, dimensions()),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)?;
    if let Some(needed) = values {
        let given = inst.args().len() as u64 - 1;
        let template = "{op} needs {} values for {def}, but has {}";
        require!(cx, inst, given == needed, TYPES, template, needed, inst.type_id(), given);
    }
    (1..inst.args().len()).try_for_each(|index| check_operand(cx, inst, TYPES, index, &I32))
}

fn check_declaration(cx: &Context, inst: Instruction) -> Check {
    let is_view = inst.op() == Op::TypeTensorViewNV;
    check_signature(cx, inst, DECLARATION, if is_view { sig![I32, BOOL] } else { sig![I32, I32] })?;
    let dimensions = cx.constant(inst.arg(0));
    if let Some(count) = dimensions.filter(|count| !(1..=MOST_DIMENSIONS).contains(count)) {
        fail!(cx, inst, DECLARATION, "the Dim of {op} must be from 1 to {}, but is {}", MOST_DIMENSIONS, count)?;
    }
    if !is_view {
        let mode = cx.constant(inst.arg(1)).unwrap_or(0);
        let is_known = OperandKind::TensorClampMode.enumerant(mode as u32).is_some();
        require!(cx, inst, is_known, DECLARATION, "the ClampMode of {op} is {}, which names no mode", mode);
        return Ok(());
    }
    let length = inst.args().len() as u64 - 2;
    let template = "{op} has {} dimensions, but a permutation of {}";
    let is_complete = dimensions.is_none_or(|count| count == length);
    require!(cx, inst, is_complete, DECLARATION, template, dimensions.unwrap_or(0), length);
    let mut seen = 0u32;
    for index in 2..inst.args().len() {
        check_operand(cx, inst, DECLARATION, index, &I32)?;
        if let Some(axis) = cx.constant(inst.arg(index)) {
            if axis >= length.min(MOST_DIMENSIONS) || seen >> axis & 1 != 0 {
                return fail!(cx, inst, DECLARATION, "the permutation of {op} has {} twice, or out of range", axis);
            }
            seen |= 1 << axis;
        }
    }
    Ok(())
}
