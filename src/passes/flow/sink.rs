//! Moves work into the one arm of a branch that needs it. It never enters or leaves a loop, and only what cannot
//! change is loaded later.

use crate::analysis::cost::Frequencies;
use crate::analysis::{Behaviour, CallGraph, Cfg, Constructs, motion};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, IdMap, Module, Remarks};
use crate::passes::{Context, repair};

/// How many blocks up the dominator tree a place is looked for.
const MAX_CLIMB: usize = 32;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |sinker: &mut Sinker, m, cx, func| {
        let is_selection = |&block: &Id| m.op(m.merge_instruction(block)) == Op::SelectionMerge;
        if m.is_structured() && m.function(func).blocks.iter().any(is_selection) {
            let (edits, (calls, remarks)) = (m.edits(), cx.calls_and_remarks(m));
            sinker.sink(m, remarks, calls, func);
            if m.edits() != edits && m.has_debug_info_set() {
                repair::dominance(m, func);
            }
        }
    });
    Ok(())
}

#[derive(Default)]
struct Sinker {
    cfg: Cfg,
    constructs: Constructs,
    frequencies: Frequencies,
    /// The position of the last block that dominates every use of a value.
    needed_in: IdMap<usize>,
    /// What feeds a derivative or the like, whose neighbours may not take the branch.
    seen_by_others: IdMap<()>,
}

impl Sinker {
    /// Goes backwards, so that an operand follows its user.
    fn sink(&mut self, m: &mut Module, remarks: &mut Remarks, calls: &CallGraph, func: Func) {
        self.cfg.compute(m, func);
        self.constructs.compute(m, func);
        self.frequencies.compute(m, func);
        self.needed_in.clear();
        self.seen_by_others.clear();
        for phi in m.function(func).blocks.iter().flat_map(|&block| m.phis(block)) {
            m.incoming(phi).for_each(|(value, from)| self.need(m, value, m.position(from)));
        }
        for position in (0..m.function(func).blocks.len()).rev() {
            let mut next = Some(m.terminator(m.function(func).blocks[position]));
            while let Some(id) = next {
                next = m.preceding(id);
                if let Some(arm) = self.arm_for(m, func, id)
                    && motion::may_delay(m, calls, id)
                    && remarks.fire("sink.into-arm", &[id], "only one arm of a branch needs it, so it is done there")
                {
                    m.relocate(m.first_after_phis(arm), id);
                }
                if self.seen_by_others.contains(id) || calls.effects(m, id).is(Behaviour::CONVERGENT) {
                    m.args(id).for_each(|arg| _ = self.seen_by_others.insert(arg, ()));
                }
                if m.op(id) != Op::Phi {
                    m.args(id).for_each(|arg| self.need(m, arg, m.position(m.block_of(id))));
                }
            }
        }
    }

    fn need(&mut self, m: &Module, value: Id, block: usize) {
        if !m.is_global(value) && !m.ty(value).is_none() {
            let so_far = self.needed_in.get(value).filter(|&so_far| so_far != block);
            let runs = self.cfg.can_run(block) && so_far.is_none_or(|so_far| self.cfg.can_run(so_far));
            let both = if runs { so_far.map_or(block, |so_far| self.cfg.common_dominator(so_far, block)) } else { 0 };
            self.needed_in.insert(value, both);
        }
    }

    /// The last block in the same loop, and under more branches, that comes before every use of `id`.
    fn arm_for(&self, m: &Module, func: Func, id: Id) -> Option<Id> {
        let home = m.block_of(id);
        let last = self.needed_in.get(id).filter(|_| !self.seen_by_others.contains(id))?;
        let own_loop = if m.is_loop_header(home) { home } else { self.constructs.of(m, home).in_loop };
        let above = std::iter::successors(Some(last), |&at| self.cfg.dominator(at)).take(MAX_CLIMB);
        above.take_while(|&at| at > m.position(home)).map(|at| m.function(func).blocks[at]).find(|&block| {
            let nesting = self.constructs.of(m, block);
            nesting.in_loop == own_loop
                && !nesting.in_continue
                && !m.is_loop_header(block)
                && self.frequencies.branches(m, block) > self.frequencies.branches(m, home)
        })
    }
}
