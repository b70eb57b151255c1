//! What each instruction does with a pointer.
//!
//! A root is found by walking back from the use, so a phi that names a pointer before its definition is seen like
//! any other user.

use super::opcodes::{by_opcode, is_listed_as_arithmetic};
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
    for_each_pointer(m, user, |found| visit(found.with_role(m)));
}

/// A [`Use`] whose role is yet to be found, since most callers care for a few roots only.
#[derive(Clone, Copy)]
pub struct Mention {
    pub root: Id,
    user: Id,
    pointer: Id,
    /// The pointer's place among the user's operands.
    index: usize,
    /// How far it is from the root.
    steps: usize,
}

#[inline]
pub fn for_each_pointer(m: &Module, user: Id, mut visit: impl FnMut(Mention)) {
    let leading = if m.has(user, Flags::OPAQUE) { u16::MAX } else { by_opcode!(pointer_operands, u16, m.op(user)) };
    if leading == 0 {
        return;
    }
    m.for_each_arg(user, leading.into(), |index, pointer| {
        if m.is_pointer_type(m.ty(pointer)) {
            let (root, steps) = root_and_steps(m, pointer);
            visit(Mention { root, user, pointer, index, steps });
        }
    });
}

/// How many of an opcode's first operands may be pointers.
const fn pointer_operands(op: Op) -> u16 {
    match op {
        Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CompositeExtract => 1,
        Op::Store => 2,
        Op::Branch | Op::BranchConditional | Op::Switch => 0,
        _ if is_listed_as_arithmetic(op) => 0,
        _ => u16::MAX,
    }
}

impl Mention {
    #[inline]
    pub fn with_role(self, m: &Module) -> Use {
        let Self { root, user, pointer, index, steps } = self;
        let is_address = index == 0 && matches!(m.op(user), Op::Load | Op::Store);
        let role = if is_address { role_of_address(m, user, pointer) } else { role(m, user, index, steps) };
        Use { user, pointer, root, role }
    }
}

fn role(m: &Module, user: Id, index: usize, steps: usize) -> Role {
    if let Some(step) = step(m, user).filter(|_| index == 0) {
        let is_traceable = steps + 1 < MAX_STEPS && !m.has(user, Flags::PINNED) && m.allows(user, Edit::Replace);
        return if is_traceable { Role::Derive(step) } else { Role::Escape };
    }
    let effects = effects(m, user);
    let is_this = |operand: Option<u8>| operand.is_some_and(|at| usize::from(at) == index);
    match m.op(user) {
        Op::FunctionCall => Role::Argument,
        _ if is_this(effects.reads_through) || is_this(effects.writes_through) => Role::Access,
        _ => Role::Escape,
    }
}

/// For the pointer through which a load or a store goes.
fn role_of_address(m: &Module, access: Id, pointer: Id) -> Role {
    if m.has(access, Flags::OPAQUE) {
        return Role::Escape;
    }
    let (role, value) =
        if m.op(access) == Op::Load { (Role::Load, access) } else { (Role::Store, m.stored_value(access)) };
    let is_plain = m.ty(value) == m.pointee(pointer)
        && !effects(m, access).is(Behaviour::UNREPEATABLE)
        && (role == Role::Load || !is_tied_to_its_store(m, value));
    if is_plain { role } else { Role::Access }
}
