//! Computes a value again where it is used outside the braces that a translation puts around its definition.
//!
//! There, naga and SPIRV-Cross declare a variable further out and assign to it. naga cannot do that with a pointer or
//! a handle, and SPIRV-Cross cannot assign a list of members in HLSL.

use rustc_hash::FxHashMap;

use crate::analysis::{Constructs, motion};
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Ids, Module, Remarks};

const RULE: &str = "portable.scope";
/// How many definitions deep a value is computed again.
const MAX_DEPTH: u32 = 16;

pub fn recompute_out_of_scope(m: &mut Module, remarks: &mut Remarks, constructs: &Constructs, func: Func) {
    if !remarks.may_fire(RULE) {
        return;
    }
    let mut place = Place { constructs, remarks, anchor: Id::NONE, copies: FxHashMap::default() };
    for position in 1..m.function(func).blocks.len() {
        let block = m.function(func).blocks[position];
        place.copies = FxHashMap::default();
        let mut cursor = m.cursor(block);
        while let Some(id) = cursor.next(m) {
            if m.op(id) != Op::Phi {
                place.anchor = id;
                (0..m.operand_count(id)).for_each(|index| place.mend(m, id, index, MAX_DEPTH));
            }
        }
        // A phi uses its value at the end of the predecessor.
        for phi in m
            .successors(block)
            .flat_map(|successor| m.phis(successor))
            .filter(|&phi| m.shape(m.ty(phi)).is_none())
            .collect::<Ids>()
        {
            let pair = m.incoming(phi).position(|(_, from)| from == block);
            pair.into_iter().for_each(|pair| place.mend(m, phi, pair * 2, MAX_DEPTH));
        }
    }
}

/// The instruction whose operands are being mended, and the copies made so far in its block.
struct Place<'a> {
    constructs: &'a Constructs,
    remarks: &'a mut Remarks,
    anchor: Id,
    copies: FxHashMap<Id, Id>,
}

impl Place<'_> {
    #[inline]
    fn mend(&mut self, m: &mut Module, user: Id, index: usize, depth: u32) {
        let value = m.arg(user, index);
        if depth == 0
            || m.block_of(value) == m.block_of(self.anchor)
            || !needs_own_scope(m, value)
            || m.position(m.block_of(self.anchor)) < self.end_of_scope(m, m.block_of(value))
        {
            return;
        }
        let copy = self.copies.get(&value).copied().unwrap_or_else(|| {
            let copy = m.duplicate(value, |arg| arg);
            (0..m.operand_count(copy)).for_each(|index| self.mend(m, copy, index, depth - 1));
            m.relocate(self.anchor, copy);
            self.remarks.fired(RULE, &[copy, value], "naga or SPIRV-Cross could not carry this out of its construct");
            self.copies.insert(value, copy);
            copy
        });
        m.set_operand(user, index, copy);
    }

    /// The position of the first block from which the values of `block` are out of sight.
    fn end_of_scope(&self, m: &Module, block: Id) -> usize {
        let nesting = self.constructs.of(m, block);
        let header = if m.is_loop_header(block) { block } else { nesting.header };
        if !nesting.continue_of.is_none() {
            return m.position(block) + 1;
        }
        let ends = [m.continue_target(header), m.merge_block(header)].into_iter().filter_map(Id::some);
        ends.map(|end| m.position(end)).find(|&end| end > m.position(block)).unwrap_or(usize::MAX)
    }
}

#[inline]
fn needs_own_scope(m: &Module, value: Id) -> bool {
    let is_list = m.op(value) == Op::CompositeConstruct && m.is_aggregate(m.ty(value)) && motion::may_copy(m, value);
    !m.is_global(value)
        && (is_list || (motion::may_recompute(m, value) && m.shape(m.ty(value)).is_none()))
        && !m.has(value, Flags::PINNED)
}
