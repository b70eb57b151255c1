//! How often each value of one function is used. The counts decide what pays, never what is correct.

use crate::analysis::cost::Frequencies;
use crate::analysis::effects;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module};

#[derive(Default)]
pub struct Uses {
    /// By id. Only the counts of the function's own values mean anything.
    counts: Vec<u32>,
    released: Vec<Id>,
    /// Set while blocks must make no difference.
    loops: Option<Frequencies>,
}

impl Uses {
    /// Counts the uses among a function's instructions, apart from those by dead code.
    pub fn count(&mut self, m: &Module, func: Func, order: &[Id]) {
        self.counts.resize(m.id_limit(), 0);
        let counts = &mut self.counts[..];
        m.function(func).params.iter().chain(order).for_each(|id| counts[id.index()] = 0);
        if m.may_hold(func, Op::Phi) {
            order.iter().filter(|&&id| m.op(id) == Op::Phi).for_each(|&phi| add(counts, m, phi));
        }
        for &id in order.iter().rev() {
            if m.op(id) != Op::Phi && (counts[id.index()] > 0 || !is_disposable(m, id)) {
                add(counts, m, id);
            }
        }
    }

    /// With a function, all in one of its loops is near. Without, only what is in one block.
    pub fn ignore_blocks_of(&mut self, m: &Module, func: Option<Func>) {
        self.loops = func.filter(|&func| m.function(func).blocks.len() > 1).map(|func| {
            let mut loops = Frequencies::default();
            loops.compute(m, func);
            loops
        });
    }

    #[inline]
    pub fn is_near(&self, m: &Module, value: Id, user: Id) -> bool {
        let (home, block) = (m.block_of(value), m.block_of(user));
        let shares_loop =
            |loops: &Frequencies| m.op(home) == Op::Label && loops.loop_of(m, home) == loops.loop_of(m, block);
        home == block || self.loops.as_ref().is_some_and(shares_loop)
    }

    #[inline]
    pub fn of(&self, id: Id) -> u32 {
        self.counts.get(id.index()).copied().unwrap_or(0)
    }

    /// Counts the uses that a new or rewritten instruction makes.
    pub fn acquire(&mut self, m: &Module, user: Id) {
        self.counts.resize(m.id_limit(), 0);
        add(&mut self.counts, m, user);
    }

    /// Gives `new` the uses of `old`.
    pub fn transfer(&mut self, m: &Module, old: Id, new: Id) {
        self.counts.resize(m.id_limit(), 0);
        self.counts[new.index()] = std::mem::take(&mut self.counts[old.index()]).wrapping_add(self.of(new));
    }

    /// Forgets one use of each value, and the uses made by whatever dies of that.
    pub fn release(&mut self, m: &Module, values: &[Id]) {
        self.released.extend_from_slice(values);
        while let Some(id) = self.released.pop() {
            let count = &mut self.counts[id.index()];
            let was_last = *count == 1;
            *count = count.saturating_sub(1);
            if was_last && !m.is_global(id) && m.op(id) != Op::Phi && is_disposable(m, id) {
                self.released.extend(m.args(id));
            }
        }
    }
}

#[inline(always)]
fn add(counts: &mut [u32], m: &Module, user: Id) {
    for arg in m.args(user) {
        counts[arg.index()] = counts[arg.index()].wrapping_add(1);
    }
}

#[inline]
fn is_disposable(m: &Module, id: Id) -> bool {
    !m.ty(id).is_none() && effects(m, id).is_removable()
}
