//! Blocks: the order of their instructions, their edges, and the edits that keep phis in step with the edges.
//!
//! A block's merge instruction hangs on its label, outside the order, so anything may be put before a terminator.

use super::{Flags, Func, Id, Module, Operand, Operands};
use crate::grammar::{Op, ShaderDebugInfoOp, StorageClass};

/// A phi's values, each with the block that it comes from.
pub type Incoming = smallvec::SmallVec<[(Id, Id); 4]>;

/// Walks one block while it is edited. Instructions added right after the current one are not visited.
pub struct Cursor {
    next: Id,
}

impl Cursor {
    #[inline]
    pub fn next(&mut self, m: &Module) -> Option<Id> {
        loop {
            let (current, inst) = (self.next, m.inst(self.next));
            if !inst.flags.intersects(Flags::DEAD | Flags::NOTE | Flags::BOUNDARY) {
                self.next = inst.next;
                return Some(current);
            } else if inst.flags.contains(Flags::BOUNDARY) {
                return None;
            }
            self.next = inst.next;
        }
    }
}

impl Module {
    #[inline]
    pub fn cursor(&self, block: Id) -> Cursor {
        Cursor { next: self.inst(block).next }
    }

    /// Calls `visit` on each instruction of a function. It may edit instructions, but not the list of blocks.
    #[inline]
    pub fn for_each_instruction(&mut self, func: Func, mut visit: impl FnMut(&mut Module, Id)) {
        for position in 0..self.function(func).blocks.len() {
            let mut cursor = self.cursor(self.function(func).blocks[position]);
            while let Some(id) = cursor.next(self) {
                visit(self, id);
            }
        }
    }

    /// As [`Module::for_each_instruction`], for every function that a pass may touch, changed or not.
    pub fn for_each_editable_instruction(&mut self, mut visit: impl FnMut(&mut Module, Id)) {
        self.visit_editable(&mut visit);
    }

    fn visit_editable(&mut self, visit: &mut dyn FnMut(&mut Module, Id)) {
        for func in self.all_functions() {
            if !self.function(func).frozen {
                self.for_each_instruction(func, &mut *visit);
            }
        }
    }

