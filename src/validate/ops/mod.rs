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
const AREAS: [Checker; 20] = [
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

pub fn checker(op: Op) -> Option<Checker> {
    Some(match (op, op.class()?) {
        (Op::SpecConstantOp, _) => |cx, inst| checker(inst.operation()).map_or(Ok(()), |check| check(cx, inst)),
        (Op(FIRST_EXTENSION_OPCODE..), _) => |cx, inst| AREAS.iter().try_for_each(|area| area(cx, inst)),
        (Op::ConstantComposite | Op::SpecConstantComposite, _) => tensors::check,
        (Op::TypeImage | Op::TypeSampledImage | Op::ImageTexelPointer, _) | (_, Class::Image) => images::check,
        (Op::LifetimeStart | Op::LifetimeStop, _) | (_, Class::Miscellaneous) => miscellaneous::check,
        (_, Class::Arithmetic) => arithmetic::check,
        (_, Class::Atomic) => atomics::check,
        (_, Class::Barrier) => barriers::check,
        (_, Class::Bit) => bitwise::check,
        (_, Class::Composite) => composites::check,
        (_, Class::Conversion) => conversions::check,
        (_, Class::Derivative) => derivatives::check,
        (_, Class::Extension) => extended::check,
        (_, Class::Group) => groups::check,
        (_, Class::NonUniform) => non_uniform::check,
        (_, Class::Pipe) => pipes::check,
        (_, Class::Primitive) => geometry::check,
        (_, Class::RelationalAndLogical) => logical::check,
        _ => return None,
    })
}

/// The rules that span instructions.
pub fn check_module(cx: &Context) {
    builtins::check_module(cx);
    extended::debug_lines::check_module(cx);
    geometry::check_module(cx);
    graphs::check_module(cx);
    images::processing::check_module(cx);
}
