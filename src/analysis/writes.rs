//! What may have been written between two points of a function, during a walk of its dominator tree.

use std::ops::Range;

use super::{Access, Aliases, CallGraph, Cfg, Memory, Overlap};
use crate::ir::{Func, Id, Module};

/// How many writes one question looks at before it assumes the worst.
const BUDGET: usize = 256;

/// A point of the walk. Two are equal if nothing is written between them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Moment(u32);

struct Write {
    instruction: Id,
    /// What it may write without naming it.
    blanket: Memory,
    access: Option<Access>,
}

impl Write {
    #[inline]
    fn memory(&self) -> Memory {
        self.blanket | self.access.as_ref().map_or(Memory::empty(), |access| access.memory)
    }
}

/// One write, or all that may happen on the ways into a block from its dominator.
struct Step {
    writes: Range<u32>,
    memory: Memory,
    before: Moment,
}

#[derive(Default)]
pub struct Writes {
    /// In the order of the blocks.
    writes: Vec<Write>,
    first_in_block: Vec<u32>,
    /// Each block that an edge goes back to, with the last block that does so.
    back_edges: Vec<(usize, usize)>,
    steps: Vec<Step>,
    at_block_end: Vec<Moment>,
    all_written: Memory,
    instruction_count: usize,
    now: Moment,
    next_write: usize,
}

impl Writes {
    pub fn compute(&mut self, m: &Module, calls: &CallGraph, aliases: &Aliases, cfg: &Cfg, func: Func) {
        self.writes.clear();
        self.first_in_block.clear();
        self.back_edges.clear();
        self.steps.clear();
        self.instruction_count = 0;
        for (position, &block) in m.function(func).blocks.iter().enumerate() {
            self.first_in_block.push(self.writes.len() as u32);
            self.back_edges.extend(
                cfg.predecessors(position).next_back().filter(|&from| from >= position).map(|from| (position, from)),
            );
            for instruction in m.body(block) {
                self.instruction_count += 1;
                let effects = calls.effects(m, instruction);
                if effects.writes_memory() {
                    let access = aliases.written_by(m, instruction, effects);
                    self.writes.push(Write { instruction, blanket: effects.writes, access });
                }
            }
        }
        self.first_in_block.push(self.writes.len() as u32);
        self.all_written = self.writes.iter().map(Write::memory).collect();
        self.at_block_end.clear();
        self.at_block_end.resize(cfg.block_count(), Moment(0));
    }

    pub fn instruction_count(&self) -> usize {
        self.instruction_count
    }

    pub fn enter_block(&mut self, cfg: &Cfg, block: usize) {
        self.next_write = self.first_in_block[block] as usize;
        self.now = Moment(0);
        let Some(dominator) = cfg.dominator(block) else { return };
        self.now = self.at_block_end[dominator];
        if cfg.predecessors(block).len() > 1 {
            // Every way here stays between the two in the order, but for the loops that start there.
            let mut end = block;
            let first = self.back_edges.partition_point(|&(header, _)| header <= dominator);
            for (count, &(header, latch)) in self.back_edges[first..].iter().enumerate() {
                if header > end || count > BUDGET {
                    end = if header > end { end } else { cfg.block_count() };
                    break;
                }
                end = end.max(latch + 1);
            }
            self.add_step(self.in_blocks(dominator + 1..end));
        }
    }

    fn in_blocks(&self, blocks: Range<usize>) -> Range<u32> {
        self.first_in_block[blocks.start]..self.first_in_block[blocks.end]
    }

    fn slice(&self, range: &Range<u32>) -> &[Write] {
        &self.writes[range.start as usize..range.end as usize]
    }

    fn step(&self, writes: Range<u32>) -> Step {
        let memory = if writes.len() > BUDGET {
            self.all_written
        } else {
            self.slice(&writes).iter().map(Write::memory).collect()
        };
        Step { writes, memory, before: self.now }
    }

    fn add_step(&mut self, writes: Range<u32>) {
        if !writes.is_empty() {
            self.steps.push(self.step(writes));
            self.now = Moment(self.steps.len() as u32);
        }
    }

    /// Moves past an instruction of the current block.
    #[inline]
    pub fn pass(&mut self, instruction: Id) {
        if self.writes.get(self.next_write).is_some_and(|write| write.instruction == instruction) {
            self.next_write += 1;
            self.add_step(self.next_write as u32 - 1..self.next_write as u32);
        }
    }

    pub fn leave_block(&mut self, block: usize) {
        self.at_block_end[block] = self.now;
    }

    #[inline]
    pub fn now(&self) -> Moment {
        self.now
    }

    /// The steps from now back to `then`, which must be a moment that dominates this one.
    fn steps_since(&self, then: Moment) -> impl Iterator<Item = &Step> {
        let step = move |moment: Moment| {
            (moment != then).then(|| self.steps.get((moment.0 as usize).checked_sub(1)?)).flatten()
        };
        std::iter::successors(step(self.now), move |later| step(later.before))
    }

    pub fn none_since(&self, then: Moment, memory: Memory) -> bool {
        !self.all_written.intersects(memory)
            || self.steps_since(then).enumerate().all(|(count, step)| count < BUDGET && !step.memory.intersects(memory))
    }

    /// A write since `then` that may touch `access`.
    pub fn clobber_since(&self, m: &Module, then: Moment, access: &Access) -> Option<Id> {
        self.first_clobber(m, self.steps_since(then), access)
    }

    /// A write in this run of blocks that may touch `access`.
    pub fn clobber_in(&self, m: &Module, blocks: Range<usize>, access: &Access) -> Option<Id> {
        let step = Step { writes: self.in_blocks(blocks), memory: self.all_written, before: Moment(0) };
        self.first_clobber(m, [&step].into_iter().filter(|step| !step.writes.is_empty()), access)
    }

    fn first_clobber<'a>(&self, m: &Module, steps: impl Iterator<Item = &'a Step>, access: &Access) -> Option<Id> {
        if !self.all_written.intersects(access.memory) {
            return None;
        }
        let mut spent = 0;
        for step in steps {
            let looked_at = if step.memory.intersects(access.memory) { step.writes.len() } else { 1 };
            for write in self.slice(&step.writes).iter().take(looked_at) {
                spent += 1;
                let overlaps =
                    |own: &Access| own.memory.intersects(access.memory) && own.overlap(m, access) != Overlap::None;
                if spent > BUDGET
                    || (!m.is_dead(write.instruction)
                        && (access.is_in(write.blanket) || write.access.as_ref().is_some_and(overlaps)))
                {
                    return Some(write.instruction);
                }
            }
        }
        None
    }
}
