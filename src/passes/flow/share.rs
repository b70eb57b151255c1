//! Does once what both arms of a branch do: before the branch where they start alike, and after it where they end
//! alike. Nothing that depends on other invocations moves.

use super::clean::FlowGraph;
use crate::analysis::motion::may_move;
use crate::analysis::operands::{may_be_reused, may_vary};
use crate::analysis::{Behaviour, CallGraph, Memory};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Module, Operands, Remarks};
use crate::passes::Context;

/// How far into an arm a twin is looked for.
const WINDOW: usize = 48;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |(flow, uses): &mut (FlowGraph, IdMap<_>), m, cx, func| {
        if m.function(func).blocks.len() == 1 {
            return;
        }
        flow.compute(m, func);
        let (calls, remarks) = cx.calls_and_remarks(m);
        for &block in flow.blocks.iter().rev() {
            hoist(m, remarks, calls, flow, block);
        }
        let mut counted = false;
        for &block in &flow.blocks[1..] {
            let Some(mut sink) = Sink::at(m, flow, block) else { continue };
            if !std::mem::replace(&mut counted, true) {
                count_uses(m, func, uses);
            }
            while sink.step(m, remarks, calls, uses) {}
        }
    });
    Ok(())
}

pub fn count_uses(m: &Module, func: Func, uses: &mut IdMap<u32>) {
    uses.clear();
    m.instructions(func).flat_map(|id| m.args(id)).for_each(|arg| *uses.entry(arg) += 1);
}

fn same_operation(m: &Module, a: Id, b: Id) -> bool {
    (m.op(a), m.ty(a), m.operand_count(a)) == (m.op(b), m.ty(b), m.operand_count(b))
        && m.same_decorations(a, b)
        && m.allows(a, Edit::Merge)
}

fn hoist(m: &mut Module, remarks: &mut Remarks, calls: &CallGraph, flow: &FlowGraph, head: Id) {
    let branch = m.terminator(head);
    let arms = [m.true_target(branch), m.false_target(branch)];
    let is_arm =
        |arm: Id| flow.predecessors(m, arm).len() == 1 && !m.is_loop_header(arm) && m.position(arm) > m.position(head);
    if m.op(branch) != Op::BranchConditional || arms[0] == arms[1] || !arms.into_iter().all(is_arm) {
        return;
    }
    if !may_start_alike(m, arms) {
        return;
    }
    let [first, mut second] = arms.map(|arm| hoistable(m, calls, arm));
    for id in first {
        if m.args(id).any(|arg| m.block_of(arg) == arms[0]) {
            continue;
        }
        if let Some(at) =
            second.iter().position(|&twin| same_operation(m, id, twin) && m.operands(id).eq(m.operands(twin)))
            && remarks.fire("share.hoist", &[second[at], id], "both arms compute this, so it is done before the branch")
        {
            let twin = second.remove(at);
            m.relocate(branch, id);
            m.replace(twin, id);
        }
    }
}

/// A quick look: the first twins to be hoisted have the same opcode and operands, and take nothing from their arms.
fn may_start_alike(m: &Module, arms: [Id; 2]) -> bool {
    let starters = |arm: Id| {
        let is_starter = move |&id: &Id| !m.op(id).is_terminator() && m.args(id).all(|arg| m.block_of(arg) != arm);
        m.body(arm).take(WINDOW).filter(is_starter)
    };
    let first: Ids = starters(arms[0]).collect();
    let is_twin = |a: Id, b: Id| m.op(a) == m.op(b) && m.operands(a).eq(m.operands(b));
    !first.is_empty() && starters(arms[1]).any(|id| first.iter().any(|&other| is_twin(id, other)))
}

/// The instructions near the start of `arm` that nothing before them there can affect or prevent.
fn hoistable(m: &Module, calls: &CallGraph, arm: Id) -> Ids {
    let (mut found, mut written) = (Ids::new(), Memory::empty());
    for id in m.body(arm).take(WINDOW) {
        let effects = calls.effects(m, id);
        let through = |operand: Option<u8>| {
            operand.map_or(Memory::empty(), |index| Memory::of_pointer(m, m.arg(id, index.into())))
        };
        if effects.is(Behaviour::TERMINATES) {
            break;
        }
        if effects.is_removable()
            && !written.intersects(effects.reads | through(effects.reads_through))
            && may_move(m, calls, id)
        {
            found.push(id);
        }
        written |= effects.writes | through(effects.writes_through);
    }
    found
}

