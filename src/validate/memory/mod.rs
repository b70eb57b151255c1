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

pub fn checker(op: Op) -> Checker {
    match op {
        Op::Variable | Op::UntypedVariableKHR => variables::check,
        Op::Load => access::load,
        Op::Store => access::store,
        Op::CopyMemory | Op::CopyMemorySized => access::copy,
        Op::ArrayLength | Op::UntypedArrayLengthKHR => chains::array_length,
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => chains::comparison,
        Op::RawAccessChainNV => chains::raw,
        Op::BufferPointerEXT => heaps::buffer_pointer,
        _ => |cx, inst| match chains::Chain::of(inst) {
            Some(chain) => chain.check(cx, inst),
            None if inst.op().0 > Op::PtrDiff.0 => cooperative::check(cx, inst),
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
