//! Where a pointer comes from, and what each instruction does with it.
//!
//! A root is found by walking back from the use, so a phi that names a pointer before its definition is seen like
//! any other user.

use super::opcodes::is_arithmetic;
use super::operands::is_tied_to_its_store;
use super::{Behaviour, effects};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, Ids, Module, Operand};

/// How many steps are followed back. The step that would go past this counts as an escape.
const MAX_STEPS: usize = 32;

/// How one pointer is made from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Member,
    Copy,
    /// To a neighbouring element.
    Offset,
    Cast,
}

/// What an instruction does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads or writes just a value of the pointee's type, and may be merged with its like.
    Load,
    Store,
    /// Reads or writes through it in another way.
    Access,
    Derive(Step),
    /// Hands it to a function.
    Argument,
    /// After this, anything may reach the memory.
    Escape,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub user: Id,
    pub pointer: Id,
    pub root: Id,
    pub role: Role,
}

/// The step by which `pointer` is made from its first operand.
#[inline]
pub fn step(m: &Module, pointer: Id) -> Option<Step> {
    let is_pointer = |id| m.is_pointer_type(m.ty(id));
    match m.op(pointer) {
        Op::AccessChain | Op::InBoundsAccessChain => Some(Step::Member),
        Op::CopyObject => Some(Step::Copy),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some(Step::Offset),
        Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr
            if is_pointer(pointer) && is_pointer(m.arg(pointer, 0)) =>
        {
            Some(Step::Cast)
        }
        _ => None,
    }
}

#[inline]
fn root_and_steps(m: &Module, mut pointer: Id) -> (Id, usize) {
    let mut steps = 0;
    while steps < MAX_STEPS && step(m, pointer).is_some() {
        (pointer, steps) = (m.arg(pointer, 0), steps + 1);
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
        pointer = m.arg(pointer, 0);
    }
    indices.reverse();
    (pointer, indices)
}

/// Visits each use of a pointer in a function, in the order of its instructions.
#[inline]
pub fn for_each_use(m: &Module, func: Func, mut visit: impl FnMut(Use)) {
    m.instructions(func).for_each(|user| for_each_use_by(m, user, &mut visit));
}

/// Visits each pointer among an instruction's operands.
#[inline]
pub fn for_each_use_by(m: &Module, user: Id, mut visit: impl FnMut(Use)) {
    if is_arithmetic(m.op(user)) {
        return;
    }
    for (index, operand) in m.operands(user).enumerate() {
        if let Operand::Id(pointer) | Operand::MaybeId(pointer) = operand
            && m.is_pointer_type(m.ty(pointer))
        {
            let (root, steps) = root_and_steps(m, pointer);
            visit(Use { user, pointer, root, role: role(m, user, index, steps) });
        }
    }
}

#[inline]
fn role(m: &Module, user: Id, index: usize, steps: usize) -> Role {
    if let Some(step) = step(m, user).filter(|_| index == 0) {
        let is_traceable = steps + 1 < MAX_STEPS && !m.has(user, Flags::PINNED) && m.allows(user, Edit::Replace);
        return if is_traceable { Role::Derive(step) } else { Role::Escape };
    }
    let effects = effects(m, user);
    let is_accessed =
        [effects.reads_through, effects.writes_through].into_iter().flatten().any(|at| usize::from(at) == index);
    let is_plain = |value: Id| !effects.is(Behaviour::UNREPEATABLE) && m.ty(value) == m.pointee(m.arg(user, 0));
    match m.op(user) {
        Op::FunctionCall => Role::Argument,
        _ if !is_accessed => Role::Escape,
        Op::Load if is_plain(user) => Role::Load,
        Op::Store if is_plain(m.arg(user, 1)) && !is_tied_to_its_store(m, m.arg(user, 1)) => Role::Store,
        _ => Role::Access,
    }
}
