//! What each instruction does with a pointer.
//!
//! A root is found by walking back from the use, so a phi that names a pointer before its definition is seen like
//! any other user.

use super::opcodes::is_arithmetic;
use super::operands::is_tied_to_its_store;
use super::pointers::{MAX_STEPS, Step, root_and_steps, step};
use super::{Behaviour, effects};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, Module};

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
    m.for_each_arg(user, |index, pointer| {
        if m.is_pointer_type(m.ty(pointer)) {
            let (root, steps) = root_and_steps(m, pointer);
            visit(Use { user, pointer, root, role: role(m, user, index, steps) });
        }
    });
}

#[inline]
fn role(m: &Module, user: Id, index: usize, steps: usize) -> Role {
    let op = m.op(user);
    if index == 0 && matches!(op, Op::Load | Op::Store) {
        return role_of_load_or_store(m, user);
    }
    if let Some(step) = step(m, user).filter(|_| index == 0) {
        let is_traceable = steps + 1 < MAX_STEPS && !m.has(user, Flags::PINNED) && m.allows(user, Edit::Replace);
        return if is_traceable { Role::Derive(step) } else { Role::Escape };
    }
    let effects = effects(m, user);
    let is_this = |operand: Option<u8>| operand.is_some_and(|at| usize::from(at) == index);
    match op {
        Op::FunctionCall => Role::Argument,
        _ if is_this(effects.reads_through) || is_this(effects.writes_through) => Role::Access,
        _ => Role::Escape,
    }
}

#[inline]
fn role_of_load_or_store(m: &Module, user: Id) -> Role {
    let effects = effects(m, user);
    let is_plain = |value: Id| !effects.is(Behaviour::UNREPEATABLE) && m.ty(value) == m.pointee(m.arg(user, 0));
    if effects.reads_through.is_some() {
        if is_plain(user) { Role::Load } else { Role::Access }
    } else if effects.writes_through.is_some() {
        let value = m.arg(user, 1);
        if is_plain(value) && !is_tied_to_its_store(m, value) { Role::Store } else { Role::Access }
    } else {
        Role::Escape
    }
}
