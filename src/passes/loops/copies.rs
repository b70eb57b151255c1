//! What the passes that copy a loop's blocks share: choosing the loops, and carrying the values that leave them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Nest};
use crate::analysis::motion;
use crate::ir::{Func, Id, Ids, Module, Operand};
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::phis::PhiEdges;
use crate::passes::{Context, repair};

/// A loop that a pass may copy.
pub struct Site {
    pub body: Body,
    pub exits: Vec<(Id, Id)>,
    /// The values that are used after it.
    carried: Ids,
    /// What it uses of the loops that are copied before it in this round. By the edit, each is a load inside it.
    pub reloaded: Ids,
    size: usize,
    obstacle: Option<&'static str>,
}

impl Site {
    fn new(m: &Module, nest: &Nest, body: Body, carried_here: &FxHashSet<Id>) -> Self {
        let instructions = nest.instructions(m, &body);
        let carried: Ids = instructions.clone().filter(|&id| nest.is_used_after(&body, id)).collect();
        let obstacle = if !instructions.clone().all(|id| motion::may_copy(m, id)) {
            Some("it has an instruction or a decoration that is not known")
        } else if !carried.iter().all(|&id| repair::can_spill(m, id)) {
            Some("a pointer or a handle from inside it is used after it")
        } else {
            None
        };
        let reloaded =
            instructions.clone().flat_map(|id| m.args(id)).filter(|arg| carried_here.contains(arg)).collect();
        let (exits, size) = (nest.exits(m, &body), instructions.count() + body.blocks.len());
        Self { exits, size, body, carried, reloaded, obstacle }
    }

    /// Why there cannot be this many of the loop's blocks. If there can, they are taken from the growth budget.
    pub fn obstacle(&self, cx: &mut Context, copies: usize) -> Option<&'static str> {
        let growth = self.size.saturating_mul(copies - 1);
        self.obstacle.or_else(|| (!cx.may_grow(growth)).then_some("the growth budget is used up"))
    }
}

type Planner<'a, Plan> = &'a dyn Fn(&mut Module, &mut Context, &Nest, &Site) -> Option<Plan>;

/// In each of up to `rounds` rounds, edits the outermost loops for which there is a plan, and cleans up the branches.
pub fn copy_loops<Plan>(
    m: &mut Module,
    cx: &mut Context,
    rounds: usize,
    plan: Planner<Plan>,
    edit: fn(&mut Module, Func, &Nest, &Site, &Plan),
) {
    let mut nest = Nest::default();
    cx.each_function(m, |m, cx, func| {
        for _ in 0..rounds {
            if m.function(func).has_opaque || !nest.compute(m, func) {
                return;
            }
            nest.find_last_uses(m);
            // Counting trips makes constants, which is no change to the function.
            let plans = m.without_counting_edits(|m| plan_outermost(m, cx, &nest, plan));
            if plans.is_empty() {
                return;
            }
            let (id_limit, sites) = (m.id_limit(), plans.iter().map(|(site, _)| site));
            carry_past_exits(
                m,
                func,
                &mut sites.flat_map(|site| site.carried.iter().map(|&id| (id, site.body.blocks.end))),
            );
            plans.iter().for_each(|(site, plan)| edit(m, func, &nest, site, plan));
            m.order_blocks(func);
            if m.has_debug_info_set() {
                // Only notes are left to mend.
                repair::dominance(m, func);
            }
            repair::promote_new_locals(m, func, id_limit);
            nest.flow.clean(m, &mut cx.remarks, func);
            m.settle_function(func);
        }
    });
}

fn plan_outermost<Plan>(m: &mut Module, cx: &mut Context, nest: &Nest, plan: Planner<Plan>) -> Vec<(Site, Plan)> {
    let (mut plans, mut position) = (Vec::<(Site, Plan)>::new(), 0);
    let mut carried = FxHashSet::default();
    while position < nest.flow.blocks.len() {
        // Copying a loop adds edges to wherever it leads.
        let is_apart = |body: &Body| plans.last().is_none_or(|(last, _)| !last.body.holds(m, body.entering));
        let site = nest.body(m, position).filter(is_apart).map(|body| Site::new(m, nest, body, &carried));
        let planned = site.and_then(|site| plan(m, cx, nest, &site).map(|plan| (site, plan)));
        position = planned.as_ref().map_or(position + 1, |(site, _)| site.body.blocks.end);
        carried.extend(planned.iter().flat_map(|(site, _)| site.carried.iter().copied()));
        plans.extend(planned);
    }
    plans
}

/// Any copy may be the one that leaves, so each value goes through a local to its uses from this position on.
pub fn carry_past_exits(m: &mut Module, func: Func, carried: &mut dyn Iterator<Item = (Id, usize)>) {
    let homes: FxHashMap<Id, (Id, usize)> =
        carried.map(|(value, end)| (value, (repair::spill(m, func, value), end))).collect();
    if homes.is_empty() {
        return;
    }
    m.for_each_instruction(func, |m, user| {
        for index in 0..m.operand_count(user) {
            let anchor = repair::place_of_use(m, user, index);
            if let Some(&(home, _)) =
                homes.get(&m.arg(user, index)).filter(|&&(_, end)| m.position(m.block_of(anchor)) >= end)
            {
                let value = repair::reload(m, anchor, m.arg(user, index), home);
                m.set_operand(user, index, value);
            }
        }
    });
}

/// Tells the phis outside the loop of the latest copy of each edge in `exits`.
pub fn add_exits_of_copy(m: &mut Module, copier: &Copier, exits: &[(Id, Id)], edges: &mut PhiEdges) {
    for &(from, to) in exits {
        for phi in m.phis(to).collect::<Ids>() {
            let value = edges.value(m, phi, from);
            m.push_operands(phi, &[value, from].map(|id| Operand::Id(copier.get(id))));
        }
    }
}
