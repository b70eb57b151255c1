//! The rules of each family of operations.

mod arithmetic;
mod atomics;
mod barriers;
mod bitwise;
mod builtins;
mod composites;
mod conversions;
mod cooperative_arrays;
mod cooperative_matrix;
mod cooperative_vector;
mod derivatives;
mod dot_products;
mod extended;
mod geometry;
mod graphs;
mod groups;
mod images;
mod logical;
mod miscellaneous;
mod non_uniform;
mod pipes;
mod ray_queries;
mod ray_reordering;
mod ray_tracing;
pub mod scopes;
mod semantics;
mod signature;
mod tensor_layouts;
mod tensors;
mod want;

use super::prelude::*;
use crate::grammar::Class;
use signature::Operation;

pub const RULES: &[&[&Rule]] = &[
    arithmetic::RULES,
    atomics::RULES,
    barriers::RULES,
    bitwise::RULES,
    builtins::RULES,
    builtins::mesh::RULES,
    composites::RULES,
    conversions::RULES,
    cooperative_arrays::RULES,
    cooperative_matrix::RULES,
    cooperative_vector::RULES,
    derivatives::RULES,
    dot_products::RULES,
    extended::RULES,
    extended::clspv::RULES,
    extended::debug_info::RULES,
    extended::debug_lines::RULES,
    extended::glsl::RULES,
    extended::opencl::RULES,
    geometry::RULES,
    graphs::RULES,
    groups::RULES,
    images::RULES,
    images::access::RULES,
    images::operands::RULES,
    images::processing::RULES,
    images::queries::RULES,
    images::types::RULES,
    logical::RULES,
    miscellaneous::RULES,
    non_uniform::RULES,
    pipes::RULES,
    ray_queries::RULES,
    ray_reordering::RULES,
    ray_tracing::RULES,
    scopes::RULES,
    semantics::RULES,
    tensor_layouts::RULES,
    tensors::RULES,
];

/// Each passes an instruction that is not its own.
const AREAS: [fn(&Context, Instruction) -> Check; 20] = [
    arithmetic::check,
    atomics::check,
    barriers::check,
    composites::check,
    conversions::check,
    cooperative_arrays::check,
    cooperative_matrix::check,
    cooperative_vector::check,
    dot_products::check,
    extended::check,
    geometry::check,
    graphs::check,
    images::check,
    miscellaneous::check,
    non_uniform::check,
    ray_queries::check,
    ray_reordering::check,
    ray_tracing::check,
    tensor_layouts::check,
    tensors::check,
];

/// Opcodes from here on come from extensions, whose classes in the grammar say little.
const FIRST_EXTENSION_OPCODE: u16 = 4096;

/// Checks one instruction, whose ids are all defined and not faulty.
pub fn check(cx: &Context, inst: Instruction) -> Check {
    let op = inst.operation();
    if op.0 >= FIRST_EXTENSION_OPCODE {
        return AREAS.iter().try_for_each(|area| area(cx, inst));
    }
    match op.class() {
        Some(Class::Arithmetic) => arithmetic::check(cx, inst),
        Some(Class::Atomic) => atomics::check(cx, inst),
        Some(Class::Barrier) => barriers::check(cx, inst),
        Some(Class::Bit) => bitwise::check(cx, inst),
        Some(Class::Composite) => composites::check(cx, inst),
        Some(Class::ConstantCreation) => tensors::check(cx, inst),
        Some(Class::Conversion) => conversions::check(cx, inst),
        Some(Class::Derivative) => derivatives::check(cx, inst),
        Some(Class::Extension) => extended::check(cx, inst),
        Some(Class::Group) => groups::check(cx, inst),
        Some(Class::Image | Class::TypeDeclaration) => images::check(cx, inst),
        Some(Class::NonUniform) => non_uniform::check(cx, inst),
        Some(Class::Pipe) => pipes::check(cx, inst),
        Some(Class::Primitive) => geometry::check(cx, inst),
        Some(Class::RelationalAndLogical) => logical::check(cx, inst),
        Some(Class::Memory) if op == Op::ImageTexelPointer => images::check(cx, inst),
        Some(Class::Miscellaneous | Class::ControlFlow) => miscellaneous::check(cx, inst),
        _ => Ok(()),
    }
}

/// The rules that span instructions.
pub fn check_module(cx: &Context) {
    builtins::check_module(cx);
    extended::debug_lines::check_module(cx);
    geometry::check_module(cx);
    graphs::check_module(cx);
    images::processing::check_module(cx);
}
