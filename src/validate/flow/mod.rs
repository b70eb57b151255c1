//! Control flow: branches, dominance and the structured rules.
//!
//! One graph holds the blocks of every function whose branches the earlier layers accepted.

mod branches;
mod cases;
mod constructs;
mod dominance;
mod dominators;
mod graph;
mod structured;

use super::prelude::*;
pub use branches::check;

pub const RULES: &[&[&Rule]] =
    &[branches::RULES, graph::RULES, dominance::RULES, constructs::RULES, structured::RULES, cases::RULES];

pub fn check_module(cx: &Context) {
    // If nothing names a block, only a value that is used far from its definition can be wrong.
    let namers = [Op::Branch, Op::BranchConditional, Op::Switch, Op::SelectionMerge, Op::LoopMerge, Op::Phi];
    if !namers.iter().any(|&op| cx.may_hold(op)) && dominance::distant_uses(cx).next().is_none() {
        return;
    }
    let graph = graph::Graph::new(cx);
    dominance::check(cx, &graph);
    if cx.has(Capability::Shader) && !graph.successors.items().is_empty() {
        structured::check(cx, &graph);
    }
}
