//! Decides before a loop a branch that goes the same way on every trip, with one copy of the loop for each way.
//!
//! The condition must be computed before the loop and be the same in all invocations, so that those which ran the loop
//! together still do. It must be defined too, since the loop might never have reached the branch. Outer loops go first.

use super::body::{Body, Nest};
use super::copies::{Site, add_exits_of_copy, copy_loops};
use crate::analysis::may_branch_early;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, Ids, Module, Operands};
use crate::passes::Context;
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::phis::PhiEdges;

const RULE: &str = "loops.unswitch";
/// Each round takes one branch out of each loop, and so at least doubles it.
const MAX_ROUNDS: usize = 4;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    copy_loops(m, cx, MAX_ROUNDS, &plan, unswitch);
    Ok(())
}

/// The plan is the branch to take out.
fn plan(m: &mut Module, cx: &mut Context, nest: &Nest, site: &Site) -> Option<Id> {
    let (m, body) = (&*m, &site.body);
    let is_invariant = |&branch: &Id| {
        let condition = m.condition(branch);
        matches!(m.op(branch), Op::BranchConditional | Op::Switch)
            && ways(m, branch).len() > 1
            && !m.is_constant(condition)
            && !body.defines(m, condition)
            && !site.reloaded.contains(&condition)
            && may_branch_early(m, condition)
    };
    let branch = nest.labels(body).iter().map(|&block| m.terminator(block)).find(is_invariant)?;
    let has_no_merge = m.is_structured() && site.exits.is_empty();
    let obstacle = if has_no_merge { Some("nothing comes after it") } else { site.obstacle(cx, ways(m, branch).len()) };
    match obstacle {
        Some(reason) => cx.remarks.missed(RULE, &[branch], reason),
        None => cx.remarks.fired(RULE, &[branch], "it goes the same way on every trip, in every invocation"),
    }
    obstacle.is_none().then_some(branch)
}

/// Each target of a branch once, with a value of the condition that leads there.
fn ways(m: &Module, branch: Id) -> Vec<(Id, u64)> {
    let mut values = vec![0, 1];
    if m.op(branch) == Op::Switch {
        values = m.switch_cases(branch).map(|(label, ..)| label).collect();
        values.sort_unstable();
        let unlisted = (0..).zip(&values).take_while(|&(next, &label)| next == label).count();
        values.push(unlisted as u64);
    }
    let mut ways: Vec<(Id, u64)> = values.into_iter().map(|value| (m.branch_target(branch, value), value)).collect();
    ways.sort_unstable();
    ways.dedup_by_key(|way| way.0);
    ways
}

fn unswitch(m: &mut Module, func: Func, nest: &Nest, site: &Site, &branch: &Id) {
    let (header, condition) = (site.body.header, m.condition(branch));
    let (mut blocks, mut exits) = (nest.labels(&site.body).to_vec(), site.exits.clone());
    let chooser = add_block_before(m, func, nest, &site.body);
    if m.is_structured() {
        // Each copy needs a merge block of its own, and the choice among them another.
        let (old, leaving): (Id, Ids) = (m.merge_block(header), exits.iter().map(|&(from, _)| from).collect());
        let join = m.split_edges(func, old, &leaving);
        let own = m.split_edges(func, join, &leaving);
        m.set_operand(m.merge_instruction(header), 0, own);
        m.add_selection_merge(chooser, join);
        blocks.push(own);
        exits = vec![(own, join)];
    } else {
        m.detach_merge(header);
    }
    let (ways, mut copier) = (ways(m, branch), Copier::default());
    let choice: Operands = m.operands(branch).collect();
    let (mut headers, mut phi_edges) = (Ids::new(), PhiEdges::default());
    for (index, &(_, value)) in ways.iter().enumerate() {
        let known = m.constant(m.ty(condition), &[value]);
        m.set_operand(branch, 0, known);
        copier.map.clear();
        // The loop's own blocks serve the last way.
        if index + 1 < ways.len() {
            copier.copy(m, func, &blocks);
            add_exits_of_copy(m, &copier, &exits, &mut phi_edges);
        }
        headers.push(copier.get(header));
    }
    m.rewrite(m.terminator(chooser), m.op(branch), &choice);
    m.map_args(m.terminator(chooser), |arg| ways.binary_search_by_key(&arg, |way| way.0).map_or(arg, |at| headers[at]));
}

/// The new block takes over the header's part as the merge block or the continue target of another construct.
fn add_block_before(m: &mut Module, func: Func, nest: &Nest, body: &Body) -> Id {
    let before = m.split_edges(func, body.header, &[body.entering]);
    let nesting = nest.flow.constructs.of(m, body.header);
    for owner in [nesting.merge_of, nesting.continue_of].into_iter().filter(|&owner| owner != body.header) {
        m.map_args(m.merge_instruction(owner), |named| if named == body.header { before } else { named });
    }
    before
}
