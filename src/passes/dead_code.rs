//! Removes what nothing needs, by marking from the instructions that have effects. Cycles of phis go too, and so
//! does a local that is only ever written. Branches are left to the control-flow passes.

use super::Context;
use crate::analysis::pointers::local_behind;
use crate::analysis::{Behaviour, CallGraph};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, IdMap, Module};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |sweep: &mut Sweep, m, cx, func| {
        let (calls, remarks) = cx.calls_and_remarks(m);
        sweep.mark(m, calls, func);
        for &id in sweep.passed_over.iter().rev().filter(|&&id| !sweep.is_needed(id)) {
            remarks.fired("dead-code.unused", &[id], "nothing needs this");
            m.remove(id);
        }
    });
    Ok(())
}

#[derive(Default)]
struct Sweep {
    /// False for what the walk has passed over, until something needs it.
    needed: IdMap<bool>,
    passed_over: Vec<Id>,
    /// What has turned out to be needed after it was passed over.
    revived: Vec<Id>,
    /// The stores to each local form a list, from the variable through `next_store`. They live if it does.
    next_store: IdMap<Id>,
}

impl Sweep {
    /// Goes backwards, so that nearly every instruction is met after all its users.
    fn mark(&mut self, m: &mut Module, calls: &CallGraph, func: Func) {
        self.needed.clear();
        self.passed_over.clear();
        self.next_store.clear();
        for position in (0..m.function(func).blocks.len()).rev() {
            let mut next = m.last_in(m.function(func).blocks[position]);
            while let Some(id) = next {
                next = m.preceding(id);
                if self.is_needed(id) || self.has_lasting_effect(m, calls, id) {
                    self.keep_operands(m, id);
                } else {
                    self.needed.insert(id, false);
                    self.passed_over.push(id);
                }
            }
        }
        while let Some(id) = self.revived.pop() {
            self.keep_operands(m, id);
        }
    }

    #[inline]
    fn is_needed(&self, id: Id) -> bool {
        self.needed.get(id) == Some(true)
    }

    /// A plain store to a local that nothing needs so far has none, and joins that local's list.
    #[inline]
    fn has_lasting_effect(&mut self, m: &Module, calls: &CallGraph, id: Id) -> bool {
        let effects = calls.effects(m, id);
        if effects.is_removable() {
            return false;
        }
        let is_plain_store =
            matches!(m.op(id), Op::Store | Op::LifetimeStart | Op::LifetimeStop) && !effects.is(Behaviour::REQUIRED);
        let local = is_plain_store.then(|| local_behind(m, m.pointer(id))).flatten();
        let Some(local) = local.filter(|&local| !self.is_needed(local)) else { return true };
        let first = std::mem::replace(self.next_store.entry(local), id);
        self.next_store.insert(id, first);
        false
    }

    #[inline(always)]
    fn keep_operands(&mut self, m: &mut Module, id: Id) {
        m.shorten_args(id, |arg| self.need(arg));
        if let Some(store) = self.next_store.get(id).and_then(Id::some) {
            self.need(store);
        }
    }

    #[inline]
    fn need(&mut self, id: Id) {
        if self.needed.replace(id, true) == Some(false) {
            self.revived.push(id);
        }
    }
}
