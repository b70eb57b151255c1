//! Decides which values are written where they are used, and which get a statement and a name.
//!
//! A path is written out at every use. Another value is nested only in its own block or the one that goes on from it,
//! if it has one use or is a variable's, and if reading it there tells no lie: no read passes what may write there,
//! and no effect passes a read or another effect.

use super::access::{Access, Memory};
use super::blocks::Block;
use super::form::Form;
use super::{Role, View};
use crate::grammar::Op;

/// An expression that would be wider gives names to its widest operands. This also bounds its depth.
const WIDEST: usize = 110;
/// Naming an operand no wider than this gains too little.
const NARROW: usize = 24;

/// What may be nested in an instruction, from the most to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Room {
    #[default]
    Anything,
    /// It reads as if only some of its operands were evaluated.
    NoEffects,
    /// It is written more than once.
    PathsAndLoads,
}

/// What the holes that hold a value have in common.
#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    /// The last place at which one of them is evaluated.
    latest: usize,
    room: Room,
    /// Of a variable, the nearest store after the place that has been reached.
    next_store: Option<usize>,
}

impl View<'_> {
    pub(super) fn nest_values(&mut self) {
        let mut uses = vec![Uses::default(); self.nodes.len()];
        self.count_uses(&mut uses);
        self.limit_widths(&uses);
        for block in (0..self.blocks.len()).rev() {
            self.keep_order(block, &mut uses);
        }
    }

    /// In a shader, a value with a name was a variable in the source. LLVM names every value.
    pub(super) fn keeps_name(&self, index: usize) -> bool {
        self.nodes[index].is_named && !self.nodes[index].is_passing && !self.is_kernel
    }

    /// Also hides what has been absorbed wherever it was used, and proposes what to nest.
    fn count_uses(&mut self, uses: &mut [Uses]) {
        let mut is_absorbed = vec![false; self.nodes.len()];
        let moves = self.blocks.iter().flat_map(|block| &block.moves);
        moves.flat_map(|step| &step.form.holes).for_each(|hole| uses[hole.node].count += 1);
        for inst in self.module.instructions().rev() {
            let (index, op, count) = (inst.index(), inst.op(), uses[inst.index()].count);
            let is_settled = self.is_assignable(index) || self.keeps_name(index) || op.is_spec_constant();
            let reads_variable = op == Op::Load && self.defined_by(inst.arg(0), Op::Variable).is_some();
            let node = &mut self.nodes[index];
            let is_brief = node.access == Access::Path || (node.access == Access::Read && reads_variable);
            let is_optional = op == Op::String || (op.is_constant() && !is_settled);
            if node.role == Role::Hidden || (count == 0 && (is_absorbed[index] || is_optional)) {
                node.role = Role::Hidden;
                continue;
            }
            let has_notation = !node.form.text.is_empty() || !node.form.holes.is_empty();
            if has_notation && !is_settled && (count == 1 || (count > 1 && is_brief)) {
                node.role = Role::Nested;
            }
            node.form.holes.iter().for_each(|hole| uses[hole.node].count += 1);
            node.form.absorbed.iter().for_each(|&other| is_absorbed[other] = true);
        }
    }

    fn limit_widths(&mut self, uses: &[Uses]) {
        let mut widths: Vec<usize> = self.nodes.iter().map(|node| node.name.len()).collect();
        for inst in self.module.instructions().filter(|inst| inst.result_id() != 0) {
            let form = &self.nodes[inst.index()].form;
            let mut operands: Vec<(usize, usize)> =
                form.holes.iter().map(|hole| (widths[hole.node], hole.node)).collect();
            let mut width = 1 + form.text.len() + operands.iter().map(|operand| operand.0).sum::<usize>();
            operands.sort_unstable();
            while let Some((saved, operand)) = operands.pop().filter(|operand| operand.0 > NARROW) {
                let node = &mut self.nodes[operand];
                // A name would leave little else of the expression, or hide what reads as a name already.
                let is_better_kept = width - saved <= NARROW || node.access == Access::Path;
                if node.role == Role::Nested && width > if is_better_kept { WIDEST * 3 / 2 } else { WIDEST } {
                    (node.role, widths[operand]) = (Role::Statement, node.name.len());
                    width = width - saved + node.name.len();
                }
            }
            let node = &mut self.nodes[inst.index()];
            if node.role == Role::Nested && width > WIDEST && (uses[inst.index()].count > 1 || inst.op().is_constant())
            {
                node.role = Role::Statement;
            } else if node.role == Role::Nested {
                widths[inst.index()] = width;
            }
        }
    }

    /// The next block, if it only goes on from this one and has no effects, as the step of a loop often does.
    fn sequel(&self, block: usize) -> Option<&Block> {
        let (own, next) = (&self.blocks[block], self.blocks.get(block + 1)?);
        let (branch, nodes) = (self.module.instruction(own.end), &self.nodes[next.label..=next.end]);
        let leads_on = branch.op() == Op::Branch && self.block_of(branch.arg(0)) == Some(block + 1);
        let is_quiet = nodes.iter().all(|node| node.access != Access::Effect || node.role == Role::Hidden);
        (leads_on && own.moves.is_empty() && next.arrivals == 1 && next.last_source == block && is_quiet)
            .then_some(next)
    }

    /// Goes backwards, so that each value knows where its users are evaluated.
    fn keep_order(&mut self, block: usize, uses: &mut [Uses]) {
        let (label, end) = (self.blocks[block].label, self.blocks[block].end);
        let reach = self.sequel(block).map_or(end, |next| next.end);
        for step in &self.blocks[block].moves {
            note_uses(&step.form, end, Room::NoEffects, uses);
        }
        // The nearest later effect, the nearest that may write any local, and the nearest read or effect.
        let (mut next_effect, mut next_unknown, mut next_access) = (usize::MAX, usize::MAX, usize::MAX);
        for index in (label..=end).rev() {
            let inst = self.module.instruction(index);
            let (op, root) = (inst.op(), self.root(inst.arg(0)).filter(|_| matches!(inst.op(), Op::Load | Op::Store)));
            let next_write = match root.filter(|&root| self.nodes[root].memory == Memory::Local) {
                Some(local) => uses[local].next_store.unwrap_or(usize::MAX).min(next_unknown),
                None => next_effect,
            };
            let (node, Uses { count, latest, room, .. }) = (&mut self.nodes[index], uses[index]);
            let may_move = match node.access {
                _ if node.role == Role::Hidden => continue,
                Access::Path => true,
                _ if latest > reach => false,
                Access::Pure => room < Room::PathsAndLoads,
                Access::Read => next_write >= latest && (room < Room::PathsAndLoads || op == Op::Load),
                Access::Effect => next_access.min(end) >= latest && room == Room::Anything,
            };
            if !may_move {
                node.role = Role::Statement;
            }
            let (evaluated_at, inherited) = match node.role {
                Role::Nested if count > 1 => (latest, Room::PathsAndLoads),
                Role::Nested if node.access != Access::Effect => (latest, room),
                _ => (index, Room::Anything),
            };
            let is_lazy = matches!(op, Op::Select | Op::LogicalAnd | Op::LogicalOr | Op::Phi);
            note_uses(
                &node.form,
                evaluated_at,
                inherited.max(if is_lazy { Room::NoEffects } else { Room::Anything }),
                uses,
            );
            match node.access {
                Access::Effect => {
                    (next_effect, next_access) = (index, index);
                    match root {
                        Some(root) => uses[root].next_store = Some(index),
                        None => next_unknown = index,
                    }
                }
                Access::Read => next_access = index,
                Access::Path | Access::Pure => {}
            }
        }
    }
}

fn note_uses(form: &Form, evaluated_at: usize, room: Room, uses: &mut [Uses]) {
    for hole in &form.holes {
        let uses = &mut uses[hole.node];
        (uses.latest, uses.room) = (uses.latest.max(evaluated_at), uses.room.max(room));
    }
}
