//! Copies a run of blocks, for inlining and unrolling.

use crate::ir::{Func, Id, IdMap, Module};

/// A copy takes its debug notes along only if they are at most this many for each instruction, and `SPARE_NOTES` more.
/// They are not charged to the growth budget, since they may not steer the code, so copies of copies need this bound.
const NOTES_PER_INSTRUCTION: usize = 8;
const SPARE_NOTES: usize = 128;

#[derive(Default)]
pub struct Copier {
    /// What each original stands for in the copy. The caller may enter values beforehand.
    pub map: IdMap<Id>,
    /// The labels of the latest copy, in order.
    pub blocks: Vec<Id>,
    /// Its other instructions.
    pub instructions: Vec<Id>,
}

impl Copier {
    #[inline]
    pub fn get(&self, original: Id) -> Id {
        self.map.get(original).unwrap_or(original)
    }

    /// Adds a copy of `blocks` to `func`. An instruction that is already in the map is left out.
    pub fn copy(&mut self, m: &mut Module, func: Func, blocks: &[Id]) {
        self.blocks.clear();
        self.instructions.clear();
        let (mut originals, drops_notes) = (Vec::new(), m.has_debug_info_set() && has_too_many_notes(m, blocks));
        for &block in blocks {
            let label = m.add_block(func);
            self.map.insert(block, label);
            self.blocks.push(label);
            originals.clear();
            let body = if drops_notes { m.body(block) } else { m.body_with_notes(block) };
            originals.extend(body.filter(|&id| !self.map.contains(id)));
            for &original in &originals {
                let copy = self.copy_one(m, original);
                m.link_before(label, copy);
            }
            if let Some(merge) = m.merge_instruction(block).some() {
                let copy = self.copy_one(m, merge);
                m.attach_merge(label, copy);
            }
        }
        // A kernel's construct may end outside the run. Its merge block can have only one header, and it needs none.
        for (&block, &label) in blocks.iter().zip(&self.blocks) {
            if m.merge_block(block).some().is_some_and(|end| !self.map.contains(end)) && !m.is_structured() {
                m.detach_merge(label);
            }
        }
        for &copy in &self.instructions {
            m.map_args(copy, |arg| self.get(arg));
        }
    }

    fn copy_one(&mut self, m: &mut Module, original: Id) -> Id {
        let copy = m.duplicate(original, |arg| arg);
        self.map.insert(original, copy);
        self.instructions.push(copy);
        copy
    }
}

fn has_too_many_notes(m: &Module, blocks: &[Id]) -> bool {
    let code: usize = blocks.iter().map(|&block| m.body(block).count()).sum();
    let all: usize = blocks.iter().map(|&block| m.body_with_notes(block).count()).sum();
    all - code > NOTES_PER_INSTRUCTION * code + SPARE_NOTES
}
