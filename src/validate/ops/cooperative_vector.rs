//! Products and accumulations of cooperative vectors.

use super::signature::*;
use crate::grammar::{ComponentType, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    TYPES = "cooperative-vector.type",
        "The result and operands of a cooperative vector instruction have the types it takes.";
    SIZES = "cooperative-vector.size", "A cooperative vector product takes K components and gives M.";
}

const VECTOR: Want = opaque(Op::TypeVectorIdEXT);
const MEMORY: Want = ANY.behind_pointer(&[S::Workgroup, S::StorageBuffer, S::PhysicalStorageBuffer]);
const OFFSET: Want = INT.bits(32).bits(64);
const SETTING: Want = I32.constant();

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let (signature, buffers): (_, &[usize]) = match inst.op() {
        Op::CooperativeVectorMatrixMulNV => {
            (sig![VECTOR, ANY, SETTING, MEMORY, ANY, SETTING, SETTING, SETTING, SETTING, BOOL.constant(), I32], &[2])
        }
        Op::CooperativeVectorMatrixMulAddNV => (
            sig![
                VECTOR,
                ANY,
                SETTING,
                MEMORY,
                ANY,
                SETTING,
                MEMORY,
                ANY,
                SETTING,
                SETTING,
                SETTING,
                SETTING,
                BOOL.constant(),
                I32
            ],
            &[2, 5],
        ),
        Op::CooperativeVectorOuterProductAccumulateNV => {
            (sig![MEMORY, OFFSET, VECTOR, VECTOR.like(2, COMPONENT), I32, I32, I32], &[0])
        }
        Op::CooperativeVectorReduceSumAccumulateNV => (sig![MEMORY, OFFSET, VECTOR], &[0]),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)?;
    for &index in buffers {
        let data = cx.element(cx.arg_type(inst, index));
        let is_numbers = data.is_none() || (data.is_array() && NUMBERS.or_encoded().accepts(cx, data.element));
        let template = "the {operand} of {op} must point to an array of numbers, but is {value}";
        require!(cx, inst, is_numbers, TYPES, template, index, inst.arg(index));
    }
    if inst.type_id() == 0 { Ok(()) } else { check_product(cx, inst, 2 + 3 * buffers.len()) }
}

/// `sizes` is where the operands M and K are.
fn check_product(cx: &Context, inst: Instruction, sizes: usize) -> Check {
    let (result, input) = (cx.result_type(inst), cx.arg_type(inst, 0));
    let is_wide = result.width == 32 || (result.width == 16 && result.scalar_op == Op::TypeFloat);
    let template = "the result of {op} must hold 32-bit numbers or 16-bit floats, but its type is {type}";
    require!(cx, inst, is_wide, TYPES, template, result);
    let is_unpacked = cx.constant(inst.arg(1)).is_some_and(|interpretation| {
        !matches!(
            ComponentType(interpretation as u32),
            ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV
        )
    });
    for (index, vector, applies) in [(sizes, result, true), (sizes + 1, input, is_unpacked)] {
        if let Some(size) = cx.constant(inst.arg(index)).filter(|_| applies && vector.count != 0) {
            let template = "the {operand} of {op} is {}, but {def} has {} components";
            require!(cx, inst, size == u64::from(vector.count), SIZES, template, index, size, vector, vector.count);
        }
    }
    Ok(())
}
