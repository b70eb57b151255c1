//! Which selection, switch and loop constructs each block of a shader lies in.

use crate::grammar::Op;
use crate::ir::{Func, Id, Module};

/// The innermost headers around a block. A header is not inside its own construct.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    pub header: Id,
    pub in_loop: Id,
    /// The loop or switch that a `break` leaves.
    pub breakable: Id,
    /// Inside the continue construct of any loop.
    pub in_continue: bool,
    /// The header whose merge block this is.
    pub merge_of: Id,
    /// The loop whose continue target this is.
    pub continue_of: Id,
}

impl Nesting {
    /// Whether a merge instruction names this block.
    pub fn is_named(&self) -> bool {
        !self.merge_of.is_none() || !self.continue_of.is_none()
    }
}

#[derive(Default)]
pub struct Constructs {
    blocks: Vec<Nesting>,
}

impl Constructs {
    /// The function's blocks must be [in order](Module::order_blocks), which makes each construct one run of them.
    pub fn compute(&mut self, m: &Module, func: Func) {
        let blocks = &m.function(func).blocks;
        self.blocks.clear();
        self.blocks.resize(blocks.len(), Nesting::default());
        let mut current = Nesting::default();
        for (position, &block) in blocks.iter().enumerate() {
            let Nesting { merge_of, continue_of, .. } = self.blocks[position];
            if !merge_of.is_none() {
                current = self.blocks[m.position(merge_of)];
            }
            current.in_continue |= !continue_of.is_none();
            self.blocks[position] = Nesting { merge_of, continue_of, ..current };
            let Some(merge) = m.merge_block(block).some() else { continue };
            self.blocks[m.position(merge)].merge_of = block;
            if let Some(target) = m.continue_target(block).some() {
                self.blocks[m.position(target)].continue_of = block;
            }
            if !m.is_structured() {
                continue;
            }
            current.header = block;
            if m.is_loop_header(block) {
                (current.in_loop, current.breakable) = (block, block);
                current.in_continue |= m.continue_target(block) == block;
            } else if m.op(m.terminator(block)) == Op::Switch {
                current.breakable = block;
            }
        }
    }

    #[inline]
    pub fn of(&self, m: &Module, block: Id) -> &Nesting {
        &self.blocks[m.position(block)]
    }

    pub fn of_mut(&mut self, m: &Module, block: Id) -> &mut Nesting {
        &mut self.blocks[m.position(block)]
    }
}
