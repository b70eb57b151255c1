//! OpenCL.std.

use crate::grammar::{AddressingModel, OpenClOp as C, StorageClass as S};
use crate::validate::ops::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "opencl.type", "The result and operands of an OpenCL.std instruction have the types it takes.";
    ADDRESSING = "opencl.addressing", "OpenCL.std's loads, stores and prefetches need a physical addressing model.";
}

const LENGTHS: &[u32] = &[2, 3, 4, 8, 16];
const REALS: Want = FLOATS.counts(LENGTHS);
const WHOLES: Want = INTS.counts(LENGTHS);
const WRITABLE: &[S] = &[S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function];
const READABLE: &[S] = &[S::UniformConstant, S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function];

#[rustfmt::skip]
pub fn check(cx: &Context, inst: Instruction) -> Check {
    const EXPONENT: Want = INTS.bits(32).like(RESULT, COUNT);
    const AS_WIDE: Want = INTS.like(RESULT, COUNT_AND_WIDTH);
    const POINT: Want = FLOATS.counts(&[2, 3, 4]);
    const SHUFFLED: Want = NUMBER.any_vector().counts(&[2, 4, 8, 16]).like(RESULT, COMPONENT);
    const HALF: Want = FLOAT.bits(16);
    const WIDE: Want = FLOAT.bits(32).bits(64);
    let signature = match C(inst.ext_number()) {
        C::fract | C::modf | C::sincos => sig![REALS, SAME, SAME.behind_pointer(WRITABLE)],
        C::frexp | C::lgamma_r => sig![REALS, SAME, EXPONENT.behind_pointer(WRITABLE)],
        C::remquo => sig![REALS, SAME, SAME, EXPONENT.behind_pointer(WRITABLE)],
        C::ilogb => sig![WHOLES.bits(32), FLOATS.like(RESULT, COUNT)],
        C::ldexp | C::pown | C::rootn => sig![REALS, SAME, EXPONENT],
        C::nan => sig![REALS, AS_WIDE],
        C::cross => sig![FLOAT.any_vector().counts(&[3, 4]), SAME, SAME],
        C::distance | C::fast_distance | C::length | C::fast_length => {
            sig![FLOAT, POINT.like(RESULT, COMPONENT), ANY.like(0, TYPE)]
        }
        C::normalize | C::fast_normalize => sig![POINT, SAME],
        C::s_abs | C::u_abs | C::s_abs_diff | C::u_abs_diff | C::s_add_sat | C::u_add_sat | C::s_hadd | C::u_hadd
        | C::s_rhadd | C::u_rhadd | C::s_clamp | C::u_clamp | C::clz | C::ctz | C::s_mad_hi | C::u_mad_hi
        | C::s_mad_sat | C::u_mad_sat | C::s_max | C::u_max | C::s_min | C::u_min | C::s_mul_hi | C::u_mul_hi
        | C::rotate | C::s_sub_sat | C::u_sub_sat | C::popcount => sig![WHOLES, SAME, SAME, SAME],
        C::s_mad24 | C::u_mad24 | C::s_mul24 | C::u_mul24 => sig![WHOLES.bits(32), SAME, SAME, SAME],
        C::u_upsample | C::s_upsample => return check_upsample(cx, inst),
        C::bitselect => sig![NUMBERS.counts(LENGTHS), SAME, SAME, SAME],
        C::select => sig![NUMBERS.counts(LENGTHS), SAME, SAME, AS_WIDE],
        C::shuffle => sig![SHUFFLED, SHUFFLED, AS_WIDE],
        C::shuffle2 => sig![SHUFFLED, SHUFFLED, ANY.like(0, TYPE), AS_WIDE],
        C::vloadn => {
            const SOURCE: Want = NUMBER.like(RESULT, COMPONENT).behind_pointer(READABLE);
            return check_transfer(cx, inst, 2, sig![NUMBER.any_vector().counts(LENGTHS), ANY, SOURCE]);
        }
        C::vload_half => return check_transfer(cx, inst, 2, sig![FLOAT, ANY, HALF.behind_pointer(READABLE)]),
        C::vload_halfn | C::vloada_halfn => {
            return check_transfer(cx, inst, 2, sig![REALS.any_vector(), ANY, HALF.behind_pointer(READABLE)]);
        }
        C::vstoren => {
            const TARGET: Want = NUMBER.like(0, COMPONENT).behind_pointer(WRITABLE);
            return check_transfer(cx, inst, 3, sig![VOID, NUMBER.any_vector().counts(LENGTHS), ANY, TARGET]);
        }
        C::vstore_half | C::vstore_half_r => {
            return check_transfer(cx, inst, 3, sig![VOID, WIDE, ANY, HALF.behind_pointer(WRITABLE)]);
        }
        C::vstore_halfn | C::vstore_halfn_r | C::vstorea_halfn | C::vstorea_halfn_r => {
            const DATA: Want = WIDE.any_vector().counts(LENGTHS);
            return check_transfer(cx, inst, 3, sig![VOID, DATA, ANY, HALF.behind_pointer(WRITABLE)]);
        }
        C::prefetch => {
            const SOURCE: Want = NUMBERS.counts(LENGTHS).behind_pointer(&[S::CrossWorkgroup]);
            return check_transfer(cx, inst, 3, sig![VOID, SOURCE]);
        }
        C::printf => return check_printf(cx, inst),
        // The rest of the set is mathematics on floats of one type.
        _ => sig![REALS, SAME, SAME, SAME],
    };
    check_signature(cx, inst, TYPES, signature)
}

fn check_upsample(cx: &Context, inst: Instruction) -> Check {
    check_signature(
        cx,
        inst,
        TYPES,
        sig![WHOLES.bits(16).bits(32).bits(64), INTS.like(RESULT, COUNT), ANY.like(0, TYPE)],
    )?;
    let template = "the operands of {op} must be half as wide as the result, {type}, but the first is {value}";
    let is_half = cx.arg_type(inst, 2).width == cx.result_type(inst).width / 2;
    require!(cx, inst, is_half, TYPES, template, inst.type_id(), inst.arg(2));
    Ok(())
}

/// A load, store or prefetch, whose operand at `size` is as wide as an address.
fn check_transfer(cx: &Context, inst: Instruction, size: usize, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    let width = match cx.addressing_model {
        AddressingModel::Physical32 => 32,
        AddressingModel::Physical64 => 64,
        model => {
            let template = "{op} needs a physical addressing model, but the module's is {}";
            return fail!(cx, inst, ADDRESSING, template, model);
        }
    };
    check_operand(cx, inst, TYPES, size, &INT.bits(width))?;
    let result = cx.result_type(inst);
    let template = "{op} loads {} components, but its result type is {type}";
    require!(cx, inst, !result.is_vector() || inst.arg(4) == result.count, TYPES, template, inst.arg(4), result);
    Ok(())
}

fn check_printf(cx: &Context, inst: Instruction) -> Check {
    let is_relaxed = cx.has_extension("SPV_EXT_relaxed_printf_string_address_space");
    check_result(cx, inst, TYPES, &I32)?;
    check_operand(cx, inst, TYPES, 2, &ANY.behind_pointer(if is_relaxed { READABLE } else { &[S::UniformConstant] }))?;
    let text = cx.element(cx.arg_type(inst, 2));
    let is_text = text.is_none() || text.is_int_of(8) || INT.bits(8).any_array().accepts(cx, text.id);
    require!(cx, inst, is_text, TYPES, "the format of {op} must point to 8-bit integers, but is {value}", inst.arg(2));
    Ok(())
}
