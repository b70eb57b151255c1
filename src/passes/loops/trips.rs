//! Counts a loop's trips by running the part of it that depends only on constants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Nest};
use crate::analysis::pointers::is_local_variable;
use crate::analysis::{Behaviour, FloatRules, effects, is_integer_division};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};
use crate::rules::fold;

/// The most instructions that a loop's test may depend on.
const MAX_SLICE: usize = 16;

/// A branch on every trip that leaves the loop one way.
pub struct Test {
    pub block: Id,
    pub stay: Id,
    pub leave: Id,
    /// What its condition depends on: phis of the header, and the rest in order.
    phis: Ids,
    steps: Ids,
}

impl Test {
    pub fn find(m: &Module, nest: &Nest, body: &Body) -> Option<Self> {
        let on_every_trip = std::iter::successors(Some(m.position(body.latch)), |&at| nest.flow.cfg.dominator(at));
        let own = on_every_trip
            .take_while(|&at| at >= body.blocks.start)
            .filter(|&at| nest.loops.innermost(at) == Some(body.blocks.start))
            // From inside a selection, only a loop can be left.
            .filter(|&at| {
                at == body.blocks.start
                    || !m.is_structured()
                    || nest.flow.constructs.of(m, nest.flow.blocks[at]).header == body.header
            });
        own.filter_map(|at| Self::at(m, body, nest.flow.blocks[at])).last()
    }

    fn at(m: &Module, body: &Body, block: Id) -> Option<Self> {
        let branch = m.terminator(block);
        let (yes, no) = (m.true_target(branch), m.false_target(branch));
        if m.op(branch) != Op::BranchConditional
            || body.holds(m, yes) == body.holds(m, no)
            || m.op(m.merge_instruction(block)) == Op::SelectionMerge
        {
            return None;
        }
        let (stay, leave) = if body.holds(m, yes) { (yes, no) } else { (no, yes) };
        let mut test = Self { block, stay, leave, phis: Ids::new(), steps: Ids::new() };
        test.add_to_slice(m, body, m.condition(branch), 0)?;
        let mut next = 0;
        while let Some(&phi) = test.phis.get(next) {
            test.add_to_slice(m, body, m.incoming_from(phi, body.latch), 0)?;
            next += 1;
        }
        Some(test)
    }

    fn add_to_slice(&mut self, m: &Module, body: &Body, value: Id, depth: usize) -> Option<()> {
        if m.is_constant(value) || self.phis.contains(&value) || self.steps.contains(&value) {
            return Some(());
        }
        if !body.defines(m, value) || depth + self.phis.len() + self.steps.len() >= MAX_SLICE {
            return None;
        }
        if m.op(value) == Op::Phi {
            return is_counter(m, body, value).then(|| self.phis.push(value));
        }
        inputs(m, value).try_for_each(|arg| self.add_to_slice(m, body, arg, depth + 1))?;
        self.steps.push(value);
        Some(())
    }

    /// Whether `id` is the branch, or only counts for it.
    pub fn is_made_of(&self, m: &Module, id: Id) -> bool {
        id == m.terminator(self.block) || self.steps.contains(&id)
    }

    /// How many times the loop goes round before this test leaves it, if that is at most `limit`.
    pub fn count_trips(&self, m: &mut Module, floats: &FloatRules, body: &Body, limit: usize) -> Option<usize> {
        let branch = m.terminator(self.block);
        let leaves_on = u64::from(m.true_target(branch) == self.leave);
        let mut known: FxHashMap<Id, Id> =
            self.phis.iter().map(|&phi| (phi, m.incoming_from(phi, body.entering))).collect();
        for trips in 0..=limit {
            for &step in &self.steps {
                let value = fold(m, floats, step, &|arg| known.get(&arg).copied().unwrap_or(arg))?;
                known.insert(step, value);
            }
            let value_of = |id: Id| known.get(&id).copied().unwrap_or(id);
            if m.constant_bits(value_of(m.condition(branch)))? == leaves_on {
                return Some(trips);
            }
            let next: Ids = self.phis.iter().map(|&phi| value_of(m.incoming_from(phi, body.latch))).collect();
            known.extend(self.phis.iter().copied().zip(next));
        }
        None
    }
}

fn is_counter(m: &Module, body: &Body, phi: Id) -> bool {
    m.block_of(phi) == body.header && m.is_constant(m.incoming_from(phi, body.entering))
}

fn inputs(m: &Module, id: Id) -> impl Iterator<Item = Id> + '_ {
    m.args(id).skip(usize::from(m.op(id).is_ext_inst()))
}

/// About how many instructions each unrolled trip keeps, once what depends only on the counters has folded.
pub fn size_of_trip(m: &Module, nest: &Nest, body: &Body, test: &Test) -> usize {
    // A sum of constants is a counter too.
    let counters: Ids = m.phis(body.header).filter(|&phi| is_counter(m, body, phi)).collect();
    let (size, folded) = fold_trip(m, nest, body, &counters);
    let stays_known = |&phi: &Id| folded.contains(&m.incoming_from(phi, body.latch));
    if counters.iter().all(stays_known) { size } else { fold_trip(m, nest, body, &test.phis).0 }
}

/// The size of a trip in which `counters` are constant, and what else is constant then.
pub fn fold_trip(m: &Module, nest: &Nest, body: &Body, counters: &[Id]) -> (usize, FxHashSet<Id>) {
    let mut folded: FxHashSet<Id> = counters.iter().copied().collect();
    let mut size = 0;
    for id in nest.instructions(m, body) {
        let is_known = |arg: Id| m.is_constant(arg) || folded.contains(&arg);
        let cost = match m.op(id) {
            Op::Phi => usize::from(m.block_of(id) != body.header),
            Op::Branch => 0,
            Op::BranchConditional | Op::Switch if is_known(m.condition(id)) => 0,
            // A merge instruction, and two or three blocks with their branches.
            Op::BranchConditional | Op::Switch => 6,
            // A local that is only indexed by constants becomes values.
            Op::AccessChain | Op::InBoundsAccessChain
                if is_local_variable(m, m.base(id)) && m.args(id).skip(1).all(is_known) =>
            {
                0
            }
            Op::Load | Op::Store if folded.contains(&m.pointer(id)) => continue,
            op if is_integer_division(op) && inputs(m, id).all(is_known) => 0,
            _ if !effects(m, id).is(Behaviour::SPECULATABLE) || !inputs(m, id).all(is_known) => 1,
            _ => 0,
        };
        if cost == 0 && m.op(id) != Op::Phi {
            folded.insert(id);
        }
        size += cost;
    }
    (size, folded)
}
