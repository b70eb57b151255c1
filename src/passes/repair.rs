//! Mends dominance after an edit of the control flow. A value goes through a new local, which is then promoted: not
//! every type that a value may have is one that a variable may have.

use rustc_hash::FxHashMap;

use super::locals::promote::Promoter;
use crate::analysis::Cfg;
use crate::analysis::motion::may_recompute;
use crate::analysis::operands::may_be_reused;
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Module, Remarks};

/// Turns into values the locals that were made since the module had `id_limit` ids. The blocks must be in order.
pub fn promote_new_locals(m: &mut Module, func: Func, id_limit: usize) {
    Promoter::default().promote(m, &mut Remarks::default(), func, |variable| variable.index() >= id_limit);
}

/// Whether a value may go through a local.
pub fn can_spill(m: &Module, id: Id) -> bool {
    m.is_plain_data(m.ty(id)) && may_be_reused(m, id)
}

/// Whether [`dominance`] could carry the value of `id` past a new edge.
pub fn can_carry(m: &Module, id: Id) -> bool {
    let ty = m.ty(id);
    ty.is_none()
        || matches!(m.op(ty), Op::TypeVoid)
        || m.op(id) == Op::Variable
        || can_spill(m, id)
        || may_recompute(m, id)
}

/// Where a value no longer dominates a use, sends it through a new local, or computes it
/// again if it cannot be stored. Every path that really reaches such a use must still pass the definition, and the
/// last one passed must be the one wanted. The blocks must be in order.
pub fn dominance(m: &mut Module, func: Func) {
    let (mut cfg, mut homes) = (Cfg::default(), FxHashMap::default());
    cfg.compute(m, func);
    let blocks = m.function(func).blocks.iter().enumerate().filter(|&(position, _)| cfg.can_run(position));
    let mut pending: Vec<Id> = blocks.flat_map(|(_, &block)| m.body_with_notes(block)).collect();
    pending.reverse();
    while let Some(user) = pending.pop() {
        for index in 0..m.operand_count(user) {
            let value = m.arg(user, index);
            let anchor = place_of_use(m, user, index);
            let block = m.block_of(anchor);
            if m.op(value) == Op::Label
                || m.is_dead(value)
                || !cfg.can_run(m.position(block))
                || cfg.is_available(m, value, m.position(block))
            {
                continue;
            }
            if m.has(user, Flags::NOTE) {
                m.remove(user);
                break;
            }
            let stand_in = if can_spill(m, value) || !may_recompute(m, value) {
                let home = *homes.entry(value).or_insert_with(|| spill(m, func, value));
                reload(m, anchor, value, home)
            } else {
                let copy = m.duplicate(value, |operand| operand);
                m.relocate(anchor, copy);
                pending.push(copy);
                copy
            };
            m.set_operand(user, index, stand_in);
        }
    }
}

/// The instruction that an operand must be ready before: for a phi, the end of the predecessor.
pub fn place_of_use(m: &Module, user: Id, index: usize) -> Id {
    if m.op(user) == Op::Phi { m.terminator(m.arg(user, index | 1)) } else { user }
}

pub fn reload(m: &mut Module, anchor: Id, value: Id, home: Id) -> Id {
    let load = m.insert_before(anchor, Op::Load, m.ty(value), &[home.into()]);
    m.copy_value_decorations(value, load);
    load
}

/// A new local that is stored right after `value` is computed.
pub fn spill(m: &mut Module, func: Func, value: Id) -> Id {
    let home = m.add_variable(func, m.ty(value));
    let anchor = if m.op(value) == Op::Phi { Some(m.first_after_phis(m.block_of(value))) } else { m.following(value) };
    if let Some(anchor) = anchor {
        m.add_store(anchor, home, value);
    }
    home
}

/// Whether [`split_before`] may split this block. A loop's header may not hand on a choice between two of its blocks.
pub fn can_split(m: &Module, block: Id) -> bool {
    let leaves_or_repeats = |to| to == m.merge_block(block) || to == m.continue_target(block);
    !m.is_loop_header(block) || m.op(m.terminator(block)) == Op::Branch || m.successors(block).any(leaves_or_repeats)
}

/// Splits a block before `id`, so that other blocks can be put between the halves, which are returned.
pub fn split_before(m: &mut Module, func: Func, id: Id) -> (Id, Id) {
    let header = m.block_of(id);
    if m.is_loop_header(header) {
        let body = m.split_block(func, id);
        if m.continue_target(header) == header {
            m.set_operand(m.merge_instruction(header), 1, body);
        }
    }
    (m.block_of(id), m.split_block(func, id))
}