    pub fn phis(&self, block: Id) -> impl Iterator<Item = Id> + Clone + '_ {
        self.body(block).take_while(|&id| self.op(id) == Op::Phi)
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(&self, phi: Id) -> impl Iterator<Item = (Id, Id)> + Clone + '_ {
        (0..self.operand_count(phi) / 2).map(move |pair| (self.arg(phi, pair * 2), self.arg(phi, pair * 2 + 1)))
    }

    pub fn incoming_from(&self, phi: Id, predecessor: Id) -> Id {
        self.incoming(phi).find(|&(_, from)| from == predecessor).map_or(Id::NONE, |(value, _)| value)
    }

    pub fn set_incoming(&mut self, phi: Id, incoming: Incoming) {
        let operands: Operands = incoming.into_iter().flat_map(|(value, from)| [value.into(), from.into()]).collect();
        self.set_operands(phi, &operands);
    }

    /// The first instruction or note after the phis or the variables.
    pub fn first_after_phis(&self, block: Id) -> Id {
        let leads = |id| matches!(self.op(id), Op::Phi | Op::Variable | Op::UntypedVariableKHR);
        self.inst(self.body(block).take_while(|&id| leads(id)).last().unwrap_or(block)).next
    }

    /// A block's first instruction, which may be a note; its label if it has none.
    #[inline]
    pub fn first_in(&self, block: Id) -> Id {
        self.inst(block).next
    }

    /// A block's last instruction, if it has any but notes.
    #[inline]
    pub fn last_in(&self, block: Id) -> Option<Id> {
        self.preceding(block)
    }

    /// The instruction after `id` in its block.
    pub fn following(&self, id: Id) -> Option<Id> {
        Cursor { next: self.inst(id).next }.next(self)
    }

    /// The instruction before `id` in its block.
    #[inline]
    pub fn preceding(&self, id: Id) -> Option<Id> {
        let mut at = self.inst(id).prev;
        while self.has(at, Flags::NOTE) {
            at = self.inst(at).prev;
        }
        (self.op(at) != Op::Label).then_some(at)
    }

    /// The block of an instruction in a body; for a parameter its function, and for a global none.
    #[inline]
    pub fn block_of(&self, id: Id) -> Id {
        self.inst(id).parent
    }

    /// The function of an instruction in a body.
    pub fn function_of(&self, id: Id) -> Func {
        Func(self.inst(self.block_of(self.block_of(id))).position)
    }

    /// A block's index in its function's list, as of the last [`Module::order_blocks`].
    #[inline]
    pub fn position(&self, block: Id) -> usize {
        self.inst(block).position as usize
    }

    pub fn entry_block(&self, func: Func) -> Id {
        self.function(func).blocks[0]
    }

    #[inline]
    pub fn terminator(&self, block: Id) -> Id {
        self.inst(block).prev
    }

    /// The targets of a block's terminator, with repeats.
    #[inline]
    pub fn successors(&self, block: Id) -> impl DoubleEndedIterator<Item = Id> + Clone + '_ {
        let terminator = self.terminator(block);
        let targets = self.branch_operands(terminator);
        targets
            .iter()
            .filter_map(|&operand| if let Operand::Id(target) = operand { Some(self.resolve(target)) } else { None })
    }

    /// A branch's operands from its first target on.
    #[inline]
    fn branch_operands(&self, terminator: Id) -> &[Operand] {
        match self.op(terminator) {
            Op::Branch => self.raw_operands(terminator),
            Op::BranchConditional | Op::Switch => self.raw_operands(terminator).get(1..).unwrap_or_default(),
            _ => &[],
        }
    }

    /// Whether any edge goes back. The blocks must be in order.
    pub fn has_cycle(&self, func: Func) -> bool {
        let goes_back =
            |&block: &Id| self.successors(block).any(|target| self.position(target) <= self.position(block));
        self.function(func).blocks.iter().any(goes_back)
    }

    /// The labels and targets of a switch's cases, each with its operands.
    pub fn switch_cases(&self, switch: Id) -> impl Iterator<Item = (u64, Id, &[Operand])> + Clone + '_ {
        let width = self.bit_width(self.ty(self.condition(switch))).clamp(1, 64);
        let cases = self.raw_operands(switch)[2..].chunks_exact(width.div_ceil(32) as usize + 1);
        cases.map(move |case| {
            let (mut label, mut target) = (0, Id::NONE);
            for &operand in case.iter().rev() {
                match operand {
                    Operand::Lit(word) => label = label << 32 | u64::from(word),
                    Operand::Id(id) | Operand::MaybeId(id) => target = self.resolve(id),
                }
            }
            (label & u64::MAX >> (64 - width), target, case)
        })
    }

    /// Where a conditional branch or a switch goes when its condition or selector has this value.
    pub fn branch_target(&self, branch: Id, value: u64) -> Id {
        if self.op(branch) == Op::Switch {
            self.switch_cases(branch).find(|case| case.0 == value).map_or(self.default_target(branch), |case| case.1)
        } else {
            self.arg(branch, if value != 0 { 1 } else { 2 })
        }
    }

    /// A header's `OpSelectionMerge` or `OpLoopMerge`.
    #[inline]
    pub fn merge_instruction(&self, block: Id) -> Id {
        self.inst(block).merge
    }

    #[inline]
    pub fn merge_block(&self, header: Id) -> Id {
        self.merge_target(self.merge_instruction(header))
    }

    #[inline]
    pub fn continue_target(&self, header: Id) -> Id {
        self.arg(self.merge_instruction(header), 1)
    }

    #[inline]
    pub fn is_loop_header(&self, block: Id) -> bool {
        self.op(self.merge_instruction(block)) == Op::LoopMerge
    }

    /// Takes the merge instruction off a block, to be attached elsewhere.
    pub fn detach_merge(&mut self, block: Id) -> Id {
        self.changed(block);
        std::mem::take(&mut self.inst_mut(block).merge)
    }

    pub fn attach_merge(&mut self, block: Id, merge: Id) {
        self.changed(block);
        self.inst_mut(block).merge = merge;
        if !merge.is_none() {
            self.inst_mut(merge).parent = block;
        }
    }

    pub fn add_selection_merge(&mut self, header: Id, merge_block: Id) {
        let merge = self.create(Op::SelectionMerge, Id::NONE, &[merge_block.into(), Operand::Lit(0)]);
        self.copy_location(self.terminator(header), merge);
        self.attach_merge(header, merge);
    }

    /// An empty block at the end of the function's list.
    pub fn add_block(&mut self, func: Func) -> Id {
        let label = self.create(Op::Label, Id::NONE, &[]);
        self.start_block(func, label);
        label
    }

    pub(super) fn start_block(&mut self, func: Func, label: Id) {
        let inst = self.inst_mut(label);
        (inst.prev, inst.next) = (label, label);
        self.adopt_block(func, label);
    }

    pub(super) fn adopt_block(&mut self, func: Func, label: Id) {
        let function = self.function_mut(func);
        let (def, position) = (function.def, function.blocks.len() as u32);
        function.blocks.push(label);
        let inst = self.inst_mut(label);
        (inst.parent, inst.position) = (def, position);
        self.changed(label);
    }

    /// A new instruction at the end of a block that has no terminator yet.
    pub fn append(&mut self, block: Id, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.create(op, ty, operands);
        self.copy_location(self.inst(block).prev, id);
        self.link_before(block, id);
        id
    }

    pub fn add_phi(&mut self, block: Id, ty: Id, operands: &[Operand]) -> Id {
        let phi = self.create(Op::Phi, ty, operands);
        self.link_at_start(block, phi);
        phi
    }

    pub fn add_variable(&mut self, func: Func, pointee: Id) -> Id {
        let ty = self.pointer_type(StorageClass::Function, pointee);
        let variable = self.create(Op::Variable, ty, &[Operand::Lit(StorageClass::Function.0)]);
        self.link_at_start(self.entry_block(func), variable);
        variable
    }

    /// Puts `id` before `anchor`; before a label means at the end of that block.
    pub fn link_before(&mut self, anchor: Id, id: Id) {
        let Some(prev) = self.inst(anchor).prev.some() else { return };
        let block = if self.op(anchor) == Op::Label { anchor } else { self.block_of(anchor) };
        self.splice(block, prev, id, anchor);
        self.changed(id);
    }

    /// Puts `id` between two neighbours in the ring of `block`, and records nothing.
    #[inline]
    pub(super) fn splice(&mut self, block: Id, prev: Id, id: Id, next: Id) {
        let inst = self.inst_mut(id);
        (inst.parent, inst.prev, inst.next) = (block, prev, next);
        self.inst_mut(prev).next = id;
        self.inst_mut(next).prev = id;
    }

    pub fn link_after(&mut self, anchor: Id, id: Id) {
        self.link_before(self.inst(anchor).next, id);
    }

    pub fn link_at_start(&mut self, block: Id, id: Id) {
        self.link_after(block, id);
    }

    /// Leaves `id`'s own links, so that a cursor that holds it can go on.
    pub fn unlink(&mut self, id: Id) {
        let super::Inst { prev, next, op, .. } = *self.inst(id);
        if !prev.is_none() && op != Op::Label {
            self.inst_mut(prev).next = next;
            self.inst_mut(next).prev = prev;
        }
    }

    pub fn move_before(&mut self, anchor: Id, id: Id) {
        self.unlink(id);
        self.link_before(anchor, id);
    }

    /// Moves `first` and all that follows it in its block to just before `anchor`.
    pub fn move_tail_before(&mut self, anchor: Id, first: Id) {
        let mut at = first;
        while self.op(at) != Op::Label {
            let next = self.inst(at).next;
            self.move_before(anchor, at);
            at = next;
        }
    }

    /// Removes a block and all that it holds. It stays in its function's list until the blocks are ordered.
    pub fn remove_block(&mut self, block: Id) {
        self.clear_block(block);
        self.remove(block);
    }

    pub fn clear_block(&mut self, block: Id) {
        while self.inst(block).next != block {
            self.remove(self.inst(block).next);
        }
        self.detach_merge(block);
    }

    /// Makes the terminator a plain branch. Phis of the targets that it loses are mended when the blocks are ordered.
    pub fn set_branch(&mut self, block: Id, target: Id) {
        self.rewrite(self.terminator(block), Op::Branch, &[target.into()]);
    }

    /// Sends the edges from `block` to `old` to `new`. The caller sees to the phis.
    pub fn retarget(&mut self, block: Id, old: Id, new: Id) {
        self.map_args(self.terminator(block), |target| if target == old { new } else { target });
    }

    /// Tells the phis of `block`'s successors that the edges from `old` now come from `block`.
    pub fn take_over_edges(&mut self, block: Id, old: Id) {
        let mut successors: super::Ids = self.successors(block).collect();
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            let mut cursor = self.cursor(successor);
            while let Some(phi) = cursor.next(self).filter(|&id| self.op(id) == Op::Phi) {
                self.map_args(phi, |from| if from == old { block } else { from });
            }
        }
    }

    /// Moves `first` and what follows it, with a selection's merge instruction, to a new block, and branches there.
    pub fn split_block(&mut self, func: Func, first: Id) -> Id {
        let (block, tail) = (self.block_of(first), self.add_block(func));
        self.move_tail_before(tail, first);
        if !self.is_loop_header(block) {
            let merge = self.detach_merge(block);
            self.attach_merge(tail, merge);
        }
        let branch = self.append(block, Op::Branch, Id::NONE, &[tail.into()]);
        self.copy_location(first, branch);
        if self.has_debug_info_set() && block == self.entry_block(func) {
            // This note must stay in the function's first block.
            let is_definition = |&id: &Id| self.debug_op(id) == Some(ShaderDebugInfoOp::DebugFunctionDefinition);
            if let Some(definition) = self.body_with_notes(tail).find(is_definition) {
                self.move_before(branch, definition);
            }
        }
        self.take_over_edges(tail, block);
        tail
    }

    /// Starts a switch with only a default just before `first`, so that what follows can break to `merge`.
    pub fn open_breakable(&mut self, func: Func, first: Id, merge: Id) {
        let header = self.block_of(first);
        let (body, zero) = (self.split_block(func, first), self.uint_constant(0));
        self.rewrite(self.terminator(header), Op::Switch, &[zero.into(), body.into()]);
        self.add_selection_merge(header, merge);
    }

    /// A new block that takes the edges from `predecessors`, which are sorted, to `block`, and branches there.
    pub fn split_edges(&mut self, func: Func, block: Id, predecessors: &[Id]) -> Id {
        let between = self.add_block(func);
        self.append(between, Op::Branch, Id::NONE, &[block.into()]);
        for &predecessor in predecessors {
            self.retarget(predecessor, block, between);
        }
        for phi in self.phis(block).collect::<super::Ids>() {
            let (mut moved, mut kept) = (Operands::new(), Operands::new());
            for (value, from) in self.incoming(phi) {
                let side = if predecessors.binary_search(&from).is_ok() { &mut moved } else { &mut kept };
                side.extend([value.into(), from.into()]);
            }
            let joined = self.add_phi(between, self.ty(phi), &moved);
            self.copy_decorations(phi, joined);
            kept.extend([joined.into(), between.into()]);
            self.set_operands(phi, &kept);
        }
        between
    }

    /// Replaces the phis of a block that only `predecessor` leads to.
    pub fn settle_phis(&mut self, block: Id, predecessor: Id) {
        for phi in self.phis(block).collect::<super::Ids>() {
            self.replace(phi, self.incoming_from(phi, predecessor));
        }
    }

    /// Appends `next`, whose only predecessor is `block`, to `block`, which takes over its part in any construct.
    pub fn absorb_block(&mut self, block: Id, next: Id) {
        self.settle_phis(next, block);
        self.remove(self.terminator(block));
        self.move_tail_before(block, self.inst(next).next);
        if let Some(merge) = self.detach_merge(next).some() {
            self.attach_merge(block, merge);
        }
        self.note_successor(next, block);
        self.remove(next);
        self.inst_mut(next).replacement = block;
    }
}
