//! Shifts, masks and bit fields.

use super::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "bitwise.type", "The result and operands of a bit instruction have the types it takes.";
    VULKAN_WIDTH = "bitwise.base-width" ["VUID-RuntimeSpirv-None-10824"],
        "In Vulkan, bit fields, counts and reversals take 32-bit integers, unless `--allow-vulkan-32-bit-bitwise`.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const ALIKE: Want = INTS.like(RESULT, COUNT_AND_WIDTH);
    const AS_MANY: Want = INTS.like(RESULT, COUNT);
    let signature = match inst.operation() {
        Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical => {
            return check_signature(cx, inst, TYPES, sig![INTS, ALIKE, AS_MANY]);
        }
        Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd | Op::Not => {
            return check_signature(cx, inst, TYPES, sig![INTS, ALIKE, ALIKE]);
        }
        Op::BitFieldInsert => sig![INTS, SAME, SAME, INT, INT],
        Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse => sig![INTS, SAME, INT, INT],
        Op::BitCount => sig![INTS, AS_MANY],
        _ => return Ok(()),
    };
    let base = cx.arg_type(inst, 0);
    if cx.is_vulkan() && !cx.options.allow_vulkan_32_bit_bitwise && base.scalar_op == Op::TypeInt {
        let template = "the Base of {op} must be 32 bits wide in Vulkan, but is {value}; \
            with the maintenance9 feature, pass --allow-vulkan-32-bit-bitwise";
        require!(cx, inst, base.width == 32, VULKAN_WIDTH, template, inst.arg(0));
    }
    check_signature(cx, inst, TYPES, signature)
}
