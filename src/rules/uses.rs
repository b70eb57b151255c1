//! How often each value of one function is used. The counts decide what pays, never what is correct.

use crate::analysis::effects;
use crate::grammar::Op;
use crate::ir::{Id, IdMap, Module};

#[derive(Default)]
pub struct Uses {
    counts: IdMap<u32>,
    released: Vec<Id>,
}

impl Uses {
    /// Counts the uses among a function's instructions, apart from those by dead code.
    pub fn count(&mut self, m: &Module, order: &[Id]) {
        self.counts.clear();
        order.iter().filter(|&&id| m.op(id) == Op::Phi).for_each(|&phi| self.acquire(m, phi));
        for &id in order.iter().rev() {
            if m.op(id) != Op::Phi && (self.of(id) > 0 || !is_disposable(m, id)) {
                self.acquire(m, id);
            }
        }
    }

    #[inline]
    pub fn of(&self, id: Id) -> u32 {
        self.counts.get(id).unwrap_or(0)
    }

    /// Counts the uses that `user` makes.
    #[inline]
    pub fn acquire(&mut self, m: &Module, user: Id) {
        m.args(user).for_each(|arg| *self.counts.entry(arg) += 1);
    }

    /// Gives `new` the uses of `old`.
    pub fn transfer(&mut self, old: Id, new: Id) {
        *self.counts.entry(new) += std::mem::take(self.counts.entry(old));
    }

    /// Forgets one use of each value, and the uses made by whatever dies of that.
    pub fn release(&mut self, m: &Module, values: &[Id]) {
        self.released.extend_from_slice(values);
        while let Some(id) = self.released.pop() {
            let count = self.counts.entry(id);
            let was_last = *count == 1;
            *count = count.saturating_sub(1);
            if was_last && !m.is_global(id) && m.op(id) != Op::Phi && is_disposable(m, id) {
                self.released.extend(m.args(id));
            }
        }
    }
}

#[inline]
fn is_disposable(m: &Module, id: Id) -> bool {
    !m.ty(id).is_none() && effects(m, id).is_removable()
}
