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

/// Whether `value` is the same in all invocations, wherever it is computed.
pub fn is_uniform(m: &Module, value: Id) -> bool {
    let mut pending = Ids::from_slice(&[value]);
    for _ in 0..BUDGET {
        let Some(id) = pending.pop() else { return true };
        let op = m.op(id);
        let follows_operands = match op {
            Op::Undef => false,
            _ if m.is_global(id) => continue,
            Op::Load => holds_one_value(m, m.arg(id, 0)),
            Op::SampledImage | Op::Image => true,
            _ => is_arithmetic(op) || is_rearrangement(op) || is_integer_division(op) || is_access_chain(op),
        };
        if !follows_operands {
            return false;
        }
        pending.extend(m.args(id));
    }
    false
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
