//! Unrolls, fully, a loop with a known number of trips: when the trips are no larger than the loop, or, for speed,
//! when it is marked Unroll and that buys something. Outer loops go first, which can settle the bounds of inner ones.
//!
//! The loop's own blocks become the last trip, so what follows the loop keeps using the same values.

use super::body::{Body, Nest};
use super::copies::{add_exits_of_copy, carry_past_exits};
use super::gain;
use super::trips::{Test, size_of_trip};
use crate::analysis::motion;
use crate::diagnostic::Error;
use crate::grammar::LoopControl;
use crate::ir::{Func, Id, Ids, Module};
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::constructs::{breaks_are_innermost, continues_fall_in};
use crate::passes::flow::phis::PhiEdges;
use crate::passes::{Argument, Context, Goal, repair};

pub const RULE: &str = "loops.unroll";
/// The most trips of a loop that is not marked Unroll.
const MAX_TRIPS: usize = 64;

/// Why a loop stays as it is.
type Refusal = &'static str;

struct Plan {
    body: Body,
    test: Test,
    trips: usize,
    jumps: Jumps,
}

/// The ways in which a trip can end early.
struct Jumps {
    /// The edges out of the loop besides the test's.
    breaks: Vec<(Id, Id)>,
    /// With breaks, the values that are used after the loop.
    carried: Ids,
    /// Each trip needs a construct for its `continue`s to leave.
    has_continues: bool,
}

/// How keen the program and the flags are to have a loop unrolled.
#[derive(Clone, Copy)]
enum Wish {
    /// Only if that makes the code no larger.
    Unmarked,
    /// It is marked Unroll, but nothing would come of it.
    Idle,
    /// As far as the growth budget goes.
    Asked,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut nest, mut copier) = (Nest::default(), Copier::default());
    cx.each_function(m, |m, cx, func| {
        if m.function(func).has_opaque || !nest.compute(m, func) {
            return;
        }
        // Counting trips makes constants, which is no change to the function.
        let plans = m.without_counting_edits(|m| plan_outermost(m, cx, &mut nest));
        if !plans.is_empty() {
            carry_out(m, func, &nest, &mut copier, &plans);
            cx.revisit();
        }
    });
    Ok(())
}

/// Plans for loops that are apart from each other. Those inside them wait for the next run.
fn plan_outermost(m: &mut Module, cx: &mut Context, nest: &mut Nest) -> Vec<Plan> {
    let (mut plans, mut position) = (Vec::<Plan>::new(), 0);
    while position < nest.flow.blocks.len() {
        // Unrolling a loop adds edges to wherever it breaks to.
        let is_apart = |body: &Body| plans.last().is_none_or(|last| !last.body.holds(m, body.entering));
        let body = nest.body(m, position).filter(is_apart);
        position += 1;
        let Some(body) = body else { continue };
        let about = [m.merge_instruction(body.header).some().unwrap_or(body.header)];
        match plan(m, cx, nest, body, &about) {
            Ok(plan) => {
                position = plan.body.blocks.end;
                plans.push(plan);
            }
            Err(reason) => cx.remarks.missed(RULE, &about, reason),
        }
    }
    plans
}

fn plan(m: &mut Module, cx: &mut Context, nest: &mut Nest, body: Body, about: &[Id]) -> Result<Plan, Refusal> {
    let control = m.loop_control(m.merge_instruction(body.header));
    if control & LoopControl::DontUnroll.0 != 0 {
        return Err("it is marked DontUnroll");
    }
    let test =
        Test::find(m, nest, &body).ok_or("no test on every trip shows that its number of trips is a constant")?;
    if !nest.instructions(m, &body).all(|id| motion::may_copy(m, id)) {
        return Err("it has an instruction or a decoration that is not known");
    }

    let is_marked = control & LoopControl::Unroll.0 != 0 && cx.goal == Goal::Speed;
    let gain = if is_marked { gain::of_unrolling(m, &mut cx.floats, nest, &body, &test) } else { None };
    let wish = match cx.argument {
        _ if !is_marked => Wish::Unmarked,
        Argument::UnrollMarked | Argument::Legalize => Wish::Asked,
        _ if gain.is_some() => Wish::Asked,
        _ => Wish::Idle,
    };
    let size = nest.instructions(m, &body).count() + body.blocks.len() + 2;
    let trips = count_trips(m, cx, nest, &body, &test, size, wish)?;
    let jumps = Jumps::find(m, nest, &body, &test).ok_or("its breaks and continues need the loop around them")?;
    if !cx.may_grow(trips * size) {
        return Err("the growth budget is used up");
    }

    match gain {
        Some(gain) => cx.remarks.fired(RULE, about, format_args!("it goes round {trips} times, and {gain}")),
        None => cx.remarks.fired(RULE, about, format_args!("it goes round {trips} times")),
    }
    Ok(Plan { body, test, trips, jumps })
}

