//! Where a pointer comes from.

use super::opcodes::by_opcode;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

/// How many steps are followed back. The step that would go past this counts as an escape.
pub(super) const MAX_STEPS: usize = 32;

/// How one pointer is made from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Member,
    Copy,
    /// To a neighbouring element.
    Offset,
    Cast,
}

/// The step by which `pointer` is made from its first operand.
#[inline]
pub fn step(m: &Module, pointer: Id) -> Option<Step> {
    let op = m.op(pointer);
    by_opcode!(step_of_opcode, Option<Step>, op).filter(|&step| step != Step::Cast || casts_pointer(m, pointer))
}

fn casts_pointer(m: &Module, cast: Id) -> bool {
    m.is_pointer_type(m.ty(cast)) && m.is_pointer_type(m.ty(m.source(cast)))
}

const fn step_of_opcode(op: Op) -> Option<Step> {
    match op {
        Op::AccessChain | Op::InBoundsAccessChain => Some(Step::Member),
        Op::CopyObject => Some(Step::Copy),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some(Step::Offset),
        Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr => Some(Step::Cast),
        _ => None,
    }
}

#[inline]
pub(super) fn root_and_steps(m: &Module, mut pointer: Id) -> (Id, usize) {
    let mut steps = 0;
    while steps < MAX_STEPS && step(m, pointer).is_some() {
        (pointer, steps) = (m.base(pointer), steps + 1);
    }
    (pointer, steps)
}

/// The variable, parameter or unknown pointer that `pointer` derives from.
#[inline]
pub fn root(m: &Module, pointer: Id) -> Id {
    root_and_steps(m, pointer).0
}

#[inline]
pub fn is_local_variable(m: &Module, id: Id) -> bool {
    m.op(id) == Op::Variable && !m.is_global(id)
}

/// The variable of this function that `pointer` points into.
#[inline]
pub fn local_behind(m: &Module, pointer: Id) -> Option<Id> {
    Some(root(m, pointer)).filter(|&root| is_local_variable(m, root))
}

/// The indices that lead to `pointer`, and the pointer that they start from: the root, or the last cast or offset.
pub fn path(m: &Module, mut pointer: Id) -> (Id, Ids) {
    let mut indices = Ids::new();
    for _ in 0..MAX_STEPS {
        if !matches!(step(m, pointer), Some(Step::Member | Step::Copy)) {
            break;
        }
        indices.extend((1..m.operand_count(pointer)).rev().map(|index| m.arg(pointer, index)));
        pointer = m.base(pointer);
    }
    indices.reverse();
    (pointer, indices)
}
