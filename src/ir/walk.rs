//! The iterators that every pass uses.

use std::slice::Iter;

use super::{Flags, Func, Id, Module, Operand, Section};
use crate::grammar::Op;

/// The instructions of a run of blocks.
#[derive(Clone)]
pub struct Instructions<'m> {
    m: &'m Module,
    next: Id,
    later_blocks: Iter<'m, Id>,
    skipped: Flags,
}

impl Iterator for Instructions<'_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        loop {
            let (id, inst) = (self.next, self.m.inst(self.next));
            if inst.op == Op::Label || id.is_none() {
                self.next = self.m.first_in(*self.later_blocks.next()?);
                continue;
            }
            self.next = inst.next;
            if !inst.flags.intersects(self.skipped) {
                return Some(id);
            }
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
        Instructions { skipped: Flags::NOTE, ..self.body_with_notes(block) }
    }

    #[inline]
    pub fn body_with_notes(&self, block: Id) -> Instructions<'_> {
        Instructions { m: self, next: self.first_in(block), later_blocks: [].iter(), skipped: Flags::empty() }
    }

    /// The instructions of all of a function's blocks, without debug information.
    #[inline]
    pub fn instructions(&self, func: Func) -> Instructions<'_> {
        Instructions { m: self, next: Id::NONE, later_blocks: self.function(func).blocks.iter(), skipped: Flags::NOTE }
    }

    /// Every id among the operands.
    #[inline]
    pub fn args(&self, id: Id) -> Args<'_> {
        Args { m: self, operands: self.raw_operands(id).iter() }
    }

    /// The live instructions of a section.
    #[inline]
    pub fn section(&self, section: Section) -> Members<'_> {
        Members { m: self, ids: self.sections[section as usize].iter() }
    }
}
