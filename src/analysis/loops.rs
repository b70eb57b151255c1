//! Natural loops, found from back edges, so the same for shaders and kernels.

use super::Cfg;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Loops {
    /// For a header, itself; for another block, the header of the innermost loop around it.
    innermost: Vec<u32>,
    /// For a header, the header of the loop around its own.
    parent: Vec<u32>,
    /// For a header, the last block of its loop.
    last: Vec<u32>,
    /// While searching, a shortcut from a header towards the outermost loop found so far.
    outermost: Vec<u32>,
    pending: Vec<usize>,
    has_any: bool,
    irreducible: bool,
}

impl Loops {
    pub fn compute(&mut self, cfg: &Cfg) {
        let count = cfg.block_count();
        for table in [&mut self.innermost, &mut self.parent, &mut self.last, &mut self.outermost] {
            table.clear();
            table.resize(count, NONE);
        }
        (self.has_any, self.irreducible) = (false, false);
        // Inner loops come later in the order, so they are found first.
        for header in (0..count).rev() {
            for latch in cfg.predecessors(header).filter(|&from| from >= header && cfg.can_run(from)) {
                if cfg.dominates(header, latch) {
                    self.pending.push(latch);
                } else {
                    self.irreducible = true;
                }
            }
            if !self.pending.is_empty() {
                self.collect_loop(cfg, header);
            }
        }
    }

    fn collect_loop(&mut self, cfg: &Cfg, header: usize) {
        self.has_any = true;
        (self.innermost[header], self.last[header]) = (header as u32, header as u32);
        while let Some(block) = self.pending.pop() {
            let (entered, last) = if self.innermost[block] == NONE {
                self.innermost[block] = header as u32;
                (block, block as u32)
            } else {
                let inner = self.outermost_of(self.innermost[block] as usize);
                if inner == header {
                    continue;
                }
                (self.parent[inner], self.outermost[inner]) = (header as u32, header as u32);
                (inner, self.last[inner])
            };
            self.last[header] = self.last[header].max(last);
            self.pending.extend(cfg.predecessors(entered).filter(|&from| cfg.can_run(from)));
        }
    }

    fn outermost_of(&mut self, inner: usize) -> usize {
        let mut top = inner;
        while self.outermost[top] != NONE {
            top = self.outermost[top] as usize;
        }
        if top != inner {
            self.outermost[inner] = top as u32;
        }
        top
    }

    pub fn is_empty(&self) -> bool {
        !self.has_any
    }

    /// Whether some cycle has two entries, and so is none of these loops.
    pub fn has_irreducible(&self) -> bool {
        self.irreducible
    }

    /// The header of the innermost loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: usize) -> Option<usize> {
        (self.innermost[block] != NONE).then(|| self.innermost[block] as usize)
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.innermost(block) == Some(block)
    }

    pub fn parent(&self, header: usize) -> Option<usize> {
        (self.parent[header] != NONE).then(|| self.parent[header] as usize)
    }

    /// The loop's blocks lie from its header to this one, perhaps with others between.
    pub fn last_block(&self, header: usize) -> usize {
        self.last[header] as usize
    }

    pub fn contains(&self, header: usize, block: usize) -> bool {
        (header..=self.last_block(header)).contains(&block)
            && std::iter::successors(self.innermost(block), |&inner| self.parent(inner))
                .find(|&around| around <= header)
                == Some(header)
    }
}
