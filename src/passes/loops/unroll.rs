//! Unrolls, fully, a loop with a known number of trips: when the trips are no larger than the loop, or, for speed,
//! when it is marked Unroll and that buys something. Outer loops go first, which can settle the bounds of inner ones.
//!
//! The loop's own blocks become the last trip, so what follows the loop keeps using the same values.

use rustc_hash::FxHashMap;

use super::body::{Body, Nest};
use super::copies::carry_past_exits;
use super::gain;
use super::trips::{Test, size_of_trip};
use crate::analysis::motion;
use crate::diagnostic::Error;
use crate::grammar::LoopControl;
use crate::ir::{Func, Id, Ids, Module, Operands};
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::constructs::{breaks_are_innermost, continues_fall_in};
use crate::passes::{Argument, Context, Goal, repair};

pub const RULE: &str = "loops.unroll";
/// The most trips of a loop that is not marked Unroll.
const MAX_TRIPS: usize = 64;

struct Plan {
    body: Body,
    test: Test,
    trips: usize,
    /// The edges out of the loop besides the test's.
    breaks: Vec<(Id, Id)>,
    /// With breaks, the values that are used after the loop.
    carried: Ids,
    /// Each trip needs a construct for its `continue`s to leave.
    has_continues: bool,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut nest, mut copier) = (Nest::default(), Copier::default());
    cx.each_function(m, |m, cx, func| {
        if m.function(func).has_opaque || !nest.compute(m, func) {
            return;
        }
        let (mut plans, mut position) = (Vec::new(), 0);
        // Counting trips makes constants, which is no change to the function.
        m.without_counting_edits(|m| {
            while position < nest.shape.blocks.len() {
                // Unrolling a loop adds edges to wherever it breaks to.
                let is_apart = |body: &Body| plans.last().is_none_or(|last: &Plan| !last.body.holds(m, body.entering));
                let plan = nest.body(m, position).filter(is_apart).and_then(|body| plan(m, cx, &mut nest, body));
                position = plan.as_ref().map_or(position + 1, |plan| plan.body.blocks.end);
                plans.extend(plan);
            }
        });
        if plans.is_empty() {
            return;
        }
        let id_limit = m.id_limit();
        let mut carried = plans.iter().flat_map(|plan| plan.carried.iter().map(|&value| (value, plan.body.blocks.end)));
        carry_past_exits(m, func, &mut carried);
        for plan in &plans {
            unroll(m, func, &mut copier, nest.labels(&plan.body), plan);
        }
        m.order_blocks(func);
        if m.has_debug_info_set() {
            // Only notes are left to mend.
            repair::dominance(m, func);
        }
        if plans.iter().any(|plan| !plan.carried.is_empty()) {
            repair::promote_new_locals(m, func, id_limit);
        }
        cx.revisit();
    });
    Ok(())
}

