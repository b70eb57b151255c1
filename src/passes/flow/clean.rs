//! Control-flow clean-up: folds branches whose way is known, skips empty blocks, and joins blocks that always run
//! one after the other.
//!
//! No code moves into a loop's or a switch's merge block, where other invocations would join it.

use super::constructs::{dissolve_loop, dissolve_selection};
use super::empty_blocks::EmptyBlocks;
use super::phis;
use crate::analysis::{Cfg, Constructs};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Func, Id, Module, Operands, Remarks};
use crate::passes::Context;

/// Each round undoes about one level of nesting. What is left after these waits for the next run.
const MAX_ROUNDS: usize = 12;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |flow: &mut FlowGraph, m, cx, func| flow.clean(m, &mut cx.remarks, func));
    Ok(())
}

/// The edges and nesting of a function, as they were at the start of a sweep.
#[derive(Default)]
pub struct FlowGraph {
    pub cfg: Cfg,
    pub constructs: Constructs,
    pub blocks: Vec<Id>,
    empty_blocks: EmptyBlocks,
}

impl FlowGraph {
    pub fn compute(&mut self, m: &Module, func: Func) {
        self.cfg.compute_edges(m, func);
        self.constructs.compute(m, func);
        self.blocks.clone_from(&m.function(func).blocks);
    }

    pub fn predecessors<'a>(&'a self, m: &Module, block: Id) -> impl ExactSizeIterator<Item = Id> + Clone + use<'a> {
        self.cfg.predecessors(m.position(block)).map(|position| self.blocks[position])
    }

    pub fn clean(&mut self, m: &mut Module, remarks: &mut Remarks, func: Func) {
        if m.function(func).blocks.len() == 1 {
            return;
        }
        self.compute(m, func);
        for _ in 0..MAX_ROUNDS {
            let edits = m.edits();
            self.sweep(m, func, |flow, m, block| flow.join_successors(m, remarks, block));
            self.skip_empty_blocks(m, remarks, func);
            self.sweep(m, func, |flow, m, block| dissolve_loop(m, remarks, flow, func, block));
            self.sweep(m, func, |flow, m, block| flow.fold_branch(m, remarks, block));
            // Folding can leave a merge instruction before a plain branch, so this sweep must follow it.
            self.sweep(m, func, |flow, m, block| dissolve_selection(m, remarks, flow, block));
            if m.edits() == edits || self.blocks.len() == 1 {
                break;
            }
            phis::remove_trivial(m, func, None);
        }
    }

    #[inline]
    fn sweep(&mut self, m: &mut Module, func: Func, mut work: impl FnMut(&mut Self, &mut Module, Id)) {
        let edits = m.edits();
        for position in 0..self.blocks.len() {
            let block = self.blocks[position];
            if !m.is_dead(block) {
                work(self, m, block);
            }
        }
        self.catch_up(m, func, edits);
    }

    fn skip_empty_blocks(&mut self, m: &mut Module, remarks: &mut Remarks, func: Func) {
        let (edits, mut empty_blocks) = (m.edits(), std::mem::take(&mut self.empty_blocks));
        empty_blocks.skip_all(m, remarks, self);
        self.empty_blocks = empty_blocks;
        self.catch_up(m, func, edits);
    }

    fn catch_up(&mut self, m: &mut Module, func: Func, edits_before: u64) {
        if m.edits() != edits_before {
            m.order_blocks(func);
            self.compute(m, func);
        }
    }

    fn fold_branch(&self, m: &mut Module, remarks: &mut Remarks, block: Id) {
        let branch = m.terminator(block);
        match m.op(branch) {
            Op::BranchConditional => {}
            Op::Switch if remarks.may_fire("flow.switch-cases") => return fold_switch(m, remarks, block),
            _ => return,
        }
        let (condition, yes, no) = (m.condition(branch), m.true_target(branch), m.false_target(branch));
        if m.op(condition) == Op::LogicalNot
            && m.allows(condition, Edit::Replace)
            && remarks.fire("flow.negated-condition", &[branch, condition], "the targets are swapped instead")
        {
            let weights = m.operands(branch).skip(3).rev();
            let swapped: Operands =
                [m.source(condition).into(), no.into(), yes.into()].into_iter().chain(weights).collect();
            m.set_operands(branch, &swapped);
        }
        let (taken, dropped) = match m.constant_bits(condition) {
            _ if yes == no => (yes, Id::NONE),
            Some(0) => (no, yes),
            Some(_) => (yes, no),
            None => return,
        };
        if m.is_structured() && !dropped.is_none() && m.position(dropped) <= m.position(block) {
            return remarks.missed(
                "flow.known-branch",
                &[branch],
                "the loop must keep its back edge, for the breaks inside it",
            );
        }
        // Equal targets are invalid from SPIR-V 1.6, so they go even if the rule is disabled.
        if remarks.fire("flow.known-branch", &[branch], "it always goes the same way") || yes == no {
            m.set_branch(block, taken);
        }
    }

    fn join_successors(&mut self, m: &mut Module, remarks: &mut Remarks, block: Id) {
        while m.op(m.terminator(block)) == Op::Branch {
            let next = m.destination(m.terminator(block));
            if next == block
                || self.predecessors(m, next).len() != 1
                || !self.may_join(m, block, next)
                || !remarks.fire("flow.join-blocks", &[next, block], "it always runs right after the block before it")
            {
                return;
            }
            let (own, other) = (*self.constructs.of(m, block), *self.constructs.of(m, next));
            if other.is_named() {
                let nesting = self.constructs.of_mut(m, block);
                *nesting = if m.is_loop_header(block) { own } else { other };
                nesting.continue_of = other.continue_of;
            }
            m.absorb_block(block, next);
        }
    }

    fn may_join(&self, m: &Module, block: Id, next: Id) -> bool {
        let (own, other) = (self.constructs.of(m, block), self.constructs.of(m, next));
        let is_header = |block| !m.merge_instruction(block).is_none();
        if is_header(block) {
            let ends_in_branch = matches!(m.op(m.terminator(next)), Op::Branch | Op::BranchConditional);
            let closes_loop = next == m.continue_target(block)
                && m.successors(next).any(|target| target == block)
                && own.merge_of.is_none();
            return m.is_loop_header(block) && !is_header(next) && ends_in_branch && (!other.is_named() || closes_loop);
        }
        if !other.is_named() {
            return true;
        }
        let header = m.resolve(other.merge_of.some().unwrap_or(other.continue_of));
        let is_if_merge = other.continue_of.is_none()
            && m.op(m.terminator(header)) == Op::BranchConditional
            && !m.is_loop_header(header);
        !own.is_named() && m.resolve(own.header) == header && (is_if_merge || other.merge_of.is_none())
    }
}

