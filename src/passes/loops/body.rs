//! A loop as one run of blocks with one way in and one way round.

use std::ops::Range;

use crate::analysis::Loops;
use crate::grammar::Op;
use crate::ir::{Func, Id, IdMap, Module};
use crate::passes::flow::clean::FlowGraph;

/// The loops of a function.
#[derive(Default)]
pub struct Nest {
    pub flow: FlowGraph,
    pub loops: Loops,
    /// The last block that uses each value; a phi uses it in the predecessor.
    last_use: IdMap<u32>,
    has_last_uses: bool,
}

pub struct Body {
    pub header: Id,
    /// The block before the loop, and the block that goes round.
    pub entering: Id,
    pub latch: Id,
    /// Positions. In a shader this is the whole construct, with the blocks on the way to a break.
    pub blocks: Range<usize>,
}

impl Nest {
    /// Returns whether the function has any loop.
    pub fn compute(&mut self, m: &Module, func: Func) -> bool {
        if !m.has_cycle(func) {
            return false;
        }
        self.flow.compute(m, func);
        self.flow.cfg.add_dominators();
        self.loops.compute(&self.flow.cfg);
        self.has_last_uses = false;
        !self.loops.is_empty() && !self.loops.has_irreducible()
    }

    /// The loop whose header is at this position.
    pub fn body(&self, m: &Module, position: usize) -> Option<Body> {
        let header = self.flow.blocks[position];
        let mut edges = self.flow.predecessors(m, header);
        let (entering, latch) = (edges.next()?, edges.next()?);
        if !self.loops.is_header(position) || edges.next().is_some() || m.position(entering) >= position {
            return None;
        }
        let end = if m.is_structured() {
            m.position(m.merge_block(header).some()?)
        } else {
            self.loops.last_block(position) + 1
        };
        let is_inside = |block| {
            self.loops.innermost(block).is_some_and(|inner| inner >= position) && self.loops.contains(position, block)
        };
        let is_one_run = m.is_structured() || (position..end).all(is_inside);
        (is_one_run && m.position(latch) < end).then_some(Body { header, entering, latch, blocks: position..end })
    }

    pub fn labels(&self, body: &Body) -> &[Id] {
        &self.flow.blocks[body.blocks.clone()]
    }

    pub fn instructions<'a>(&'a self, m: &'a Module, body: &Body) -> impl Iterator<Item = Id> + Clone + use<'a> {
        self.labels(body).iter().flat_map(|&block| m.body(block))
    }

    /// Each edge out of the loop, once.
    pub fn exits(&self, m: &Module, body: &Body) -> Vec<(Id, Id)> {
        let edges = self.labels(body).iter().flat_map(|&from| m.successors(from).map(move |to| (from, to)));
        let mut exits: Vec<_> = edges.filter(|&(_, to)| !body.holds(m, to)).collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    /// Must be called before the function is edited, for [`Nest::is_used_after`].
    pub fn find_last_uses(&mut self, m: &Module) {
        if std::mem::replace(&mut self.has_last_uses, true) {
            return;
        }
        self.last_use.clear();
        for (position, &block) in self.flow.blocks.iter().enumerate() {
            for id in m.body(block) {
                let mut note = |value, position: usize| {
                    let last = self.last_use.entry(value);
                    *last = (*last).max(position as u32);
                };
                if m.op(id) == Op::Phi {
                    m.incoming(id).for_each(|(value, from)| note(value, m.position(from)));
                } else if !m.op(id).is_branch() {
                    m.args(id).for_each(|arg| note(arg, position));
                } else if m.op(id) != Op::Branch {
                    note(m.arg(id, 0), position);
                }
            }
        }
    }

    /// Whether anything past the loop, other than a phi on an edge out of it, uses `value`.
    pub fn is_used_after(&self, body: &Body, value: Id) -> bool {
        self.last_use.get(value).is_some_and(|last| last as usize >= body.blocks.end)
    }
}

impl Body {
    pub fn holds(&self, m: &Module, block: Id) -> bool {
        self.blocks.contains(&m.position(block))
    }

    pub fn defines(&self, m: &Module, value: Id) -> bool {
        m.op(m.block_of(value)) == Op::Label && self.holds(m, m.block_of(value))
    }
}
