//! Sends the edges into a block that only branches on straight to where it leads.

use super::clean::FlowGraph;
use super::phis::PhiEdges;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Remarks};

const RULE: &str = "flow.empty-block";

/// The state of one sweep.
#[derive(Default)]
pub struct EmptyBlocks {
    /// By position: more edges now lead to the block than the graph knows of.
    has_new_edges: Vec<bool>,
    phi_edges: PhiEdges,
    /// A switch, an empty block that it leads to, and that block's target. Each switch is rewritten once, at the end.
    skipped_cases: Vec<(Id, Id, Id)>,
}

impl EmptyBlocks {
    pub fn skip_all(&mut self, m: &mut Module, remarks: &mut Remarks, flow: &FlowGraph) {
        if !remarks.may_fire(RULE) {
            return;
        }
        self.has_new_edges.clear();
        self.has_new_edges.resize(flow.blocks.len(), false);
        self.phi_edges.clear();
        for &block in &flow.blocks[1..] {
            self.skip(m, remarks, flow, block);
        }
        self.skipped_cases.sort_unstable();
        for cases in self.skipped_cases.chunk_by(|a, b| a.0 == b.0) {
            m.map_args(cases[0].0, |old| cases.binary_search_by_key(&old, |case| case.1).map_or(old, |at| cases[at].2));
        }
        self.skipped_cases.clear();
    }

    fn skip(&mut self, m: &mut Module, remarks: &mut Remarks, flow: &FlowGraph, block: Id) {
        let branch = m.terminator(block);
        if m.op(branch) != Op::Branch || m.preceding(branch).is_some() || self.has_new_edges[m.position(block)] {
            return;
        }
        let target = m.destination(branch);
        if target == block || flow.constructs.of(m, block).is_named() || !m.merge_instruction(block).is_none() {
            return;
        }
        let is_only_edge = flow.predecessors(m, block).len() == 1;
        for from in flow.predecessors(m, block) {
            let may_skip = !m.is_structured() || (is_only_edge && may_branch_past(m, flow, from, block, target));
            if !may_skip || !self.tell_phis(m, from, block, target, is_only_edge) {
                continue;
            }
            remarks.fired(RULE, &[block], "it only branches on");
            match m.op(m.terminator(from)) {
                Op::Switch => self.skipped_cases.push((m.terminator(from), block, target)),
                _ => m.retarget(from, block, target),
            }
            self.has_new_edges[m.position(target)] = true;
        }
    }

    /// Makes the phis of `target` take from `from` what they take from `block`. Returns false if one of them already
    /// takes something else from there.
    fn tell_phis(&mut self, m: &mut Module, from: Id, block: Id, target: Id, is_only_edge: bool) -> bool {
        let (phis, edges) = (m.phis(target).collect::<Ids>(), &mut self.phi_edges);
        if phis.first().is_some_and(|&phi| !edges.value(m, phi, from).is_none()) {
            return phis.iter().all(|&phi| edges.value(m, phi, from) == edges.value(m, phi, block));
        }
        for phi in phis {
            if is_only_edge { edges.rename(m, phi, block, from) } else { edges.add_like(m, phi, block, from) }
        }
        true
    }
}

/// Whether the structured rules let `from` branch straight to `target`, past the empty `block`.
fn may_branch_past(m: &Module, flow: &FlowGraph, from: Id, block: Id, target: Id) -> bool {
    m.position(target) > m.position(block)
        && match m.op(m.terminator(from)) {
            Op::Switch => target == m.merge_block(from),
            Op::BranchConditional => flow.constructs.of(m, target).is_named() || m.is_loop_header(target),
            _ => false,
        }
}