/// Drops the cases that cannot be taken, or that go where the default goes.
fn fold_switch(m: &mut Module, remarks: &mut Remarks, block: Id) {
    let switch = m.terminator(block);
    let (selector, default) = (m.condition(switch), m.default_target(switch));
    let mut kept = Operands::from_slice(&[selector.into(), default.into()]);
    if let Some(value) = m.constant_bits(selector) {
        kept[1] = m.branch_target(switch, value).into();
    } else if m.scalar(m.ty(selector)).is_some() {
        // The place of the default among the cases matters when one falls into another.
        let may_drop = !m.is_structured()
            || default == m.merge_block(block)
            || m.successors(block).all(|target| target == default);
        kept.extend(
            m.switch_cases(switch).filter(|case| !may_drop || case.1 != default).flat_map(|case| case.2).copied(),
        );
    } else {
        return;
    }
    if kept.len() < m.operand_count(switch) {
        remarks.fired("flow.switch-cases", &[switch], "some of its cases make no difference");
        m.set_operands(switch, &kept);
    }
    if kept.len() == 2 && m.merge_instruction(block).is_none() {
        m.set_branch(block, m.default_target(switch));
    } else if kept.len() == 2 && !m.is_constant(selector) {
        let zero = m.uint_constant(0);
        m.set_operand(switch, 0, zero);
    }
}
