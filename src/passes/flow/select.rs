//! If-conversion: where both arms of a branch are cheap and harmless, both run and an `OpSelect` chooses.
//!
//! Nothing that reads writable memory, samples, or depends on other invocations leaves its branch.

use std::fmt::Display;

use super::clean::FlowGraph;
use crate::analysis::cost::{self, Cost};
use crate::analysis::{Portability, motion};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op, SelectionControl, Version};
use crate::ir::{Edit, Id, Ids, Module, Operands, Remarks};
use crate::passes::{Context, Goal};

const RULE: &str = "select.branch";
const TOO_COSTLY: &str = "running both arms would cost more than the branch";
/// What the two arms and the selects may cost together: for speed, for size, and when the branch is marked Flatten.
const MAX_COST: Cost = 3 * cost::BRANCH;
const MAX_COST_FOR_SIZE: Cost = 12 * cost::BRANCH;
const MAX_FLATTENED_COST: Cost = 200 * cost::BRANCH;
/// Each conversion rewrites the phis of its join, so thousands that share one would take quadratic time.
const MAX_EDGES: usize = 256;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |flow: &mut FlowGraph, m, cx, func| {
        if m.function(func).blocks.len() == 1 {
            return;
        }
        flow.compute(m, func);
        let edits = m.edits();
        // A row of branches is joined up from its first block: from its last, each step would move all the rest.
        let mut runs_on = Vec::new();
        // Inner branches come later, and converting them can leave an outer arm as one block.
        for (position, &block) in flow.blocks.iter().enumerate().rev() {
            if Diamond::at(m, flow, block).is_some_and(|diamond| diamond.convert(m, &mut cx.remarks, flow, cx.goal)) {
                runs_on.resize(flow.blocks.len(), false);
                runs_on[position] = true;
            }
            if flow.predecessors(m, block).len() < 2 {
                absorb_row(m, block, &mut runs_on);
            }
        }
        for &block in &flow.blocks[..runs_on.len()] {
            absorb_row(m, block, &mut runs_on);
        }
        if m.edits() != edits {
            m.order_blocks(func);
            flow.clean(m, &mut cx.remarks, func);
        }
    });
    Ok(())
}

/// Appends to `first` the blocks that follow it, for as long as `runs_on` holds at the position of the last.
fn absorb_row(m: &mut Module, first: Id, runs_on: &mut [bool]) {
    let mut last = first;
    while runs_on.get_mut(m.position(last)).is_some_and(std::mem::take) {
        last = m.destination(m.terminator(first));
        m.absorb_block(first, last);
    }
}

/// A branch whose two ways meet again after at most one block each.
pub struct Diamond {
    pub head: Id,
    /// The block on each way, or the head if the way is just the edge.
    pub arms: [Id; 2],
    pub join: Id,
}

impl Diamond {
    pub fn at(m: &Module, flow: &FlowGraph, head: Id) -> Option<Self> {
        let branch = m.terminator(head);
        if m.is_dead(head) || m.op(branch) != Op::BranchConditional || m.is_loop_header(head) {
            return None;
        }
        let targets = [m.true_target(branch), m.false_target(branch)];
        let beyond = targets.map(|arm| {
            let is_plain = flow.predecessors(m, arm).len() == 1
                && !flow.constructs.of(m, arm).is_named()
                && m.merge_instruction(arm).is_none();
            if is_plain && m.op(m.terminator(arm)) == Op::Branch { m.destination(m.terminator(arm)) } else { Id::NONE }
        });
        let (arms, join) = match beyond {
            [yes, no] if yes == no && !yes.is_none() && targets[0] != targets[1] => (targets, yes),
            [yes, _] if yes == targets[1] => ([targets[0], head], yes),
            [_, no] if no == targets[0] => ([head, targets[1]], no),
            _ => return None,
        };
        let is_own_merge = m.merge_block(head).some().is_none_or(|merge| merge == join);
        (is_own_merge && m.position(join) > m.position(head)).then_some(Self { head, arms, join })
    }

