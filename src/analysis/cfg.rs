//! Predecessors and dominators of one function's blocks. Its buffers are reused from function to function.

use smallvec::SmallVec;

use crate::ir::{Func, Id, Module};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Node {
    /// The predecessors are `edges[first_edge..first_edge + edge_count]`.
    first_edge: u32,
    edge_count: u32,
    /// `NONE` for a block that cannot run; the entry is its own.
    dominator: u32,
    /// The blocks that this one dominates have ranks `rank..rank + size`.
    rank: u32,
    size: u32,
}

/// Blocks are named by their [position](Module::position).
#[derive(Default)]
pub struct Cfg {
    nodes: Vec<Node>,
    edges: Vec<u32>,
    preorder: Vec<u32>,
}

impl Cfg {
    /// The function's blocks must be [in order](Module::order_blocks).
    pub fn compute(&mut self, m: &Module, func: Func) {
        self.compute_edges(m, func);
        self.add_dominators();
    }

    /// Completes [`Cfg::compute_edges`].
    pub fn add_dominators(&mut self) {
        self.find_dominators();
        self.rank_blocks();
    }

    /// Only the predecessors, for a caller that asks nothing about dominance.
    pub fn compute_edges(&mut self, m: &Module, func: Func) {
        let blocks = &m.function(func).blocks;
        self.nodes.clear();
        self.nodes.resize(blocks.len(), Node { dominator: NONE, size: 1, ..Node::default() });
        let mut found = SmallVec::<[(u32, u32); 64]>::new();
        for (from, &block) in blocks.iter().enumerate() {
            m.successors(block).for_each(|successor| {
                self.nodes[m.position(successor)].edge_count += 1;
                found.push((from as u32, m.position(successor) as u32));
            });
        }
        let mut total = 0;
        for node in &mut self.nodes {
            node.first_edge = total;
            total += std::mem::take(&mut node.edge_count);
        }
        self.edges.resize(found.len(), 0);
        for &(from, to) in &found {
            let node = &mut self.nodes[to as usize];
            let end = (node.first_edge + node.edge_count) as usize;
            if node.edge_count == 0 || self.edges[end - 1] != from {
                self.edges[end] = from;
                node.edge_count += 1;
            }
        }
    }

    /// The iterative algorithm over reverse postorder. One sweep is enough unless a loop has two entries.
    fn find_dominators(&mut self) {
        self.nodes[0].dominator = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut has_back_edge = false;
            for block in 1..self.nodes.len() {
                // Latest first, so that the meeting point only ever climbs.
                let known = self.predecessors(block).rev().filter(|&from| self.can_run(from));
                let dominator = known.reduce(|a, b| self.common_dominator(a, b)).map_or(NONE, |found| found as u32);
                has_back_edge |= self.predecessors(block).next_back().is_some_and(|from| from >= block);
                let dominator = if dominator as usize >= block { NONE } else { dominator };
                changed |= std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
            changed &= has_back_edge;
        }
    }

    fn rank_blocks(&mut self) {
        for block in (1..self.nodes.len()).rev() {
            if let Some(parent) = self.dominator(block) {
                self.nodes[parent].size += self.nodes[block].size;
            }
        }
        // Until the ranks are settled, this holds each block's next free rank for a child.
        self.preorder.clear();
        self.preorder.resize(self.nodes.len(), 1);
        for block in 1..self.nodes.len() {
            self.nodes[block].rank = match self.dominator(block) {
                Some(parent) => {
                    let rank = self.preorder[parent];
                    self.preorder[parent] += self.nodes[block].size;
                    self.preorder[block] = rank + 1;
                    rank
                }
                None => NONE,
            };
        }
        self.preorder.truncate(self.nodes[0].size as usize);
        for (block, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.rank != NONE) {
            self.preorder[node.rank as usize] = block as u32;
        }
    }

    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// Each predecessor once, in rising order, including one that cannot run.
    #[inline]
    pub fn predecessors(
        &self,
        block: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone + '_ {
        let node = self.nodes[block];
        self.edges[node.first_edge as usize..][..node.edge_count as usize].iter().map(|&from| from as usize)
    }

    /// False for a block that only a merge instruction keeps.
    #[inline]
    pub fn can_run(&self, block: usize) -> bool {
        self.nodes[block].dominator != NONE
    }

    /// The immediate dominator.
    #[inline]
    pub fn dominator(&self, block: usize) -> Option<usize> {
        (block != 0 && self.can_run(block)).then(|| self.nodes[block].dominator as usize)
    }

    pub fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.nodes[*later].dominator as usize;
        }
        a
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.nodes[b].rank.wrapping_sub(self.nodes[a].rank) < self.nodes[a].size
    }

    /// Whether `value` is defined on every path to the end of `block`.
    #[inline]
    pub fn is_available(&self, m: &Module, value: Id, block: usize) -> bool {
        let home = m.block_of(value);
        m.op(home) != crate::grammar::Op::Label || self.dominates(m.position(home), block)
    }

    /// The place of `from` among the predecessors of `block`.
    pub fn predecessor_index(&self, block: usize, from: usize) -> usize {
        let node = self.nodes[block];
        self.edges[node.first_edge as usize..][..node.edge_count as usize]
            .partition_point(|&edge| (edge as usize) < from)
    }

    pub fn runnable_count(&self) -> usize {
        self.preorder.len()
    }

    /// The blocks that can run are ranked so that each is followed at once by those that it dominates.
    #[inline]
    pub fn at_rank(&self, rank: usize) -> usize {
        self.preorder[rank] as usize
    }
}

/// Undoes a block's changes to some table once a walk by [rank](Cfg::at_rank) leaves the blocks that it dominates.
pub struct Scopes<T> {
    open: Vec<(usize, usize)>,
    log: Vec<T>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { open: Vec::new(), log: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub fn clear(&mut self) {
        self.open.clear();
        self.log.clear();
    }

    pub fn enter(&mut self, cfg: &Cfg, block: usize, mut undo: impl FnMut(T)) {
        while let Some((_, length)) = self.open.pop_if(|&mut (open, _)| !cfg.dominates(open, block)) {
            self.log.drain(length..).rev().for_each(&mut undo);
        }
        self.open.push((block, self.log.len()));
    }

    #[inline]
    pub fn record(&mut self, change: T) {
        self.log.push(change);
    }
}
