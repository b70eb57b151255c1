//! Makes each loop that is marked Unroll do several of its trips on one way round, and marks it DontUnroll.
//!
//! Every copy keeps its ways out, so the number of trips need not be known. Where it is, only the one test that will
//! end the loop stays. A loop with a `continue` is left alone.

use super::body::{Body, Nest};
use super::copies::{Site, add_exits_of_copy, copy_loops};
use super::trips::Test;
use crate::diagnostic::Error;
use crate::grammar::{LoopControl, Op};
use crate::ir::{Func, Id, Ids, Module, Operand};
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::constructs::continues_fall_in;
use crate::passes::flow::phis::PhiEdges;
use crate::passes::{Argument, Context};

const RULE: &str = "loops.partial";
/// A loop with more trips is treated as if their number were not known.
const MAX_COUNTED_TRIPS: usize = 4096;
/// Each round takes the outermost loops that are still marked.
const MAX_DEPTH: usize = 8;

struct Plan {
    copies: usize,
    /// The test that ends the loop, and how often the loop goes round before it does.
    counted: Option<(Test, usize)>,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let &Argument::Factor(factor @ 2..) = cx.argument else { return Ok(()) };
    copy_loops(m, cx, MAX_DEPTH, &|m, cx, nest, site| plan(m, cx, nest, site, factor), unroll);
    Ok(())
}

fn plan(m: &mut Module, cx: &mut Context, nest: &Nest, site: &Site, factor: usize) -> Option<Plan> {
    let body = &site.body;
    let merge = m.merge_instruction(body.header);
    if m.loop_control(merge) & LoopControl::Unroll.0 == 0 {
        return None;
    }
    let counted = Test::find(m, nest, body)
        .and_then(|test| test.count_trips(m, &cx.floats, body, MAX_COUNTED_TRIPS).map(|trips| (test, trips)));
    // With a copy for each trip, and one for the last test, the loop no longer goes round.
    let copies = counted.as_ref().map(|&(_, trips)| trips).filter(|&trips| trips <= factor).map_or(factor, |it| it + 1);
    let is_tangled = m.is_structured() && !runs_straight(m, nest, body);
    let obstacle = if is_tangled { Some("its continues need the loop around them") } else { site.obstacle(cx, copies) };
    match obstacle {
        Some(reason) => cx.remarks.missed(RULE, &[merge], reason),
        None => cx.remarks.fired(RULE, &[merge], format_args!("it now holds {copies} copies of its body")),
    }
    obstacle.is_none().then_some(Plan { copies, counted })
}

/// Whether the blocks are still structured without the loop's merge instruction, inside another loop with its merge block.
fn runs_straight(m: &Module, nest: &Nest, body: &Body) -> bool {
    let forks_inside = m.successors(body.header).filter(|&to| body.holds(m, to)).count() > 1;
    !forks_inside && continues_fall_in(m, &nest.flow, body.header)
}

fn unroll(m: &mut Module, func: Func, nest: &Nest, site: &Site, plan: &Plan) {
    let Body { header, latch, .. } = site.body;
    let (merge, phis): (Id, Ids) = (m.detach_merge(header), m.phis(header).collect());
    let mut values: Ids = phis.iter().map(|&phi| m.incoming_from(phi, latch)).collect();
    let mut copier = Copier::default();
    // The header and the latch of each copy, and the block with its test and the two ways from there.
    let places = |copier: &Copier| {
        let test = plan.counted.as_ref().map(|(test, _)| [test.block, test.stay, test.leave].map(|id| copier.get(id)));
        (copier.get(header), copier.get(latch), test)
    };
    let (mut copies, mut phi_edges) = (vec![places(&copier)], PhiEdges::default());
    for _ in 1..plan.copies {
        copier.map.clear();
        phis.iter().zip(&values).for_each(|(&phi, &value)| _ = copier.map.insert(phi, value));
        copier.copy(m, func, nest.labels(&site.body));
        add_exits_of_copy(m, &copier, &site.exits, &mut phi_edges);
        values = phis.iter().map(|&phi| copier.get(m.incoming_from(phi, latch))).collect();
        copies.push(places(&copier));
    }
    let back = m.add_block(func);
    m.append(back, Op::Branch, Id::NONE, &[header.into()]);
    let trips = plan.counted.as_ref().map_or(0, |&(_, trips)| trips);
    for (index, &(own_header, own_latch, test)) in copies.iter().enumerate() {
        match test {
            Some([block, _, leave]) if index == trips => m.set_branch(block, leave),
            Some([block, stay, _]) if index != trips % plan.copies => m.set_branch(block, stay),
            _ => {}
        }
        m.retarget(own_latch, own_header, copies.get(index + 1).map_or(back, |next| next.0));
    }
    for (&phi, value) in phis.iter().zip(values) {
        let entering = (m.incoming_from(phi, site.body.entering), site.body.entering);
        m.set_incoming(phi, [entering, (value, back)].into_iter().collect());
    }
    // The other controls spoke of the trips as they were.
    m.set_operands(merge, &[m.merge_target(merge).into(), back.into(), Operand::Lit(LoopControl::DontUnroll.0)]);
    m.attach_merge(header, merge);
}