/// Counts no further than could be afforded, for a loop of `size` instructions.
fn count_trips(
    m: &mut Module,
    cx: &mut Context,
    nest: &mut Nest,
    body: &Body,
    test: &Test,
    size: usize,
    wish: Wish,
) -> Result<usize, Refusal> {
    let free_trips =
        size.checked_div(size_of_trip(m, nest, body, test)).map_or(MAX_TRIPS, |trips| trips.min(MAX_TRIPS));
    let (limit, refusal) = match wish {
        Wish::Unmarked => (free_trips, "its trips would be larger than the loop"),
        Wish::Idle => (free_trips, "that would fold little and free no array, so the hint is left to the driver"),
        Wish::Asked => (free_trips.max(cx.growth_budget / size), "its trips do not fit in the growth budget"),
    };
    let trips = test.count_trips(m, &cx.floats, body, limit);
    if trips.is_none() {
        // Counting in vain is charged too, so that many long loops take no longer than one.
        cx.growth_budget = cx.growth_budget.saturating_sub(limit - free_trips);
    }
    trips.ok_or(refusal)
}

impl Jumps {
    /// `None` if they cannot be made without the loop.
    fn find(m: &Module, nest: &mut Nest, body: &Body, test: &Test) -> Option<Self> {
        let mut breaks = nest.exits(m, body);
        breaks.retain(|&(from, _)| from != test.block);
        let has_continues = m.is_structured() && !continues_fall_in(m, &nest.flow, body.header);
        let has_breaks = !breaks.is_empty();
        if m.is_structured() && !header_can_go(m, nest, body.header) {
            return None;
        }
        // One switch stands in for the loop, and it can take either kind of jump but not both.
        if has_continues && (has_breaks || !continues_can_be_breaks(m, nest, body.header, test)) {
            return None;
        }
        nest.find_last_uses(m);
        let carried: Ids =
            nest.instructions(m, body).filter(|&id| has_breaks && nest.is_used_after(body, id)).collect();
        carried.iter().all(|&id| repair::can_spill(m, id)).then_some(Self { breaks, carried, has_continues })
    }
}

/// Whether no other construct names the header, and a switch in the loop's place could take its breaks.
fn header_can_go(m: &Module, nest: &Nest, header: Id) -> bool {
    let nesting = nest.flow.constructs.of(m, header);
    nesting.merge_of.is_none()
        && (nesting.continue_of.is_none() || nesting.continue_of == header)
        && breaks_are_innermost(m, &nest.flow, header)
}

/// Whether a switch around the body of each trip could take the loop's `continue`s as its breaks.
fn continues_can_be_breaks(m: &Module, nest: &Nest, header: Id, test: &Test) -> bool {
    let target = m.continue_target(header);
    let is_innermost = |from: Id| from == header || nest.flow.constructs.of(m, from).breakable == header;
    let test_is_outside = test.block == header || m.position(test.block) >= m.position(target);
    test_is_outside && nest.flow.predecessors(m, target).all(is_innermost)
}

fn carry_out(m: &mut Module, func: Func, nest: &Nest, copier: &mut Copier, plans: &[Plan]) {
    let id_limit = m.id_limit();
    let mut carried =
        plans.iter().flat_map(|plan| plan.jumps.carried.iter().map(|&value| (value, plan.body.blocks.end)));
    carry_past_exits(m, func, &mut carried);
    for plan in plans {
        unroll(m, func, copier, nest.labels(&plan.body), plan);
    }
    m.order_blocks(func);
    if m.has_debug_info_set() {
        // Only notes are left to mend.
        repair::dominance(m, func);
    }
    if plans.iter().any(|plan| !plan.jumps.carried.is_empty()) {
        repair::promote_new_locals(m, func, id_limit);
    }
}

/// Puts one copy of `blocks` for each trip before the loop, whose own test then leaves at once.
fn unroll(m: &mut Module, func: Func, copier: &mut Copier, blocks: &[Id], plan: &Plan) {
    let Plan { body: Body { header, latch, entering, .. }, ref test, trips, ref jumps } = *plan;
    let (merge, continue_target) = (m.merge_block(header), m.continue_target(header));
    m.detach_merge(header);

    // What the header's phis hold at the start of the next trip.
    let phis: Ids = m.phis(header).collect();
    let first_value = |phi| m.incoming(phi).find(|&(_, from)| from != latch).map_or(Id::NONE, |(value, _)| value);
    let mut values: Ids = phis.iter().map(|&phi| first_value(phi)).collect();

    // The edge that must be made to lead to the next trip.
    let (mut from, mut to) = (entering, header);
    if m.is_structured() && !jumps.breaks.is_empty() {
        let before = m.split_edges(func, header, &[entering]);
        m.open_breakable(func, m.terminator(before), merge);
        from = m.default_target(m.terminator(before));
    }

    let mut phi_edges = PhiEdges::default();
    for _ in 0..trips {
        copier.map.clear();
        for (&phi, &value) in phis.iter().zip(&values) {
            copier.map.insert(phi, value);
        }
        copier.copy(m, func, blocks);
        m.set_branch(copier.get(test.block), copier.get(test.stay));
        add_exits_of_copy(m, copier, &jumps.breaks, &mut phi_edges);
        m.retarget(from, to, copier.get(header));
        (from, to) = (copier.get(latch), copier.get(header));
        values = phis.iter().map(|&phi| copier.get(m.incoming_from(phi, latch))).collect();
        if jumps.has_continues {
            m.open_breakable(func, m.terminator(copier.get(header)), copier.get(continue_target));
        }
    }

    m.retarget(from, to, header);
    for (phi, value) in phis.into_iter().zip(values) {
        m.replace(phi, value);
    }
    m.set_branch(test.block, test.leave);
    if jumps.has_continues && test.block != header {
        m.open_breakable(func, m.terminator(header), continue_target);
    }
}
