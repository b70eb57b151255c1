//! Depth-first search of a graph, without recursion.

use super::Lists;

/// No node.
pub const NONE: u32 = u32::MAX;

/// A depth-first search from several roots in turn.
pub struct Search {
    pub preorder: Vec<u32>,
    pub postorder: Vec<u32>,
    /// Each edge to a node that was still being searched.
    pub back_edges: Vec<(u32, u32)>,
    /// For each node, its position in `preorder`.
    pub numbers: Vec<u32>,
    pub parents: Vec<u32>,
    is_open: Vec<bool>,
}

impl Search {
    pub fn new(count: usize, successors: &Lists<u32>, roots: &[u32]) -> Self {
        let (preorder, postorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (numbers, parents, is_open) = (vec![NONE; count], vec![NONE; count], vec![false; count]);
        let mut search = Self { preorder, postorder, back_edges: Vec::new(), numbers, parents, is_open };
        search.extend(successors, &mut roots.iter().copied());
        search
    }

    /// Goes on from each root that has not been reached.
    pub fn extend(&mut self, successors: &Lists<u32>, roots: &mut dyn Iterator<Item = u32>) {
        let mut stack = Vec::new();
        for root in roots {
            if self.reaches(root) {
                continue;
            }
            stack.reserve(self.numbers.len().min(64));
            let (mut node, mut rest) = (root, self.open(root, NONE, successors));
            loop {
                match rest.next() {
                    Some(&next) if !self.reaches(next) => {
                        stack.push(std::mem::replace(&mut rest, self.open(next, node, successors)));
                        node = next;
                    }
                    Some(&next) if self.is_open[next as usize] => self.back_edges.push((node, next)),
                    Some(_) => {}
                    None => {
                        self.is_open[node as usize] = false;
                        self.postorder.push(node);
                        let Some(outer) = stack.pop() else { break };
                        (node, rest) = (self.parents[node as usize], outer);
                    }
                }
            }
        }
    }

    #[inline]
    fn open<'s>(&mut self, node: u32, parent: u32, successors: &'s Lists<u32>) -> std::slice::Iter<'s, u32> {
        let at = node as usize;
        (self.numbers[at], self.parents[at], self.is_open[at]) = (self.preorder.len() as u32, parent, true);
        self.preorder.push(node);
        successors.get(at).iter()
    }

    #[inline]
    pub fn reaches(&self, node: u32) -> bool {
        self.numbers[node as usize] != NONE
    }
}
