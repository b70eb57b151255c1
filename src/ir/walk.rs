//! The iterators that every pass uses.

use std::ops::Range;
use std::slice::Iter;

use super::{Flags, Func, Id, Module, Operand, Section};
use crate::grammar::Op;

/// The instructions of a run of blocks.
#[derive(Clone)]
pub struct Instructions<'m> {
    m: &'m Module,
    next: Id,
    later_blocks: Iter<'m, Id>,
    /// Always has [`Flags::BOUNDARY`].
    skipped: Flags,
}

impl Iterator for Instructions<'_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        loop {
            let (id, inst) = (self.next, self.m.inst(self.next));
            if !inst.flags.intersects(self.skipped) {
                self.next = inst.next;
                return Some(id);
            }
            let is_at_end = inst.flags.contains(Flags::BOUNDARY);
            self.next = if is_at_end { self.m.first_in(*self.later_blocks.next()?) } else { inst.next };
        }
    }
}

/// The ids among an instruction's operands.
#[derive(Clone)]
pub struct Args<'m> {
    m: &'m Module,
    operands: Iter<'m, Operand>,
}

impl Iterator for Args<'_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        loop {
            if let Operand::Id(arg) | Operand::MaybeId(arg) = *self.operands.next()? {
                return Some(self.m.resolve(arg));
            }
        }
    }
}

/// The live instructions of a section.
#[derive(Clone)]
pub struct Members<'m> {
    m: &'m Module,
    ids: Iter<'m, Id>,
}

impl Members<'_> {
    /// As `collect`, with one allocation.
    pub fn to_vec(&self) -> Vec<Id> {
        let mut all = Vec::with_capacity(self.ids.len());
        all.extend(self.clone());
        all
    }
}

impl Iterator for Members<'_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        loop {
            let id = *self.ids.next()?;
            // An annotation lives as long as its target does.
            if !self.m.is_dead(id) && !self.m.is_dead(self.m.inst(id).parent) {
                return Some(id);
            }
        }
    }
}

impl Module {
    /// A block's instructions, from its phis to its terminator, without debug information.
    #[inline]
    pub fn body(&self, block: Id) -> Instructions<'_> {
        Instructions { skipped: Flags::BOUNDARY | Flags::NOTE, ..self.body_with_notes(block) }
    }

    #[inline]
    pub fn body_with_notes(&self, block: Id) -> Instructions<'_> {
        Instructions { m: self, next: self.first_in(block), later_blocks: [].iter(), skipped: Flags::BOUNDARY }
    }

    /// The instructions of all of a function's blocks, without debug information.
    #[inline]
    pub fn instructions(&self, func: Func) -> Instructions<'_> {
        self.instructions_in(&self.function(func).blocks)
    }

    /// Those of a function's instructions that have this opcode.
    #[inline]
    pub fn instructions_with(&self, func: Func, op: Op) -> impl Iterator<Item = Id> + '_ {
        let blocks = if self.may_hold(func, op) { &self.function(func).blocks[..] } else { &[] };
        self.instructions_in(blocks).filter(move |&id| self.op(id) == op)
    }

    #[inline]
    fn instructions_in<'m>(&'m self, blocks: &'m [Id]) -> Instructions<'m> {
        Instructions { m: self, next: Id::NONE, later_blocks: blocks.iter(), skipped: Flags::BOUNDARY | Flags::NOTE }
    }

    /// Every id among the operands.
    #[inline]
    pub fn args(&self, id: Id) -> Args<'_> {
        Args { m: self, operands: self.raw_operands(id).iter() }
    }

    /// The operands at these indices, up to the first that is missing or is no id.
    #[inline]
    pub fn run_of_ids(&self, id: Id, indices: Range<usize>) -> impl Iterator<Item = Id> + '_ {
        let operands = self.raw_operands(id);
        let wanted = operands.get(indices.start..indices.end.min(operands.len())).unwrap_or_default();
        wanted.iter().map_while(|&operand| if let Operand::Id(arg) = operand { self.resolve(arg).some() } else { None })
    }

    /// The ids among the first `count` operands, each with its index.
    #[inline]
    pub fn for_each_arg(&self, id: Id, count: usize, mut visit: impl FnMut(usize, Id)) {
        let operands = self.raw_operands(id);
        for (index, &operand) in operands[..count.min(operands.len())].iter().enumerate() {
            if let Operand::Id(arg) | Operand::MaybeId(arg) = operand {
                visit(index, self.resolve(arg));
            }
        }
    }

    /// The live instructions of a section.
    #[inline]
    pub fn section(&self, section: Section) -> Members<'_> {
        Members { m: self, ids: self.sections[section as usize].iter() }
    }
}
