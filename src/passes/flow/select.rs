//! If-conversion: where both arms of a branch are cheap and harmless, both run and an `OpSelect` chooses.
//!
//! Nothing that reads writable memory, samples, or depends on other invocations leaves its branch.

use super::clean::Shape;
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

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |shape: &mut Shape, m, cx, func| {
        if m.function(func).blocks.len() == 1 {
            return;
        }
        shape.compute(m, func);
        let edits = m.edits();
        // Inner branches come later, and converting them can leave an outer arm as one block.
        for position in (0..shape.blocks.len()).rev() {
            if let Some(diamond) = Diamond::at(m, shape, shape.blocks[position]) {
                diamond.convert(m, &mut cx.remarks, shape, cx.goal);
            }
        }
        if m.edits() != edits {
            m.order_blocks(func);
            shape.clean(m, &mut cx.remarks, func);
        }
    });
    Ok(())
}

/// A branch whose two ways meet again after at most one block each.
pub struct Diamond {
    pub head: Id,
    /// The block on each way, or the head if the way is just the edge.
    pub arms: [Id; 2],
    pub join: Id,
}

impl Diamond {
    pub fn at(m: &Module, shape: &Shape, head: Id) -> Option<Self> {
        let branch = m.terminator(head);
        if m.is_dead(head) || m.op(branch) != Op::BranchConditional || m.is_loop_header(head) {
            return None;
        }
        let targets = [m.arg(branch, 1), m.arg(branch, 2)];
        let beyond = targets.map(|arm| {
            let is_plain = shape.predecessors(m, arm).len() == 1
                && !shape.constructs.of(m, arm).is_named()
                && m.merge_instruction(arm).is_none();
            if is_plain && m.op(m.terminator(arm)) == Op::Branch { m.arg(m.terminator(arm), 0) } else { Id::NONE }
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

    fn convert(&self, m: &mut Module, remarks: &mut Remarks, shape: &Shape, goal: Goal) {
        let (branch, control) = (m.terminator(self.head), m.lit(m.merge_instruction(self.head), 1));
        let body = self.blocks().flat_map(|arm| m.body(arm)).filter(|&id| m.op(id) != Op::Branch);
        let limit = match goal {
            _ if control & SelectionControl::Flatten.0 != 0 => MAX_FLATTENED_COST,
            Goal::Speed => MAX_COST,
            Goal::Size => MAX_COST_FOR_SIZE,
        };
        let mut total = 0;
        for id in body.clone() {
            let Some(cost) = speculation_cost(m, id) else {
                return remarks.missed(
                    RULE,
                    &[branch, id],
                    format_args!("this {} may only run where the program runs it", m.op(id)),
                );
            };
            total += cost;
            if total > limit {
                return remarks.missed(RULE, &[branch], TOO_COSTLY);
            }
        }
        if control & SelectionControl::DontFlatten.0 != 0 && (total > 0 || m.phis(self.join).next().is_some()) {
            return remarks.missed(RULE, &[branch], "it is marked DontFlatten");
        }
        let choices: Vec<(Id, [Id; 2])> =
            m.phis(self.join).map(|phi| (phi, self.arms.map(|arm| m.incoming_from(phi, arm)))).collect();
        let differing = choices.iter().filter(|(_, [yes, no])| yes != no);
        let can_select = |phi: Id| Portability::allows_select(m, m.ty(phi)) && m.allows(phi, Edit::Rewrite);
        if let Some((phi, _)) = differing.clone().find(|(phi, _)| !can_select(*phi)) {
            return remarks.missed(RULE, &[branch, *phi], "not every tool takes a select of such a value");
        }
        let selects: Cost = differing.clone().map(|(phi, _)| cost::scalars(m, m.ty(*phi))).sum();
        if total > 0 && total + selects > limit {
            return remarks.missed(RULE, &[branch], TOO_COSTLY);
        }
        // Where other edges reach the join too, the phis stay, and the selects must cost less than the arms did.
        let stays = shape.predecessors(m, self.join).len() > 2;
        if stays && differing.count() > 2 * self.blocks().count() + 1 {
            return;
        }
        remarks.fired(RULE, &[branch], "both arms are cheap and harmless, so both run and a select chooses");
        for id in body.collect::<Ids>() {
            m.relocate(branch, id);
        }
        let mut conditions = Ids::from_slice(&[m.arg(branch, 0)]);
        for (phi, [yes, no]) in choices {
            let value = if yes == no { yes } else { select(m, branch, &mut conditions, phi, yes, no) };
            let others = m.incoming(phi).filter(|(_, from)| !self.arms.contains(from));
            m.set_incoming(phi, others.chain([(value, self.head)]).collect());
        }
        self.blocks().for_each(|arm| m.remove_block(arm));
        let had_merge = !m.detach_merge(self.head).is_none();
        m.set_branch(self.head, self.join);
        let nesting = shape.constructs.of(m, self.join);
        if !stays
            && nesting.continue_of.is_none()
            && (had_merge || nesting.merge_of.is_none())
            && !m.is_loop_header(self.join)
        {
            m.absorb_block(self.head, self.join);
        }
    }
}

/// `conditions` holds the scalar condition, and the vectors of it that have been made.
fn select(m: &mut Module, anchor: Id, conditions: &mut Ids, phi: Id, yes: Id, no: Id) -> Id {
    let (ty, mut condition) = (m.ty(phi), conditions[0]);
    if m.op(ty) == Op::TypeVector && m.header.version < Version::V1_4 {
        let lanes = m.lit(ty, 1);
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
