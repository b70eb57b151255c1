//! Dominators, by Lengauer and Tarjan's method: no graph makes it quadratic.

use crate::validate::context::{Lists, NONE, Search};

/// The dominator trees of the blocks that a search reached. No edge may join two of its trees.
pub struct Dominators {
    parents: Vec<u32>,
    /// Each block's subtree, as a range of a preorder numbering; empty for a block not reached.
    spans: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(search: &Search, predecessors: &Lists<u32>) -> Self {
        let (order, count) = (&search.preorder, search.numbers.len());
        let mut parents = vec![NONE; count];
        for (&block, parent) in order.iter().zip(immediate_dominators(search, predecessors)) {
            parents[block as usize] = order.get(parent as usize).copied().unwrap_or(NONE);
        }
        let mut sizes = vec![1; count];
        for &block in order.iter().rev().filter(|&&block| parents[block as usize] != NONE) {
            sizes[parents[block as usize] as usize] += sizes[block as usize];
        }
        // Each span starts as its block alone, and grows as the children take their places.
        let (mut spans, mut next_root) = (vec![(0, 0); count], 0);
        for &block in order {
            let next = spans.get_mut(parents[block as usize] as usize).map_or(&mut next_root, |(_, end)| end);
            let start = *next;
            *next += sizes[block as usize];
            spans[block as usize] = (start, start + 1);
        }
        Self { parents, spans }
    }

    pub fn reaches(&self, block: u32) -> bool {
        self.spans[block as usize].1 != 0
    }

    pub fn immediate(&self, block: u32) -> Option<u32> {
        Some(self.parents[block as usize]).filter(|&parent| parent != NONE)
    }

    /// `block` must have been reached. A block dominates itself.
    pub fn dominates(&self, dominator: u32, block: u32) -> bool {
        let (start, end) = self.spans[dominator as usize];
        (start..end).contains(&self.spans[block as usize].0)
    }
}

/// Works in preorder numbers throughout.
fn immediate_dominators(search: &Search, predecessors: &Lists<u32>) -> Vec<u32> {
    let count = search.preorder.len();
    let own = |number| Node { ancestor: NONE, best: number, semi: number, bucket: NONE, link: NONE };
    let mut forest = Forest { nodes: (0..count as u32).map(own).collect(), path: Vec::new() };
    let mut dominators = vec![NONE; count];
    for (node, &block) in search.preorder.iter().enumerate().rev() {
        let Some(&parent) = search.numbers.get(search.parents[block as usize] as usize) else { continue };
        let mut semi = parent;
        for &from in predecessors.get(block as usize) {
            semi = semi.min(match search.numbers[from as usize] {
                from if from == NONE || from as usize <= node => from,
                from => forest.evaluate(from).1,
            });
        }
        (forest.nodes[node].semi, forest.nodes[node].ancestor) = (semi, parent);
        if semi == parent {
            dominators[node] = parent;
        } else {
            forest.nodes[node].link = std::mem::replace(&mut forest.nodes[semi as usize].bucket, node as u32);
        }
        let mut waiting = std::mem::replace(&mut forest.nodes[parent as usize].bucket, NONE);
        while waiting != NONE {
            let (best, semi) = forest.evaluate(waiting);
            dominators[waiting as usize] = if semi < parent { best } else { parent };
            waiting = forest.nodes[waiting as usize].link;
        }
    }
    for node in 0..count {
        if dominators[node] != NONE && dominators[node] != forest.nodes[node].semi {
            dominators[node] = dominators[dominators[node] as usize];
        }
    }
    dominators
}

#[derive(Clone, Copy)]
struct Node {
    ancestor: u32,
    best: u32,
    semi: u32,
    /// The first of the nodes that have this one as their semidominator, and the next in such a list.
    bucket: u32,
    link: u32,
}

struct Forest {
    nodes: Vec<Node>,
    path: Vec<u32>,
}

impl Forest {
    /// The node of least semidominator on the way to the root, which is left out, and that semidominator. Shortens the way.
    fn evaluate(&mut self, node: u32) -> (u32, u32) {
        let mut at = node;
        while self.nodes.get(self.nodes[at as usize].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
            self.path.push(at);
            at = self.nodes[at as usize].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let own = self.nodes[below as usize];
            let above = self.nodes[own.ancestor as usize];
            let is_better = self.nodes[above.best as usize].semi < self.nodes[own.best as usize].semi;
            let best = if is_better { above.best } else { own.best };
            self.nodes[below as usize] = Node { ancestor: above.ancestor, best, ..own };
        }
        let best = self.nodes[node as usize].best;
        (best, self.nodes[best as usize].semi)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dominator_is_a_block_that_no_path_avoids() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.u32(2..14);
            let edges: Vec<_> = (0..count * 2).map(|_| (random.u32(..count), random.u32(1..count))).collect();
            let search_without = |removed| {
                let kept: Vec<_> = edges.iter().copied().filter(|&(from, _)| from != removed).collect();
                Search::new(count as usize, &Lists::new(count as usize, &kept), &[0])
            };
            let search = search_without(NONE);
            let dominators = Dominators::new(&search, &Lists::new(count as usize, &edges).reversed(count as usize));
            for dominator in 0..count {
                let avoiding = search_without(dominator);
                for &block in &search.preorder {
                    let expected = block == dominator || !avoiding.reaches(block);
                    assert_eq!(dominators.dominates(dominator, block), expected, "{dominator}, {block}: {edges:?}");
                }
            }
        }
    }
}
