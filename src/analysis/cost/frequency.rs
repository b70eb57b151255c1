//! A guess at how often each block runs, from the loops and the branches around it.

use smallvec::SmallVec;

use crate::grammar::Op;
use crate::ir::{Func, Id, Module};

/// How many times every loop is taken to go round.
const TRIPS: u32 = 8;
/// Loops that are nested deeper add nothing.
const MAX_DEPTH: usize = 4;
/// More than a half, since invocations that disagree run both arms.
const CHANCE_OF_AN_ARM: f32 = 0.75;

/// How often something inside this many loops runs.
pub fn trips_of(depth: usize) -> u32 {
    TRIPS.pow(depth.min(MAX_DEPTH) as u32)
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// For a header, one past its loop's last block.
    loop_end: usize,
    /// The header of the innermost loop that holds the block, and for a header that of the loop around its own.
    innermost: Option<usize>,
    outer: Option<usize>,
    branches: u32,
}

/// The blocks must be [in order](Module::order_blocks). A loop is taken to reach from its header to its last latch.
#[derive(Default)]
pub struct Frequencies {
    places: Vec<Place>,
}

impl Frequencies {
    pub fn compute(&mut self, m: &Module, func: Func) {
        let blocks = &m.function(func).blocks;
        self.places.clear();
        self.places.resize(blocks.len(), Place::default());
        for (position, &block) in blocks.iter().enumerate() {
            let headers = m.successors(block).map(|target| m.position(target)).filter(|&target| target <= position);
            headers.for_each(|header| self.places[header].loop_end = position + 1);
        }
        let (mut loops, mut merges) = (SmallVec::<[usize; 8]>::new(), SmallVec::<[usize; 8]>::new());
        for (position, &block) in blocks.iter().enumerate() {
            while loops.last().is_some_and(|&header| self.places[header].loop_end <= position) {
                loops.pop();
            }
            while merges.last().is_some_and(|&merge| merge <= position) {
                merges.pop();
            }
            let place = &mut self.places[position];
            place.outer = loops.last().copied();
            loops.extend((place.loop_end > 0).then_some(position));
            (place.innermost, place.branches) = (loops.last().copied(), merges.len() as u32);
            if m.op(m.merge_instruction(block)) == Op::SelectionMerge && m.successors(block).nth(1).is_some() {
                merges.push(m.position(m.merge_block(block)));
            }
        }
    }

    /// The position of the header of the innermost loop around a block.
    #[inline]
    pub fn loop_of(&self, m: &Module, block: Id) -> Option<usize> {
        self.places[m.position(block)].innermost
    }

    /// How many of the loops around `block` hold `value` too, which must dominate it.
    pub fn shared_depth(&self, m: &Module, block: Id, value: Id) -> usize {
        let home = m.block_of(value);
        let headers = std::iter::successors(self.loop_of(m, block), |&header| self.places[header].outer);
        headers.take(MAX_DEPTH).filter(|&header| m.op(home) == Op::Label && header <= m.position(home)).count()
    }

    /// How many loops are around an instruction.
    pub fn depth(&self, m: &Module, id: Id) -> usize {
        self.shared_depth(m, m.block_of(id), id)
    }

    /// How many selections and switches are around a block.
    pub fn branches(&self, m: &Module, block: Id) -> u32 {
        self.places[m.position(block)].branches
    }

    /// For one run of the function.
    pub fn runs(&self, m: &Module, block: Id) -> f32 {
        let chance = (0..self.branches(m, block).min(16)).fold(1.0, |chance, _| chance * CHANCE_OF_AN_ARM);
        chance * trips_of(self.depth(m, m.terminator(block))) as f32
    }
}
