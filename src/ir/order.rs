//! Restores a function's invariants after its edges have changed.

use super::{Func, Id, Module, Operand};
use crate::grammar::Op;

/// Marks in a label's `position` while the blocks are being searched.
const UNSEEN: u32 = u32::MAX;
const REACHED: u32 = u32::MAX - 1;
const PLACED: u32 = u32::MAX - 2;

impl Module {
    /// Every pass that changes an edge ends with this. Afterwards:
    /// - the blocks are in reverse postorder, and each construct is one run of them, with its continue construct
    ///   last and its merge block next;
    /// - a block that cannot run is gone, or, where a header names it, holds only `OpUnreachable` or the back edge;
    /// - each phi has one value for each predecessor.
    pub fn order_blocks(&mut self, func: Func) {
        let old = std::mem::take(&mut self.function_mut(func).blocks);
        if let [only] = old[..] {
            self.inst_mut(only).position = 0;
            self.function_mut(func).blocks = old;
            return;
        }
        old.iter().for_each(|&block| self.inst_mut(block).position = UNSEEN);
        let mut stack = Vec::with_capacity(old.len());
        self.mark_reached(old[0], &mut stack);
        for &block in &old {
            if !self.merge_instruction(block).is_none() && self.inst(block).position == REACHED {
                self.settle_named_blocks(block);
            }
        }
        let blocks = self.reverse_postorder(old[0], old.len());
        for &block in &old {
            if self.inst(block).position != PLACED && !self.is_dead(block) {
                self.remove_block(block);
            }
        }
        for (position, &block) in blocks.iter().enumerate() {
            self.inst_mut(block).position = position as u32;
            self.drop_stale_phi_edges(block);
        }
        self.edits += u64::from(blocks != old);
        self.function_mut(func).blocks = blocks;
    }

    fn mark_reached(&mut self, entry: Id, stack: &mut Vec<Id>) {
        stack.push(entry);
        while let Some(block) = stack.pop() {
            if self.inst(block).position == UNSEEN {
                self.inst_mut(block).position = REACHED;
                stack.extend(self.successors(block));
            }
        }
    }

    /// Empties the merge block and continue target of `header` where they cannot run.
    fn settle_named_blocks(&mut self, header: Id) {
        let unseen = |block: Id| self.inst(block).position == UNSEEN;
        let (merge, target) = (self.merge_block(header), self.continue_target(header));
        let (merge_unseen, target_unseen) = (unseen(merge), unseen(target));
        if !self.is_structured() {
            // Here a merge instruction is only a hint.
            if merge_unseen || target_unseen || merge == target || merge == header {
                self.detach_merge(header);
            }
            return;
        }
        if merge_unseen {
            self.make_stub(merge, Op::Unreachable, &[]);
        }
        if target_unseen {
            self.make_stub(target, Op::Branch, &[header.into()]);
            // A value that arrives from a block that cannot run must not keep anything alive.
            for phi in self.phis(header).collect::<super::Ids>() {
                if self.incoming_from(phi, target) != phi {
                    self.set_incoming(
                        phi,
                        self.incoming(phi).filter(|&(_, from)| from != target).chain([(phi, target)]).collect(),
                    );
                }
            }
        }
    }

    fn make_stub(&mut self, block: Id, op: Op, operands: &[Operand]) {
        let terminator = self.terminator(block);
        let is_stub = self.inst(block).next == terminator
            && self.merge_instruction(block).is_none()
            && self.op(terminator) == op
            && self.operands(terminator).eq(operands.iter().copied());
        if !is_stub {
            self.clear_block(block);
            self.append(block, op, Id::NONE, operands);
        }
    }

    fn reverse_postorder(&mut self, entry: Id, capacity: usize) -> Vec<Id> {
        let mut order = Vec::with_capacity(capacity);
        let mut stack = Vec::with_capacity(capacity);
        stack.push((entry, false));
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
            } else if self.inst(block).position != PLACED {
                self.inst_mut(block).position = PLACED;
                stack.push((block, true));
                stack.extend(self.successors(block).map(|successor| (successor, false)));
                if self.is_structured() {
                    // Searched first, so placed last.
                    let named = [self.continue_target(block), self.merge_block(block)];
                    stack.extend(named.into_iter().filter(|named| !named.is_none()).map(|named| (named, false)));
                }
            }
        }
        order.reverse();
        order
    }

    fn drop_stale_phi_edges(&mut self, block: Id) {
        let mut cursor = self.cursor(block);
        while let Some(phi) = cursor.next(self).filter(|&id| self.op(id) == Op::Phi) {
            let is_edge = |from: Id| !self.is_dead(from) && self.successors(from).any(|target| target == block);
            if !self.incoming(phi).all(|(_, from)| is_edge(from)) {
                self.set_incoming(phi, self.incoming(phi).filter(|&(_, from)| is_edge(from)).collect());
            }
        }
    }
}