    fn blocks(&self) -> impl Iterator<Item = Id> + Clone + '_ {
        self.arms.into_iter().filter(|&arm| arm != self.head)
    }

    fn body<'a>(&'a self, m: &'a Module) -> impl Iterator<Item = Id> + 'a {
        self.blocks().flat_map(|arm| m.body(arm)).filter(|&id| m.op(id) != Op::Branch)
    }

    /// Returns whether the head must now absorb the join.
    fn convert(&self, m: &mut Module, remarks: &mut Remarks, flow: &FlowGraph, goal: Goal) -> bool {
        let edges = flow.predecessors(m, self.join).len();
        let Some(choices) = self.weigh(m, remarks, edges, goal) else { return false };
        let branch = m.terminator(self.head);
        remarks.fired(RULE, &[branch], "both arms are cheap and harmless, so both run and a select chooses");
        for id in self.body(m).collect::<Ids>() {
            m.relocate(branch, id);
        }
        let mut conditions = Ids::from_slice(&[m.condition(branch)]);
        for (phi, [yes, no]) in choices {
            let value = if yes == no { yes } else { select(m, branch, &mut conditions, phi, yes, no) };
            let others = m.incoming(phi).filter(|(_, from)| !self.arms.contains(from));
            m.set_incoming(phi, others.chain([(value, self.head)]).collect());
        }
        self.blocks().for_each(|arm| m.remove_block(arm));
        let had_merge = !m.detach_merge(self.head).is_none();
        m.set_branch(self.head, self.join);
        let nesting = flow.constructs.of(m, self.join);
        let runs_on = edges <= 2
            && nesting.continue_of.is_none()
            && (had_merge || nesting.merge_of.is_none())
            && !m.is_loop_header(self.join);
        if runs_on {
            m.settle_phis(self.join, self.head);
        }
        runs_on
    }

    /// If converting is allowed and pays, each phi of the join with its value on either way. `edges` reach the join.
    fn weigh(&self, m: &Module, remarks: &mut Remarks, edges: usize, goal: Goal) -> Option<Vec<(Id, [Id; 2])>> {
        let (branch, control) = (m.terminator(self.head), m.selection_control(m.merge_instruction(self.head)));
        let mut refuse = |about: &[Id], reason: &dyn Display| {
            remarks.missed(RULE, about, reason);
            None
        };
        let limit = match goal {
            _ if control & SelectionControl::Flatten.0 != 0 => MAX_FLATTENED_COST,
            Goal::Speed => MAX_COST,
            Goal::Size => MAX_COST_FOR_SIZE,
        };
        let mut total = 0;
        for id in self.body(m) {
            let Some(cost) = speculation_cost(m, id) else {
                return refuse(
                    &[branch, id],
                    &format_args!("this {} may only run where the program runs it", m.op(id)),
                );
            };
            total += cost;
            if total > limit {
                return refuse(&[branch], &TOO_COSTLY);
            }
        }
        if control & SelectionControl::DontFlatten.0 != 0 && (total > 0 || m.phis(self.join).next().is_some()) {
            return refuse(&[branch], &"it is marked DontFlatten");
        }
        if edges > MAX_EDGES && m.phis(self.join).next().is_some() {
            return refuse(&[branch], &"too many other ways meet where its own do");
        }
        let choices: Vec<(Id, [Id; 2])> =
            m.phis(self.join).map(|phi| (phi, self.arms.map(|arm| m.incoming_from(phi, arm)))).collect();
        let differing = choices.iter().filter(|(_, [yes, no])| yes != no);
        let can_select = |phi: Id| Portability::allows_select(m, m.ty(phi)) && m.allows(phi, Edit::Rewrite);
        if let Some((phi, _)) = differing.clone().find(|(phi, _)| !can_select(*phi)) {
            return refuse(&[branch, *phi], &"not every tool takes a select of such a value");
        }
        let selects: Cost = differing.clone().map(|(phi, _)| cost::scalars(m, m.ty(*phi))).sum();
        if total > 0 && total + selects > limit {
            return refuse(&[branch], &TOO_COSTLY);
        }
        // Where other edges reach the join too, the phis stay, and the selects must cost less than the arms did.
        (edges <= 2 || differing.count() <= 2 * self.blocks().count() + 1).then_some(choices)
    }
}

/// `conditions` holds the scalar condition, and the vectors of it that have been made.
fn select(m: &mut Module, anchor: Id, conditions: &mut Ids, phi: Id, yes: Id, no: Id) -> Id {
    let (ty, mut condition) = (m.ty(phi), conditions[0]);
    if m.op(ty) == Op::TypeVector && m.header.version < Version::V1_4 {
        let lanes = m.element_count(ty);
        let wanted = m.vector_type(m.ty(condition), lanes);
        condition = conditions.iter().copied().find(|&made| m.ty(made) == wanted).unwrap_or_else(|| {
            let splat = m.insert_before(
                anchor,
                Op::CompositeConstruct,
                wanted,
                &Operands::from_elem(condition.into(), lanes as usize),
            );
            conditions.push(splat);
            splat
        });
    }
    let chosen = m.insert_before(anchor, Op::Select, ty, &[condition.into(), yes.into(), no.into()]);
    m.copy_value_decorations(phi, chosen);
    if let Some(mode) = m.decoration_value(phi, Decoration::FPFastMathMode).filter(|_| m.fast_math_may_narrow()) {
        m.decorate(chosen, Decoration::FPFastMathMode, &[mode]);
    }
    chosen
}

/// What it costs to run `id` where the program would not have, if that is harmless.
pub fn speculation_cost(m: &Module, id: Id) -> Option<Cost> {
    let loads_aggregate = m.op(id) == Op::Load && m.shape(m.ty(id)).is_none();
    (!loads_aggregate && motion::may_speculate(m, id)).then(|| cost::of(m, id))
}
