//! How the cases of a switch may fall through to each other.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::validate::prelude::*;

rules! {
    FALL_THROUGH = "structure.fall-through", "A case falls through to at most one other, the next, and alone does so.";
    CASE_EXIT = "structure.case-exit", "A case ends by falling through, by breaking or by continuing.";
}

/// Cases are named by their first blocks.
#[derive(Default)]
pub struct FallThroughs {
    onward: FxHashMap<u32, u32>,
    backward: FxHashMap<u32, u32>,
}

impl FallThroughs {
    pub fn add(&mut self, cx: &Context, graph: &Graph, from: u32, to: u32) -> Check {
        let (from_id, to_id) = (graph.id(from), graph.id(to));
        if let Some(other) = self.onward.insert(from, to).filter(|&other| other != to) {
            let template = "the case {id} falls through to both {def} and {def}";
            bail!(cx, graph.label(from), FALL_THROUGH, template, from_id, graph.id(other), to_id);
        }
        if let Some(other) = self.backward.insert(to, from).filter(|&other| other != from) {
            let template = "both {def} and {def} fall through to the case {id}";
            bail!(cx, graph.label(to), FALL_THROUGH, template, graph.id(other), from_id, to_id);
        }
        Ok(())
    }

    pub fn check_order(&self, cx: &Context, graph: &Graph, header: u32) -> Check {
        if self.onward.is_empty() || graph.terminator(header).op() != Op::Switch {
            return Ok(());
        }
        let Some((&default, cases)) = graph.successors.get(header as usize).split_first() else { return Ok(()) };
        // A default that is no case's target has no place in the list, so it is passed over.
        let is_passed_over = |&target: &u32| target == default && !cases.contains(&default);
        for (position, &case) in cases.iter().enumerate().filter(|&(at, case)| cases.get(at + 1) != Some(case)) {
            let next = match self.onward.get(&case).filter(|_| case != graph[header].merge) {
                Some(next) if is_passed_over(next) => self.onward.get(&default),
                next => next,
            };
            if let Some(&next) = next.filter(|&next| cases.get(position + 1) != Some(next)) {
                let template = "the case {def} falls through to {def}, so it must come just before it in this list";
                bail!(cx, graph.terminator(header), FALL_THROUGH, template, graph.id(case), graph.id(next));
            }
        }
        Ok(())
    }
}

pub fn strays(cx: &Context, graph: &Graph, case: u32, from: u32, to: u32) -> Check {
    let template = "the case {id} branches to {def}, which other cases reach too but is no case or merge block";
    let here = related(graph.terminator(from), "the branch");
    bail!(cx, graph.label(case), CASE_EXIT, template, graph.id(case), graph.id(to), here)
}
