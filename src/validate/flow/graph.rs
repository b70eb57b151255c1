//! The blocks of a module, and the branches between them.

use crate::validate::context::{Lists, NONE};
use crate::validate::prelude::*;

rules! {
    FOREIGN = "flow.foreign-block", "A function names only its own blocks.";
    ENTRY = "flow.entry-block", "Nothing branches to a function's first block.";
    SHARED_MERGE = "flow.shared-merge", "No block is the merge block of two headers.";
}

/// Blocks are numbered as in [`Context::labels`].
#[derive(Clone, Copy)]
pub struct Block {
    /// The index of the terminator.
    pub end: u32,
    pub merge: u32,
    pub continue_target: u32,
    /// The header whose merge block this is.
    pub merge_of: u32,
    /// Whether its function is sound enough to be analysed.
    pub is_sound: bool,
}

pub struct Graph<'c> {
    cx: &'c Context<'c>,
    pub blocks: Vec<Block>,
    /// The first block of each sound function.
    pub entries: Vec<u32>,
    /// In the terminator's order, repeats included.
    pub successors: Lists<u32>,
    pub predecessors: Lists<u32>,
}

impl<'c> Graph<'c> {
    pub fn new(cx: &'c Context<'c>) -> Self {
        let count = cx.labels().len();
        let unknown = Block { end: 0, merge: NONE, continue_target: NONE, merge_of: NONE, is_sound: false };
        let (mut blocks, mut entries) = (vec![unknown; count], Vec::new());
        let mut edges = Vec::with_capacity(count * 2);
        for function in cx.functions().iter().filter(|it| it.has_body && !cx.is_faulty_at(it.inst.index())) {
            let first = cx.labels().partition_point(|&label| (label as usize) < function.range.start);
            let end = cx.labels().partition_point(|&label| (label as usize) < function.range.end);
            let mut reader = Reader { cx, function, blocks: &mut blocks, own: first..end };
            let earlier_edges = edges.len();
            if first < end && (first..end).try_for_each(|block| reader.block(block, &mut edges)).is_ok() {
                blocks[first..end].iter_mut().for_each(|block| block.is_sound = true);
                entries.push(first as u32);
            } else {
                edges.truncate(earlier_edges);
            }
        }
        let successors = Lists::new(count, &edges);
        Self { cx, blocks, entries, predecessors: successors.reversed(count), successors }
    }

    pub fn label(&self, block: u32) -> Instruction<'c> {
        self.cx.at(self.cx.labels()[block as usize] as usize)
    }

    pub fn id(&self, block: u32) -> u32 {
        self.label(block).result_id()
    }

    pub fn terminator(&self, block: u32) -> Instruction<'c> {
        self.cx.at(self[block].end as usize)
    }

    pub fn sound_blocks(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.blocks.len() as u32).filter(|&block| self[block].is_sound)
    }
}

impl std::ops::Index<u32> for Graph<'_> {
    type Output = Block;

    fn index(&self, block: u32) -> &Block {
        &self.blocks[block as usize]
    }
}

/// The number of the block that holds `id`'s definition.
pub fn block_of(cx: &Context, id: u32) -> Option<usize> {
    cx.block_at(cx.module.definition_index(id)?)
}

struct Reader<'a> {
    cx: &'a Context<'a>,
    function: &'a Function<'a>,
    blocks: &'a mut [Block],
    own: std::ops::Range<usize>,
}

impl Reader<'_> {
    fn block(&mut self, block: usize, edges: &mut Vec<(u32, u32)>) -> Check {
        let (cx, labels) = (self.cx, self.cx.labels());
        let next = if block + 1 < self.own.end { labels[block + 1] as usize } else { self.function.range.end };
        // Line information may stand between blocks.
        let end = cx.at((labels[block] as usize..next).rfind(|&at| cx.ops()[at].is_terminator()).ok_or(Stop)?);
        self.blocks[block].end = end.index() as u32;
        if end.op().is_branch() {
            let (targets, entry) = (
                end.used_ids().skip(usize::from(end.op() != Op::Branch)),
                cx.at(labels[self.own.start] as usize).result_id(),
            );
            if targets.clone().any(|id| id == entry) {
                let template = "{id} is the function's first block, so nothing may branch to it";
                bail!(cx, self.function.inst, ENTRY, template, entry, related(end, "this branches to it"));
            }
            for id in targets {
                edges.push((block as u32, self.target(end, id)?));
            }
        }
        let inst = cx.at(end.index() - 1);
        if matches!(inst.op(), Op::SelectionMerge | Op::LoopMerge) {
            let merge = self.target(inst, inst.merge_target())?;
            self.blocks[block].merge = merge;
            if inst.op() == Op::LoopMerge {
                self.blocks[block].continue_target = self.target(inst, inst.continue_target())?;
            }
            let earlier = std::mem::replace(&mut self.blocks[merge as usize].merge_of, block as u32);
            if earlier != NONE {
                let first = related(cx.at(self.blocks[earlier as usize].end as usize - 1), "the first names it here");
                let second = related(inst, "the second names it here");
                let template = "{id} is the merge block of two headers, but each needs its own";
                bail!(cx, self.function.inst, SHARED_MERGE, template, inst.merge_target(), first, second);
            }
            if inst.op() == Op::LoopMerge && cx.is_faulty_at(inst.index()) {
                return Err(Stop);
            }
        }
        Ok(())
    }

    fn target(&self, inst: Instruction, id: u32) -> Check<u32> {
        let cx = self.cx;
        // What is no label at all has been reported at the instruction.
        let label = cx.module.definition_index(id).filter(|&index| cx.ops()[index] == Op::Label).ok_or(Stop)?;
        match cx.block_at(label).filter(|block| self.own.contains(block)) {
            Some(block) => Ok(block as u32),
            None => {
                let (function, here) = (self.function.inst, related(inst, "named here"));
                let template = "{id} names the block {def}, which is in another function";
                bail!(cx, function, FOREIGN, template, function.result_id(), id, here)
            }
        }
    }
}
