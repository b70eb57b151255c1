//! What has been edited. Every editing operation reports here, so no pass has to say what it touched.

use super::{Func, Id, Module};
use crate::grammar::Op;

#[derive(Default)]
pub(super) struct Changes {
    /// Rises with every edit. Each version below is its value at some edit.
    pub count: u64,
    /// The latest edit of a type or a constant, which any function may use.
    shared_version: u64,
    /// The latest edit or removal of an `OpFunction`.
    signatures_version: u64,
    /// Debug information may name a variable or a function that is no longer at the module's level.
    pub lost_global: bool,
    /// While tracing, each instruction that was replaced or copied, with what stands for it.
    successors: Option<Vec<(u32, u32)>>,
}

impl Module {
    /// Rises with every change.
    pub fn edits(&self) -> u64 {
        self.changes.count
    }

    /// Differs after any change that a pass over this function could see.
    #[inline]
    pub fn version(&self, func: Func) -> u64 {
        self.function(func).version.max(self.changes.shared_version)
    }

    /// Differs after a function has gone, or has had its type changed.
    pub fn signatures_version(&self) -> u64 {
        self.changes.signatures_version
    }

    /// Records an edit of `id`, which must still be in its place.
    #[inline]
    pub(super) fn changed(&mut self, id: Id) {
        self.changes.count += 1;
        let (op, count) = (self.op(id), self.changes.count);
        let mut owner = id;
        // At most from an annotation to its target, its block and its function.
        for _ in 0..3 {
            let Some(parent) = self.inst(owner).parent.some() else { break };
            owner = parent;
        }
        if let Some(func) = self.as_function(owner) {
            let function = self.function_mut(func);
            function.version = count;
            function.opcodes.insert(op);
            function.is_disordered |= op.is_branch() || matches!(op, Op::Label | Op::SelectionMerge | Op::LoopMerge);
            if op == Op::Function {
                self.changes.signatures_version = count;
            }
        } else {
            self.forget_parts_of(owner);
            if op.is_type() || op.is_constant() {
                self.changes.shared_version = count;
            }
        }
    }

    /// Makes the module count as it was loaded.
    pub(super) fn forget_edits(&mut self) {
        self.changes = Changes::default();
        self.functions.iter_mut().for_each(|function| function.version = 0);
    }

    #[cfg(test)]
    pub fn forget_opcodes(&mut self, func: Func) {
        self.function_mut(func).opcodes = Default::default();
    }

    /// For work that only makes constants in order to reason about them, which is no change to the code.
    pub fn without_counting_edits<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.changes.count;
        let result = work(self);
        self.changes.count = count;
        result
    }

    /// Restores the invariants that edits may leave broken for a while. The driver calls it after every pass.
    pub fn settle(&mut self) {
        for func in self.all_functions() {
            self.settle_function(func);
        }
        if std::mem::take(&mut self.changes.lost_global) {
            self.forget_missing_globals();
        }
    }

    #[inline]
    pub fn settle_function(&mut self, func: Func) {
        let function = self.function(func);
        if function.is_disordered && !function.frozen && !function.blocks.is_empty() {
            self.order_blocks(func);
        }
    }

    pub fn start_noting_successors(&mut self) {
        self.changes.successors = Some(Vec::new());
    }

    /// Tells a trace that `new` stands for `old`.
    #[inline]
    pub fn note_successor(&mut self, old: Id, new: Id) {
        if let Some(successors) = &mut self.changes.successors {
            successors.push((old.0, new.0));
        }
    }

    pub fn take_successors(&mut self) -> Vec<(u32, u32)> {
        self.changes.successors.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
