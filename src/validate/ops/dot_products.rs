//! Integer and mixed-precision dot products.

use super::signature::*;
use crate::grammar::FPEncoding;
use crate::validate::prelude::*;

rules! {
    TYPES = "dot-product.type", "The result and operands of a dot product have the types it takes.";
    CAPABILITY = "dot-product.capability", "A dot product has the capability for its inputs' type.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const HALVES: Want = FLOAT.or_encoded().bits(16).any_vector();
    const BYTES: Want = FLOAT.or_encoded().bits(8).any_vector();
    let is_bfloat = cx.arg_type(inst, 0).encoding == Some(FPEncoding::BFloat16KHR);
    let (signature, capability) = match inst.op() {
        Op::SDot | Op::SDotAccSat => return check_integer(cx, inst, [false, false]),
        Op::SUDot | Op::SUDotAccSat => return check_integer(cx, inst, [false, true]),
        Op::UDot | Op::UDotAccSat => return check_integer(cx, inst, [true, true]),
        Op::FDot2MixAcc32VALVE => {
            (sig![F32, HALVES, HALVES.like(0, COMPONENT), SAME], Capability::DotProductFloat16AccFloat32VALVE)
        }
        Op::FDot2MixAcc16VALVE => (
            sig![ANY_SCALAR, HALVES.like(RESULT, COMPONENT), HALVES.like(0, COMPONENT), SAME],
            Capability::DotProductFloat16AccFloat16VALVE,
        ),
        Op::FDot4MixAcc32VALVE => (sig![F32, BYTES, BYTES, SAME], Capability::DotProductFloat8AccFloat32VALVE),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)?;
    let count = if inst.op() == Op::FDot4MixAcc32VALVE { 4u32 } else { 2 };
    let fits = (0..2).any(|index| cx.arg_type(inst, index).count == count);
    require!(cx, inst, fits, TYPES, "{op} takes vectors of {} components, but has {value}", count, inst.arg(0));
    require_capability(cx, inst, if is_bfloat { Capability::DotProductBFloat16AccVALVE } else { capability })
}

fn require_capability(cx: &Context, inst: Instruction, needed: Capability) -> Check {
    require!(cx, inst, cx.has(needed), CAPABILITY, "{op} on {value}, needs the capability {}", inst.arg(0), needed);
    Ok(())
}

fn check_integer(cx: &Context, inst: Instruction, is_unsigned: [bool; 2]) -> Check {
    let accumulates = matches!(inst.op(), Op::SDotAccSat | Op::SUDotAccSat | Op::UDotAccSat);
    check_result(cx, inst, TYPES, if is_unsigned[0] { &UINT } else { &INT })?;
    if accumulates {
        check_operand(cx, inst, TYPES, 2, &SAME)?;
    }
    let input = cx.arg_type(inst, 0);
    if !input.is_vector() {
        check_signature(cx, inst, TYPES, sig![ANY, I32, I32])?;
        let has_format = inst.args().len() > 2 + usize::from(accumulates);
        require!(cx, inst, has_format, TYPES, "{op} on scalars needs a Packed Vector Format");
        return require_capability(cx, inst, Capability::DotProductInput4x8BitPacked);
    }
    for (index, is_unsigned) in is_unsigned.into_iter().enumerate() {
        let want = if is_unsigned { UINT } else { INT };
        check_operand(cx, inst, TYPES, index, &want.any_vector().like(0, COUNT_AND_WIDTH))?;
    }
    let template = "the result of {op} must be at least as wide as the {}-bit components, but its type is {type}";
    require!(cx, inst, cx.result_type(inst).width >= input.width, TYPES, template, input.width, inst.type_id());
    if (input.count, input.width) == (4, 8) && cx.has(Capability::DotProductInput4x8Bit) {
        return Ok(());
    }
    require_capability(cx, inst, Capability::DotProductInputAll)
}
