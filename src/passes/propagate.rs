//! Sparse conditional constant propagation: assumes that a value is constant, and an edge never taken, until shown
//! otherwise. That finds the constants that go round loops, or hang on one another through branches.

use super::Context;
use crate::analysis::FloatRules;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Func, Id, IdMap, Module};
use crate::rules::fold;

/// Each sweep settles one more level of loops. A function that needs more is left alone.
const MAX_SWEEPS: usize = 8;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut facts = Facts::default();
    cx.each_function(m, |m, cx, func| {
        let blocks = &m.function(func).blocks;
        // Without a phi of a constant, plain folding finds as much.
        let is_seed = |phi| m.args(phi).any(|arg| m.is_constant(arg));
        let has_seed = m.may_hold(func, Op::Phi) && blocks[1..].iter().any(|&block| m.phis(block).any(is_seed));
        if !has_seed || !m.without_counting_edits(|m| facts.solve(m, &cx.floats, func)) {
            return;
        }
        m.for_each_instruction(func, |m, id| {
            if let Some(constant) = facts.values.get(id).and_then(Id::some) {
                cx.remarks.fired(
                    "propagate.constant",
                    &[id, constant],
                    "it has this value on every path that can be taken",
                );
                m.replace(id, constant);
            }
        });
    });
    Ok(())
}

#[derive(Default)]
struct Facts {
    /// Absent: not yet seen to run. None: varies. Otherwise its one value.
    values: IdMap<Id>,
    reached: Vec<bool>,
}

impl Facts {
    /// Returns whether the facts settled.
    fn solve(&mut self, m: &mut Module, floats: &FloatRules, func: Func) -> bool {
        self.values.clear();
        self.reached.clear();
        self.reached.resize(m.function(func).blocks.len(), false);
        self.reached[0] = true;
        (0..MAX_SWEEPS).any(|_| !self.sweep(m, floats, func))
    }

    /// Returns whether another sweep is needed.
    fn sweep(&mut self, m: &mut Module, floats: &FloatRules, func: Func) -> bool {
        let mut again = false;
        for position in 0..self.reached.len() {
            let block = m.function(func).blocks[position];
            if !self.reached[position] {
                continue;
            }
            let mut cursor = m.cursor(block);
            while let Some(id) = cursor.next(m) {
                if self.values.get(id) != Some(Id::NONE) {
                    let value = match m.op(id) {
                        Op::Phi if m.allows(id, Edit::Replace) => self.meet(m, id),
                        Op::Phi => Id::NONE,
                        _ => self.evaluate(m, floats, id),
                    };
                    let is_same = self.values.get(id).is_none_or(|old| old == value);
                    self.values.insert(id, if is_same { value } else { Id::NONE });
                }
            }
            for target in m.successors(block).filter(|&target| self.takes(m, block, target)).collect::<crate::ir::Ids>()
            {
                let was_reached = std::mem::replace(&mut self.reached[m.position(target)], true);
                let is_stale = |phi| self.values.get(phi).is_some_and(|old| !old.is_none() && old != self.meet(m, phi));
                again |= m.position(target) <= position && (!was_reached || m.phis(target).any(is_stale));
            }
        }
        again
    }

    /// The constant that `id` is so far, or none.
    #[inline]
    fn constant(&self, m: &Module, id: Id) -> Id {
        if m.is_constant(id) { id } else { self.values.get(id).unwrap_or_default() }
    }

    fn takes(&self, m: &Module, from: Id, to: Id) -> bool {
        let branch = m.terminator(from);
        match m.constant_bits(self.constant(m, m.condition(branch))) {
            Some(value) => m.branch_target(branch, value) == to,
            None => true,
        }
    }

    fn meet(&self, m: &Module, phi: Id) -> Id {
        let arriving = m
            .incoming(phi)
            .filter(|&(_, from)| self.values.contains(m.terminator(from)) && self.takes(m, from, m.block_of(phi)));
        arriving
            .map(|(value, _)| self.constant(m, value))
            .reduce(|a, b| if a == b { a } else { Id::NONE })
            .unwrap_or_default()
    }

    #[inline]
    fn evaluate(&self, m: &mut Module, floats: &FloatRules, id: Id) -> Id {
        let is_known = |arg| m.op(arg) == Op::ExtInstImport || !self.constant(m, arg).is_none();
        if m.ty(id).is_none() || !m.args(id).all(is_known) {
            return Id::NONE;
        }
        let value_of = |arg| self.values.get(arg).and_then(Id::some).unwrap_or(arg);
        fold(m, floats, id, &value_of).filter(|&value| m.is_constant(value)).unwrap_or_default()
    }
}
