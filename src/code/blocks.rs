//! The blocks of the functions, and what their phis are given on each edge. The blocks that a compiler makes of `&&`
//! and `||` are one block here.

use std::ops::Range;

use super::access::Access;
use super::form::{AND, Form, LOOSEST, OR, Pen};
use super::{Role, View};
use crate::binary::Instruction;
use crate::grammar::Op;

#[derive(Default)]
pub struct Block {
    pub label: usize,
    pub merge: Option<usize>,
    /// Its last instruction, which in a valid module is a terminator.
    pub end: usize,
    /// In the order of their targets.
    pub moves: Vec<Move>,
    pub is_reachable: bool,
    /// How many earlier blocks that can be reached branch to it.
    pub arrivals: usize,
    /// The last of the blocks that branch to it.
    pub last_source: usize,
}

/// The assignment of a phi, as control goes to its block.
pub struct Move {
    pub target: usize,
    pub phi: usize,
    pub form: Form,
}

impl Block {
    pub fn moves_to(&self, targets: Range<usize>) -> &[Move] {
        let start = |target| self.moves.partition_point(|other| other.target < target);
        &self.moves[start(targets.start)..start(targets.end)]
    }
}

impl View<'_> {
    pub(super) fn split_blocks(&mut self) {
        let (mut last_effect, mut is_open, mut is_first) = (0, false, false);
        let mut entries = Vec::new();
        for inst in self.module.instructions().skip(self.code_start) {
            let (index, node) = (inst.index(), &self.nodes[inst.index()]);
            match (inst.op(), self.blocks.last_mut().filter(|_| is_open && node.role != Role::Hidden)) {
                (Op::Function | Op::FunctionEnd, _) => (is_open, is_first) = (false, true),
                (Op::Label, _) => {
                    if is_first {
                        entries.push(self.blocks.len());
                    }
                    self.blocks.push(Block { label: index, end: index, ..Block::default() });
                    (is_open, is_first) = (true, false);
                }
                (Op::SelectionMerge | Op::LoopMerge, Some(block)) => block.merge = Some(index),
                (op, Some(block)) => {
                    block.end = index;
                    if node.access == Access::Effect {
                        last_effect = index;
                    } else if op == Op::Phi {
                        self.join_short_circuit(inst, last_effect);
                    }
                }
                (_, None) => {}
            }
        }
        self.count_arrivals(entries);
        (0..self.blocks.len()).for_each(|block| self.hand_out_moves(block));
    }

    /// If the last three blocks only compute `a && b` or `a || b` into this phi, makes them one.
    fn join_short_circuit(&mut self, phi: Instruction<'_>, last_effect: usize) -> Option<()> {
        let [.., head, arm, join] = &self.blocks[..] else { return None };
        let at = |index| self.module.instruction(index);
        let (merge, branch, leave) = (at(head.merge?), at(head.end), at(arm.end));
        let (arm_id, join_id) = (at(arm.label).result_id(), at(join.label).result_id());
        let is_only_phi =
            phi.index() == join.label + 1 && phi.index() + 1 < self.module.len() && at(phi.index() + 1).op() != Op::Phi;
        let is_shaped = (merge.op(), branch.op(), leave.op())
            == (Op::SelectionMerge, Op::BranchConditional, Op::Branch)
            && [merge.arg(0), leave.arg(0), branch.arg(1), branch.arg(2)] == [join_id, join_id, arm_id, join_id]
            && arm.merge.is_none()
            && last_effect < arm.label;
        let &[first, first_label, second, _] = phi.args() else { return None };
        let is_from_head = self.module.definition_index(first_label)? < arm.label;
        let (left, right) = if is_from_head { (first, second) } else { (second, first) };
        let negation = self.defined_by(branch.arg(0), Op::LogicalNot).filter(|not| not.arg(0) == left);
        let is_false = self.defined_by(left, Op::ConstantFalse).is_some();
        if !is_only_phi || !is_shaped || !(left == branch.arg(0) || is_false || negation.is_some()) {
            return None;
        }
        let (left, symbol, binding) =
            if negation.is_some() { (left, " || ", OR) } else { (branch.arg(0), " && ", AND) };
        let mut pen = Pen::new(self, phi);
        pen.binds(binding).hole(left, binding).text(symbol).hole(right, binding);
        let mut form = pen.form;
        form.absorbed = vec![merge.index(), branch.index(), arm.label, leave.index(), join.label];
        form.absorbed.iter().for_each(|&index| self.nodes[index].role = Role::Hidden);
        form.absorbed.extend(negation.map(Instruction::index));
        self.nodes[phi.index()].form = form;
        self.blocks.truncate(self.blocks.len() - 2);
        let head = self.blocks.last_mut()?;
        (head.merge, head.end) = (None, phi.index());
        Some(())
    }

    pub(super) fn block_of(&self, label: u32) -> Option<usize> {
        let label = self.defined_by(label, Op::Label)?.index();
        self.blocks.partition_point(|block| block.label <= label).checked_sub(1)
    }

    /// `waiting` starts as the first block of each function.
    fn count_arrivals(&mut self, mut waiting: Vec<usize>) {
        while let Some(index) = waiting.pop() {
            let Some(block) = self.blocks.get_mut(index).filter(|block| !block.is_reachable) else { continue };
            block.is_reachable = true;
            let branch = self.module.instruction(block.end);
            let mut targets: Vec<usize> = branch.used_ids().filter_map(|id| self.block_of(id)).collect();
            targets.sort_unstable();
            targets.dedup();
            for &target in &targets {
                self.blocks[target].arrivals += usize::from(target > index);
                self.blocks[target].last_source = self.blocks[target].last_source.max(index);
            }
            waiting.extend(targets);
        }
    }

    /// Gives the block's predecessors the assignments of its phis.
    fn hand_out_moves(&mut self, index: usize) {
        let Block { label, end, .. } = self.blocks[index];
        for phi in (label..end).map(|at| self.module.instruction(at)) {
            let pairs = if phi.op() == Op::Phi && self.is_assignable(phi.index()) { phi.args() } else { &[] };
            for pair in pairs.chunks_exact(2) {
                let is_idle = pair[0] == phi.result_id() || self.defined_by(pair[0], Op::Undef).is_some();
                let Some(from) = self.block_of(pair[1]).filter(|_| !is_idle) else { continue };
                let mut pen = Pen::new(self, self.module.instruction(self.blocks[from].end));
                pen.hole_for(phi.index(), LOOSEST).text(" = ").value(pair[0], LOOSEST);
                let form = Form { target: Some(phi.index()), ..pen.form };
                self.blocks[from].moves.push(Move { target: index, phi: phi.index(), form });
            }
        }
    }
}
