//! Keeps SPIRV-Cross from putting in the increment of a `for` what HLSL does not take there.
//!
//! It writes a `for` with an increment only if the loop's test comes in the header or right after it.

use crate::analysis::{Behaviour, effects};
use crate::grammar::Op;
use crate::ir::{Func, Id, Module, Remarks};

pub struct Loop {
    func: Func,
    pub header: Id,
    /// The blocks of the continue construct, the last of which goes back to the header.
    pub continuing: Vec<Id>,
    /// A new block right after the header, once there is one.
    opening: Id,
}

pub fn find(m: &Module, func: Func) -> Vec<Loop> {
    let blocks = &m.function(func).blocks;
    let headers = blocks.iter().copied().filter(|&block| m.is_loop_header(block));
    let found = headers.map(|header| {
        let construct = blocks.get(m.position(m.continue_target(header))..m.position(m.merge_block(header)));
        let construct = construct.unwrap_or_default();
        let latch = construct.iter().rposition(|&block| m.successors(block).any(|target| target == header));
        Loop { func, header, continuing: construct[..latch.map_or(0, |at| at + 1)].to_vec(), opening: Id::NONE }
    });
    found.filter(|found| !found.continuing.is_empty()).collect()
}

impl Loop {
    pub fn latch(&self) -> Id {
        self.continuing[self.continuing.len() - 1]
    }

    /// Gives the loop a block between its header's phis and all else, and returns it. A header that chooses between
    /// two parts of the body cannot be split.
    pub fn open(&mut self, m: &mut Module) -> Option<Id> {
        let (header, branch) = (self.header, m.terminator(self.header));
        if !self.opening.is_none() {
            return Some(self.opening);
        }
        let leaves = |to| to == m.merge_block(header) || to == m.continue_target(header);
        if m.op(branch) != Op::Branch && !m.successors(header).any(leaves) {
            return None;
        }
        let is_one_block = m.continue_target(header) == header;
        if is_one_block || m.op(branch) != Op::Branch || m.preceding(branch).is_some_and(|id| m.op(id) != Op::Phi) {
            let rest = m.split_block(self.func, m.first_after_phis(header));
            if is_one_block {
                m.set_operand(m.merge_instruction(header), 1, rest);
                self.continuing[0] = rest;
            }
        }
        self.opening = m.split_block(self.func, m.terminator(header));
        Some(self.opening)
    }

    fn may_become_for(&self, m: &Module) -> bool {
        let branch = m.terminator(self.header);
        let test = if m.op(branch) == Op::Branch { m.destination(branch) } else { self.header };
        m.op(m.terminator(test)) == Op::BranchConditional
            && m.op(m.merge_instruction(test)) != Op::SelectionMerge
            && self.continuing.iter().all(|&block| m.op(m.terminator(block)) == Op::Branch)
    }
}

pub fn keep_increment_simple(m: &mut Module, remarks: &mut Remarks, found: &mut Loop) {
    const RULE: &str = "portable.increment";
    if !remarks.may_fire(RULE) || !found.may_become_for(m) {
        return;
    }
    let increment = found.continuing.iter().flat_map(|&block| m.body(block));
    let culprit = m.phis(found.header).chain(increment).find(|&id| !is_expression(m, id));
    if let Some(culprit) = culprit
        && let Some(opening) = found.open(m)
    {
        remarks.fired(RULE, &[opening, culprit], "this block keeps SPIRV-Cross from writing a `for` that HLSL refuses");
    }
}

/// Whether SPIRV-Cross writes `id` as one expression, with no declaration and no assignment of a struct or an array.
fn is_expression(m: &Module, id: Id) -> bool {
    let effects = effects(m, id);
    !m.is_aggregate(m.ty(id))
        && match m.op(id) {
            Op::Store => !m.is_aggregate(m.ty(m.stored_value(id))),
            Op::Branch | Op::FunctionCall | Op::Load => true,
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => false,
            Op::ImageQueryLod | Op::ArrayLength => false,
            _ => effects.is_removable() && !effects.is(Behaviour::UNREPEATABLE),
        }
}
