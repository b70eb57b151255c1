//! Whether an instruction may run somewhere else, or twice. What memory holds there is for the alias analysis.

use super::pointers::path;
use super::{Aliases, Behaviour, CallGraph, Constructs, Effects, effects, needs_uniformity};
use crate::grammar::{Op, StorageClass};
use crate::ir::{Edit, Flags, Id, Module};

/// Whether `id` may move to where each invocation runs it as before, but perhaps together with others.
pub fn may_move(m: &Module, calls: &CallGraph, id: Id) -> bool {
    is_free(m, id, calls.effects(m, id))
}

/// Whether `id` may run later, whatever is written in between, and only in those invocations that use its result.
pub fn may_delay(m: &Module, calls: &CallGraph, id: Id) -> bool {
    let effects = effects(m, id);
    let is_constant = |operand: u8| Aliases::default().access(m, m.arg(id, operand.into())).memory.is_empty();
    effects.is_removable()
        && effects.reads.is_empty()
        && effects.reads_through.is_none_or(is_constant)
        && !matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR | Op::FunctionCall)
        && may_move(m, calls, id)
}

/// Whether a load or a store of an aggregate may become one for each member, in its place.
pub fn may_access_by_members(m: &Module, access: Id) -> bool {
    let is_store = m.op(access) == Op::Store;
    let ty = m.ty(if is_store { m.stored_value(access) } else { access });
    m.operand_count(access) == 1 + usize::from(is_store)
        && ty == m.pointee(m.pointer(access))
        && m.is_plain_data(ty)
        && !effects(m, access).is(Behaviour::UNREPEATABLE)
        && !m.has(access, Flags::OPAQUE | Flags::PINNED)
        && m.allows(access, Edit::Replace)
}

/// Whether `id` may also run where the program would not have run it.
pub fn may_speculate(m: &Module, id: Id) -> bool {
    let effects = effects(m, id);
    let is_harmless =
        effects.is(Behaviour::SPECULATABLE) || (m.op(id) == Op::Load && is_always_readable(m, m.pointer(id)));
    is_harmless && is_free(m, id, effects)
}

/// Whether the invocations that run `later` together also ran `earlier` together, which dominates it. Those that leave
/// a loop on different trips did not, not even on their way to a `break`; nor need those that share a switch's case.
pub fn runs_with_all_of(m: &Module, constructs: &Constructs, earlier: Id, later: Id) -> bool {
    let home = m.block_of(earlier);
    let around = if m.is_loop_header(home) { home } else { constructs.of(m, home).breakable };
    m.is_structured() && (around.is_none() || m.position(m.block_of(later)) < m.position(m.merge_block(around)))
}

pub fn may_copy(m: &Module, id: Id) -> bool {
    !m.has(id, Flags::OPAQUE) && m.allows(id, Edit::Copy)
}

/// Whether computing a pointer or a handle again, from the same operands, gives the same.
pub fn may_recompute(m: &Module, id: Id) -> bool {
    let is_repeatable = match m.op(id) {
        Op::Load => m.storage_class(m.pointer(id)) == Some(StorageClass::UniformConstant),
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => true,
        op => matches!(op, Op::SampledImage | Op::Image | Op::ImageTexelPointer),
    };
    is_repeatable && may_copy(m, id)
}

fn is_free(m: &Module, id: Id, effects: Effects) -> bool {
    !effects.is(Behaviour::CONVERGENT | Behaviour::UNREPEATABLE | Behaviour::NEEDS_UNIFORMITY)
        && !matches!(m.op(id), Op::Phi | Op::SampledImage)
        && !m.has(id, Flags::PINNED)
        && m.allows(id, Edit::Move)
        && m.args(id).all(|arg| m.op(arg) != Op::SampledImage)
        && !needs_uniformity(m, id)
}

/// An input, a push constant or a local, at constant indices that are in range. A buffer may be too short or unbound.
fn is_always_readable(m: &Module, pointer: Id) -> bool {
    let (variable, indices) = path(m, pointer);
    let member = |ty: Id, index: Id| Some(m.member_type(ty, m.index_in_range(ty, index)?));
    m.op(variable) == Op::Variable
        && match m.storage_class(variable) {
            // A patch may have fewer vertices than its array.
            Some(StorageClass::Input) => m.op(m.pointee(variable)) != Op::TypeArray,
            class => matches!(class, Some(StorageClass::PushConstant | StorageClass::Private | StorageClass::Function)),
        }
        && indices.into_iter().try_fold(m.pointee(variable), member).is_some()
}
