//! Which values are the same in all invocations, and which instructions rely on that.
//!
//! A program need only make a descriptor's index uniform among the invocations that run the access together, as
//! `if (i == 0) sample(maps[i])` does. Such an instruction may not move to where others join in, and two of them may
//! not become one. Edits that keep an instruction in its place keep its operands' values, and so their uniformity.

use super::memory::{descriptor_depth, holds_descriptors, is_read_only};
use super::opcodes::{is_access_chain, is_arithmetic, is_integer_division, is_rearrangement};
use super::pointers;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::ir::{Flags, Id, Ids, Module};

/// How many instructions one question looks at before it assumes the worst.
const BUDGET: usize = 24;

/// Whether `id` uses or makes a resource whose choice must be dynamically uniform, and might not be so elsewhere.
/// For a call, ask [`CallGraph::effects`](super::CallGraph::effects) too.
pub fn needs_uniformity(m: &Module, id: Id) -> bool {
    let is_doubtful = |value: Id| match m.op(m.ty(value)) {
        Op::TypePointer | Op::TypeUntypedPointerKHR => !is_chosen_uniformly(m, value),
        Op::TypeImage
        | Op::TypeSampler
        | Op::TypeSampledImage
        | Op::TypeAccelerationStructureKHR
        | Op::TypeTensorARM => !is_uniform(m, value),
        _ => false,
    };
    !m.is_kernel() && !is_arithmetic(m.op(id)) && m.args(id).chain([id]).any(is_doubtful)
}

/// Whether the program says of `id` that it is uniform where it stands.
pub fn promises_uniformity(m: &Module, id: Id) -> bool {
    m.has(id, Flags::DECORATED)
        && (m.is_decorated(id, Decoration::Uniform) || m.is_decorated(id, Decoration::UniformId))
}

/// The indices that choose a descriptor must be uniform, and so must all those into a push constant.
fn is_chosen_uniformly(m: &Module, pointer: Id) -> bool {
    let is_push_constant = m.storage_class(pointer) == Some(StorageClass::PushConstant);
    if !is_push_constant && !holds_descriptors(m, pointer) {
        return true;
    }
    let (base, path) = pointers::path(m, pointer);
    let choosing = if is_push_constant { path.len() } else { descriptor_depth(m, base) };
    m.op(base) == Op::Variable && path.iter().take(choosing).all(|&index| is_uniform(m, index))
}

/// Whether `resource` is decorated NonUniform, or a pointer that it comes from is.
pub fn is_marked_non_uniform(m: &Module, resource: Id) -> bool {
    let source = |&id: &Id| (m.op(id) == Op::Load || pointers::step(m, id).is_some()).then(|| m.arg(id, 0));
    std::iter::successors(Some(resource), source).take(BUDGET).any(|id| m.has(id, Flags::NON_UNIFORM))
}

/// Whether `value` is the same in all invocations, wherever it is computed.
pub fn is_uniform(m: &Module, value: Id) -> bool {
    holds_throughout(m, value, &|id| m.is_global(id) && !m.is_undef(id), &|id| match m.op(id) {
        Op::Load => holds_one_value(m, m.pointer(id)),
        Op::SampledImage | Op::Image => true,
        op => is_arithmetic(op) || is_rearrangement(op) || is_integer_division(op) || is_access_chain(op),
    })
}

/// Whether a branch on `condition` may run where the program would have had none: all invocations must go one way, and
/// the value must not be undefined.
pub fn may_branch_early(m: &Module, condition: Id) -> bool {
    is_uniform(m, condition) && holds_throughout(m, condition, &|id| m.op(id) == Op::Variable, &|id| is_total(m, id))
}

/// Whether `test` holds for `value` and for all that it is computed from, back to where `is_source` holds.
fn holds_throughout(m: &Module, value: Id, is_source: &dyn Fn(Id) -> bool, test: &dyn Fn(Id) -> bool) -> bool {
    let mut pending = Ids::from_slice(&[value]);
    for _ in 0..BUDGET {
        let Some(id) = pending.pop() else { return true };
        if is_source(id) {
            continue;
        } else if !test(id) {
            return false;
        }
        pending.extend(m.args(id));
    }
    false
}

/// Whether an instruction that [`is_uniform`] follows has a defined result for all defined operands.
#[rustfmt::skip]
fn is_total(m: &Module, id: Id) -> bool {
    match if m.op(id) == Op::SpecConstantOp { Op(m.lit(id, 0) as _) } else { m.op(id) } {
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
            if m.args(id).nth(1).and_then(|by| m.constant_index(by)).zip(m.scalar(m.ty(id)))
                .is_none_or(|(by, scalar)| by >= scalar.width()) => false,
        Op::Undef | Op::PoisonKHR | Op::ConvertFToS | Op::ConvertFToU | Op::FRem | Op::FMod | Op::BitFieldInsert
        | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::VectorExtractDynamic | Op::VectorInsertDynamic => false,
        Op::VectorShuffle => m.lits(id).all(|lane| lane != u32::MAX),
        op => !is_integer_division(op)
            && !m.is_decorated(id, Decoration::NoSignedWrap)
            && !m.is_decorated(id, Decoration::NoUnsignedWrap),
    }
}

/// Whether every invocation that loads from one address of this memory gets the same.
fn holds_one_value(m: &Module, pointer: Id) -> bool {
    let (base, path) = pointers::path(m, pointer);
    m.op(base) == Op::Variable
        && match m.storage_class(base) {
            Some(StorageClass::UniformConstant | StorageClass::PushConstant) => true,
            Some(StorageClass::Uniform) => is_read_only(m, base, &path),
            _ => false,
        }
}
