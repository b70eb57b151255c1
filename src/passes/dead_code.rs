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
        sweep.mark(m, cx.calls(m), func);
        m.for_each_instruction(func, |m, id| {
            if sweep.live.contains(id) {
                m.map_args(id, |arg| arg);
            } else {
                cx.remarks.fired("dead-code.unused", &[id], "nothing needs this");
                m.remove(id);
            }
        });
    });
    Ok(())
}

#[derive(Default)]
struct Sweep {
    live: IdMap<()>,
    pending: Vec<Id>,
    /// The stores to each local form a list, from the variable through `next_store`. They live if it does.
    next_store: IdMap<Id>,
}

impl Sweep {
    fn mark(&mut self, m: &Module, calls: &CallGraph, func: Func) {
        self.live.clear();
        self.next_store.clear();
        for id in m.instructions(func) {
            let effects = calls.effects(m, id);
            if effects.is_removable() {
                continue;
            }
            let is_plain_store = matches!(m.op(id), Op::Store | Op::LifetimeStart | Op::LifetimeStop)
                && !effects.is(Behaviour::REQUIRED);
            match is_plain_store.then(|| local_behind(m, m.arg(id, 0))).flatten() {
                Some(variable) => {
                    let first = std::mem::replace(self.next_store.entry(variable), id);
                    self.next_store.insert(id, first);
                }
                None => self.need(id),
            }
        }
        while let Some(id) = self.pending.pop() {
            m.args(id).filter(|&arg| !m.is_global(arg)).for_each(|arg| self.need(arg));
            if let Some(store) = self.next_store.get(id).and_then(Id::some) {
                self.need(store);
            }
        }
    }

    #[inline]
    fn need(&mut self, id: Id) {
        if self.live.insert(id, ()) {
            self.pending.push(id);
        }
    }
}
