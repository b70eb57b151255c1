//! The cost of a whole module: one run of each entry point or export, with every call inlined, as a driver has it.

use super::{Frequencies, LIVE_SCALARS_PER_OPERATION, is_fusable, of, scalars};
use crate::analysis::{CallGraph, effects};
use crate::grammar::Op;
use crate::ir::{Func, Id, IdMap, Module};

/// This many scalars fit in the registers of a GPU that runs all the invocations that it can.
const FREE_SCALARS: u32 = 32;

/// The blocks must be [in order](Module::order_blocks).
pub fn estimate(m: &Module) -> u64 {
    let mut walk = Walk { costs: vec![0.0; m.func_limit()], ..Walk::default() };
    match m.functions().nth(1) {
        Some(_) => CallGraph::new(m).bottom_up().iter().for_each(|&func| walk.weigh(m, func)),
        None => m.functions().for_each(|func| walk.weigh(m, func)),
    }
    let exports = m.functions().filter(|&func| m.linkage(m.function(func).def).is_some());
    let entries = m.entry_points().filter_map(|entry| m.as_function(m.entry_function(entry)));
    entries.chain(exports).map(|func| walk.costs[func.index()]).sum::<f32>().round() as u64
}

#[derive(Default)]
struct Walk {
    /// By function.
    costs: Vec<f32>,
    frequencies: Frequencies,
    /// The values that an instruction further on needs, each with its number of scalars.
    needed: IdMap<u32>,
    live: u32,
}

impl Walk {
    /// Goes backwards, so that what nothing needs costs nothing.
    fn weigh(&mut self, m: &Module, func: Func) {
        let function = m.function(func);
        if function.frozen {
            return;
        }
        self.frequencies.compute(m, func);
        self.live = 0;
        if m.may_hold(func, Op::Phi) {
            function.blocks.iter().for_each(|&block| self.need_returning_values(m, block));
        }
        let (mut total, mut most_live) = (0.0, 0);
        for &block in function.blocks.iter().rev() {
            let mut work = 0.0;
            for id in std::iter::successors(Some(m.terminator(block)), |&id| m.preceding(id)) {
                if let Some(scalars) = self.needed.get(id) {
                    self.live = self.live.saturating_sub(scalars);
                } else if effects(m, id).is_removable() {
                    continue;
                }
                work += of(m, id) as f32 + m.callee(id).map_or(0.0, |callee| self.costs[callee.index()]);
                self.need_operands(m, id);
                most_live = most_live.max(self.live);
            }
            total += work * self.frequencies.runs(m, block);
        }
        self.costs[func.index()] = total + (most_live.saturating_sub(FREE_SCALARS) / LIVE_SCALARS_PER_OPERATION) as f32;
    }

    /// A value that goes round a loop is needed before the walk meets its phi.
    fn need_returning_values(&mut self, m: &Module, block: Id) {
        for phi in m.phis(block) {
            let returning = m.incoming(phi).filter(|&(_, from)| m.position(from) >= m.position(block));
            returning.for_each(|(value, _)| self.need(m, value));
        }
    }

    /// A sum takes the operands of the product that it fuses with, which then costs nothing.
    #[inline]
    fn need_operands(&mut self, m: &Module, id: Id) {
        let is_sum = matches!(m.op(id), Op::FAdd | Op::FSub);
        let fused = if is_sum { m.args(id).find(|&arg| is_fusable(m, arg)) } else { None };
        for arg in m.args(id) {
            if Some(arg) == fused {
                m.args(arg).for_each(|factor| self.need(m, factor));
            } else {
                self.need(m, arg);
            }
        }
    }

    #[inline]
    fn need(&mut self, m: &Module, value: Id) {
        if !m.is_global(value) && !self.needed.contains(value) {
            let scalars = scalars(m, m.ty(value));
            self.needed.insert(value, scalars);
            self.live = self.live.saturating_add(scalars);
        }
    }
}
