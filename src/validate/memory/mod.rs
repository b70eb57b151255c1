//! Variables, pointers, memory access and the layout of data.

mod access;
mod chains;
mod cooperative;
mod explicit_layout;
mod extents;
mod heaps;
mod logical_pointers;
mod operands;
mod origins;
mod small_types;
mod variable_pointers;
mod variables;
mod vulkan_variables;

use super::prelude::*;

pub const RULES: &[&[&Rule]] = &[
    variables::RULES,
    vulkan_variables::RULES,
    access::RULES,
    operands::RULES,
    origins::RULES,
    chains::RULES,
    cooperative::RULES,
    heaps::RULES,
    small_types::RULES,
    logical_pointers::RULES,
    variable_pointers::RULES,
    explicit_layout::RULES,
];

#[inline]
pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::Variable | Op::UntypedVariableKHR => variables::check(cx, inst),
        Op::Load => access::load(cx, inst),
        Op::Store => access::store(cx, inst),
        Op::CopyMemory | Op::CopyMemorySized => access::copy(cx, inst),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => chains::array_length(cx, inst),
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => chains::comparison(cx, inst),
        Op::RawAccessChainNV => chains::raw(cx, inst),
        Op::BufferPointerEXT => heaps::buffer_pointer(cx, inst),
        op => match chains::Chain::of(inst) {
            Some(chain) => chain.check(cx, inst),
            None if op.0 > Op::PtrDiff.0 => cooperative::check(cx, inst),
            None => Ok(()),
        },
    }
}

pub fn check_module(cx: &Context) {
    variables::check_counts(cx);
    origins::check(cx);
    small_types::check(cx);
    if cx.is_vulkan() {
        explicit_layout::check(cx);
    }
    logical_pointers::check(cx);
}
