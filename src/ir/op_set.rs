//! A small set of opcodes, by which a search can tell that it would find nothing.

use crate::grammar::Op;

/// Opcodes that are 256 apart share a bit, so it may seem to hold more than it was given.
#[derive(Clone, Copy, Default)]
pub struct OpSet([u64; 4]);

impl OpSet {
    #[inline]
    fn place(op: Op) -> (usize, u64) {
        (usize::from(op.0 / 64 % 4), 1 << (op.0 % 64))
    }

    #[inline]
    pub fn insert(&mut self, op: Op) {
        let (word, bit) = Self::place(op);
        self.0[word] |= bit;
    }

    pub fn insert_all(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    #[inline]
    pub fn may_contain(&self, op: Op) -> bool {
        let (word, bit) = Self::place(op);
        self.0[word] & bit != 0
    }

    pub fn may_contain_any(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| self.may_contain(op))
    }
}
