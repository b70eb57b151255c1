//! Restores a function's invariants after its edges have changed.

use super::{Func, Id, Ids, Module, Operands};
use crate::grammar::Op;

/// Marks in a label's `position` while the blocks are being searched.
const UNSEEN: u32 = u32::MAX;
const REACHED: u32 = u32::MAX - 1;
const PLACED: u32 = u32::MAX - 2;

/// A construct that a walk of the ordered blocks is inside.
#[derive(Clone, Copy)]
struct Open {
    header: Id,
    /// The walk has passed this loop's continue target.
    is_continuing: bool,
    /// This construct lies within another loop's continue construct.
    is_in_continue: bool,
}

impl Module {
    /// The driver calls this after a pass has changed an edge; a pass calls it to look at what it made. Afterwards:
    /// - the blocks are in reverse postorder, and each construct is one run of them, with its continue construct
    ///   last and its merge block next;
    /// - a block that cannot run is gone, or, where a header names it, holds only a terminator;
    /// - each phi has one value for each predecessor;
    /// - each `OpSampledImage` is in the block that uses it.
    pub fn order_blocks(&mut self, func: Func) {
        let old = std::mem::take(&mut self.function_mut(func).blocks);
        if let [only] = old[..] {
            self.inst_mut(only).position = 0;
            self.function_mut(func).blocks = old;
            self.function_mut(func).is_disordered = false;
            return;
        }
        old.iter().for_each(|&block| self.inst_mut(block).position = UNSEEN);
        self.mark_reached(old[0], old.len());
        if !self.is_structured() {
            old.iter().for_each(|&block| self.drop_idle_hint(block));
        }
        let (blocks, mut stubs) = self.reverse_postorder(old[0], old.len());
        for &block in &old {
            if self.inst(block).position != PLACED && !self.is_dead(block) {
                self.remove_block(block);
            }
        }
        if !stubs.is_empty() {
            stubs.sort_unstable();
            self.make_stubs(&blocks, &stubs);
        }
        let may_have_phis = self.may_hold(func, Op::Phi);
        for (position, &block) in blocks.iter().enumerate() {
            self.inst_mut(block).position = position as u32;
            if may_have_phis {
                self.drop_stale_phi_edges(block);
            }
        }
        if blocks != old {
            self.changed(blocks[0]);
        }
        self.function_mut(func).blocks = blocks;
        self.function_mut(func).is_disordered = false;
        self.localize_sampled_images(func);
    }

    /// Copies each `OpSampledImage` to the blocks that use it, as the specification asks.
    pub fn localize_sampled_images(&mut self, func: Func) {
        if !self.may_hold(func, Op::SampledImage) || self.function(func).blocks.len() == 1 {
            return;
        }
        self.for_each_instruction(func, |m, id| {
            if m.args(id).all(|arg| m.op(arg) != Op::SampledImage) {
                return;
            }
            for index in 0..m.operand_count(id) {
                let arg = m.arg(id, index);
                if m.op(arg) == Op::SampledImage && m.block_of(arg) != m.block_of(id) && m.op(id) != Op::Phi {
                    let copy = m.duplicate(arg, |operand| operand);
                    m.link_before(id, copy);
                    m.set_operand(id, index, copy);
                }
            }
        });
    }

    fn mark_reached(&mut self, entry: Id, capacity: usize) {
        let mut stack = Vec::with_capacity(capacity);
        stack.push(entry);
        while let Some(block) = stack.pop() {
            if self.inst(block).position == UNSEEN {
                self.inst_mut(block).position = REACHED;
                self.successors(block).for_each(|successor| stack.push(successor));
            }
        }
    }

    /// In a kernel a merge instruction is only a hint, which goes when a block that it names does.
    fn drop_idle_hint(&mut self, header: Id) {
        if self.merge_instruction(header).is_none() {
            return;
        }
        let is_unseen = |block: Id| self.inst(block).position == UNSEEN;
        let (merge, target) = (self.merge_block(header), self.continue_target(header));
        let is_idle = is_unseen(merge) || is_unseen(target) || merge == target || merge == header;
        if !is_unseen(header) && is_idle {
            self.detach_merge(header);
        }
    }

    /// The blocks in order, and those among them that only a merge instruction keeps.
    fn reverse_postorder(&mut self, entry: Id, capacity: usize) -> (Vec<Id>, Ids) {
        let (mut order, mut stubs) = (Vec::with_capacity(capacity), Ids::new());
        let mut stack = Vec::with_capacity(2 * capacity);
        stack.push((entry, false));
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
                continue;
            }
            match std::mem::replace(&mut self.inst_mut(block).position, PLACED) {
                PLACED => {}
                UNSEEN => {
                    stubs.push(block);
                    order.push(block);
                }
                _ => {
                    stack.push((block, true));
                    self.successors(block).for_each(|successor| stack.push((successor, false)));
                    if self.is_structured() && !self.merge_instruction(block).is_none() {
                        // Searched first, so placed last.
                        let named = [self.continue_target(block), self.merge_block(block)];
                        stack.extend(named.into_iter().filter(|named| !named.is_none()).map(|named| (named, false)));
                    }
                }
            }
        }
        order.reverse();
        (order, stubs)
    }

    /// Empties the `stubs`, which are sorted. Every path through a continue construct must lead to the back edge,
    /// even one that is never taken, so a stub in there branches on.
    fn make_stubs(&mut self, blocks: &[Id], stubs: &[Id]) {
        let mut open: Vec<Open> = Vec::new();
        for &block in blocks {
            open.pop_if(|construct| self.merge_block(construct.header) == block);
            if let Some(construct) = open.last_mut() {
                construct.is_continuing |= self.continue_target(construct.header) == block;
            }
            let around = open.last().copied();
            if stubs.binary_search(&block).is_ok() {
                let target = match around {
                    Some(Open { header, is_continuing: true, .. }) => Some(header),
                    Some(Open { header, is_in_continue: true, .. }) => Some(self.merge_block(header)),
                    _ => None,
                };
                self.make_stub(block, target);
            } else if !self.merge_instruction(block).is_none() {
                let is_in_continue = around.is_some_and(|outer| outer.is_continuing || outer.is_in_continue);
                open.push(Open { header: block, is_continuing: self.continue_target(block) == block, is_in_continue });
            }
        }
    }

    fn make_stub(&mut self, block: Id, target: Option<Id>) {
        let op = if target.is_some() { Op::Branch } else { Op::Unreachable };
        let operands: Operands = target.into_iter().map(Into::into).collect();
        let terminator = self.terminator(block);
        let is_stub = self.inst(block).next == terminator
            && self.merge_instruction(block).is_none()
            && self.op(terminator) == op
            && self.operands(terminator).eq(operands.iter().copied());
        if !is_stub {
            self.clear_block(block);
            self.append(block, op, Id::NONE, &operands);
        }
        // A value that arrives from a block that cannot run must not keep anything alive.
        for phi in target.into_iter().flat_map(|target| self.phis(target)).collect::<Ids>() {
            if self.incoming_from(phi, block) != phi {
                let others = self.incoming(phi).filter(|&(_, from)| from != block);
                self.set_incoming(phi, others.chain([(phi, block)]).collect());
            }
        }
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