fn plan(m: &mut Module, cx: &mut Context, nest: &mut Nest, body: Body) -> Option<Plan> {
    let control = m.lit(m.merge_instruction(body.header), 2);
    let is_marked = control & LoopControl::Unroll.0 != 0 && cx.goal == Goal::Speed;
    let about = [m.merge_instruction(body.header).some().unwrap_or(body.header)];
    let refuse = |cx: &mut Context, reason: &str| {
        cx.remarks.missed(RULE, &about, reason);
        None
    };
    if control & LoopControl::DontUnroll.0 != 0 {
        return refuse(cx, "it is marked DontUnroll");
    }
    let Some(test) = Test::find(m, nest, &body) else {
        return refuse(cx, "no test on every trip shows that its number of trips is a constant");
    };
    if !nest.instructions(m, &body).all(|id| motion::may_copy(m, id)) {
        return refuse(cx, "it has an instruction or a decoration that is not known");
    }
    let size = nest.instructions(m, &body).count() + body.blocks.len() + 2;
    let affordable =
        size.checked_div(size_of_trip(m, nest, &body, &test)).map_or(MAX_TRIPS, |trips| trips.min(MAX_TRIPS));
    let gain = if is_marked { gain::of_unrolling(m, &mut cx.floats, nest, &body, &test) } else { None };
    let is_asked = gain.is_some() || (is_marked && matches!(cx.argument, Argument::UnrollMarked | Argument::Legalize));
    let limit = if is_asked { affordable.max(cx.growth_budget / size) } else { affordable };
    let Some(trips) = test.count_trips(m, &cx.floats, &body, limit) else {
        // Counting in vain is charged too, so that many long loops take no longer than one.
        cx.growth_budget -= (limit - affordable).min(cx.growth_budget);
        return refuse(
            cx,
            if is_asked {
                "its trips do not fit in the growth budget"
            } else if is_marked {
                "that would fold little and free no array, so the hint is left to the driver"
            } else {
                "its trips would be larger than the loop"
            },
        );
    };
    let mut breaks = nest.exits(m, &body);
    breaks.retain(|&(from, _)| from != test.block);
    let has_continues = m.is_structured() && !continues_fall_in(m, &nest.shape, body.header);
    let leaves_a_switch = |from: Id| from != body.header && nest.shape.constructs.of(m, from).breakable != body.header;
    let is_tangled = m.is_structured()
        && (!nest.shape.constructs.of(m, body.header).merge_of.is_none()
            || nest.shape.constructs.of(m, body.header).continue_of.some().is_some_and(|owner| owner != body.header)
            || !breaks_are_innermost(m, &nest.shape, body.header)
            || (has_continues
                && (!breaks.is_empty()
                    || nest.shape.predecessors(m, m.continue_target(body.header)).any(leaves_a_switch)))
            || (has_continues
                && m.position(test.block) < m.position(m.continue_target(body.header))
                && test.block != body.header));
    nest.find_last_uses(m);
    let carried: Ids =
        nest.instructions(m, &body).filter(|&id| !breaks.is_empty() && nest.is_used_after(&body, id)).collect();
    if is_tangled || !carried.iter().all(|&id| repair::can_spill(m, id)) {
        return refuse(cx, "its breaks and continues need the loop around them");
    }
    if !cx.may_grow(trips * size) {
        return refuse(cx, "the growth budget is used up");
    }
    match gain {
        Some(gain) => cx.remarks.fired(RULE, &about, format_args!("it goes round {trips} times, and {gain}")),
        None => cx.remarks.fired(RULE, &about, format_args!("it goes round {trips} times")),
    }
    Some(Plan { body, test, trips, breaks, carried, has_continues })
}

fn unroll(m: &mut Module, func: Func, copier: &mut Copier, blocks: &[Id], plan: &Plan) {
    let (Body { header, latch, .. }, test) = (&plan.body, &plan.test);
    let (header, latch) = (*header, *latch);
    let (merge, continue_target) = (m.merge_block(header), m.continue_target(header));
    m.detach_merge(header);
    let phis: Ids = m.phis(header).collect();
    let entering = |phi| m.incoming(phi).find(|&(_, from)| from != latch).map_or(Id::NONE, |(value, _)| value);
    let mut values: Ids = phis.iter().map(|&phi| entering(phi)).collect();
    let mut previous = plan.body.entering;
    if m.is_structured() && !plan.breaks.is_empty() {
        let before = m.split_edges(func, header, &[previous]);
        m.open_breakable(func, m.terminator(before), merge);
        previous = m.arg(m.terminator(before), 1);
    }
    let mut arrivals: FxHashMap<Id, Operands> = FxHashMap::default();
    let mut back_to = header;
    for _ in 0..plan.trips {
        copier.map.clear();
        phis.iter().zip(&values).for_each(|(&phi, &value)| _ = copier.map.insert(phi, value));
        copier.copy(m, func, blocks);
        m.set_branch(copier.get(test.block), copier.get(test.stay));
        for &(from, to) in &plan.breaks {
            for phi in m.phis(to) {
                arrivals
                    .entry(phi)
                    .or_default()
                    .extend([copier.get(m.incoming_from(phi, from)).into(), copier.get(from).into()]);
            }
        }
        m.retarget(previous, back_to, copier.get(header));
        (previous, back_to) = (copier.get(latch), copier.get(header));
        values = phis.iter().map(|&phi| copier.get(m.incoming_from(phi, latch))).collect();
        if plan.has_continues {
            m.open_breakable(func, m.terminator(copier.get(header)), copier.get(continue_target));
        }
    }
    m.retarget(previous, back_to, header);
    for &(_, to) in &plan.breaks {
        for phi in m.phis(to).collect::<Ids>() {
            arrivals.remove(&phi).into_iter().for_each(|more| m.push_operands(phi, &more));
        }
    }
    phis.into_iter().zip(values).for_each(|(phi, value)| m.replace(phi, value));
    m.set_branch(test.block, test.leave);
    if plan.has_continues && test.block != header {
        m.open_breakable(func, m.terminator(header), continue_target);
    }
}