/// A block that all its predecessors reach by a plain branch.
struct Sink {
    join: Id,
    arms: Ids,
}

impl Sink {
    fn at(m: &Module, flow: &FlowGraph, join: Id) -> Option<Self> {
        const MAX_ARMS: usize = 64;
        let arms = flow.predecessors(m, join);
        let is_arm = |arm: Id| {
            m.op(m.terminator(arm)) == Op::Branch
                && m.position(arm) < m.position(join)
                && m.preceding(m.terminator(arm)).is_some()
        };
        ((2..=MAX_ARMS).contains(&arms.len()) && arms.clone().all(is_arm)).then(|| Self { join, arms: arms.collect() })
    }

    /// Moves the last instruction of every arm into the join, if they differ in at most one operand.
    fn step(&mut self, m: &mut Module, remarks: &mut Remarks, calls: &CallGraph, uses: &mut IdMap<u32>) -> bool {
        let Some(twins) = self.arms.iter().map(|&arm| m.preceding(m.terminator(arm))).collect::<Option<Ids>>() else {
            return false;
        };
        let first = twins[0];
        if !twins.iter().all(|&twin| same_operation(m, first, twin) && may_move(m, calls, twin)) {
            return false;
        }
        // The results must be unused, or meet in one phi that is their only user.
        let chooses = |values: &[Id], phi: Id| {
            self.arms.iter().zip(values).all(|(&arm, &value)| m.incoming_from(phi, arm) == value)
        };
        let result = m.phis(self.join).take(WINDOW).find(|&phi| chooses(&twins, phi));
        let has_value = !m.ty(first).is_none() && m.op(m.ty(first)) != Op::TypeVoid;
        let is_sole_use = result.is_some_and(|phi| m.allows(phi, Edit::Replace) && !m.has(phi, Flags::PINNED))
            && twins.iter().all(|&twin| uses.get(twin) == Some(1));
        let mut differing = (0..m.operand_count(first))
            .filter(|&at| twins.iter().any(|&twin| m.operands(twin).nth(at) != m.operands(first).nth(at)));
        let (index, second) = (differing.next(), differing.next());
        if (has_value && !is_sole_use)
            || second.is_some()
            || index.is_some_and(|index| !may_choose(m, calls, &twins, index))
        {
            return false;
        }
        if !remarks.fire("share.sink", &twins, "every arm ends with this, so it is done once after they meet") {
            return false;
        }
        if let Some(index) = index {
            let values: Ids = twins.iter().map(|&twin| m.arg(twin, index)).collect();
            let existing = m.phis(self.join).take(WINDOW).find(|&phi| chooses(&values, phi));
            let phi = existing.unwrap_or_else(|| {
                let operands: Operands =
                    values.iter().zip(&self.arms).flat_map(|(&value, &arm)| [value.into(), arm.into()]).collect();
                m.add_phi(self.join, m.ty(values[0]), &operands)
            });
            *uses.entry(phi) += 1;
            m.set_operand(first, index, phi);
        }
        m.relocate(m.first_after_phis(self.join), first);
        m.drop_notes_on(self.arms[0], first);
        for &twin in &twins[1..] {
            m.note_successor(twin, first);
            m.remove(twin);
        }
        if let Some(phi) = result {
            *uses.entry(first) = uses.get(phi).unwrap_or(0);
            m.replace(phi, first);
        }
        true
    }
}

/// Whether a phi should choose this operand of the twins.
fn may_choose(m: &Module, calls: &CallGraph, twins: &[Id], index: usize) -> bool {
    let (first, ty) = (twins[0], m.ty(m.arg(twins[0], index)));
    let is_worthwhile = match m.op(first) {
        // A driver does these far faster by a constant.
        Op::UDiv | Op::SDiv | Op::UMod | Op::SMod | Op::SRem | Op::FDiv => index == 0,
        op => op != Op::CompositeExtract,
    };
    let may_pass = |value: Id| m.ty(value) == ty && may_be_reused(m, value) && !m.has(value, Flags::NON_UNIFORM);
    is_worthwhile
        && may_vary(m, calls, first, index)
        && m.every_leaf(ty, |leaf| m.scalar(leaf).is_some_and(|scalar| m.can_compute_with(scalar)))
        && twins.iter().all(|&twin| may_pass(m.arg(twin, index)))
}
