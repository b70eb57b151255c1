//! Removes constructs that no longer choose or repeat anything, keeping the structured rules.

use super::clean::FlowGraph;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module, Remarks};

/// Whether `target` is where a break or a continue in `block` goes.
pub fn is_exit(m: &Module, flow: &FlowGraph, block: Id, target: Id) -> bool {
    let nesting = flow.constructs.of(m, block);
    let (in_loop, breakable) = (m.resolve(nesting.in_loop), m.resolve(nesting.breakable));
    [m.merge_block(breakable), m.merge_block(in_loop), m.continue_target(in_loop)].contains(&target)
}

/// Takes the merge instruction off a selection that has only one way in.
pub fn dissolve_selection(m: &mut Module, remarks: &mut Remarks, flow: &FlowGraph, header: Id) {
    let (merge, branch) = (m.merge_instruction(header), m.terminator(header));
    if m.op(merge) != Op::SelectionMerge {
        return;
    }
    let is_switch = m.op(branch) == Op::Switch;
    let has_one_way = match m.op(branch) {
        Op::Switch => m.operand_count(branch) == 2,
        // A flatten or don't-flatten hint stays with its branch.
        Op::BranchConditional => {
            m.selection_control(merge) == 0 && m.successors(header).any(|target| is_exit(m, flow, header, target))
        }
        _ => true,
    };
    if !has_one_way {
        return;
    }
    let heir = if m.is_structured() { find_heir(m, flow, header, is_switch) } else { Some(Id::NONE) };
    let Some(heir) = heir else { return };
    // Before a plain branch the merge instruction is invalid, so there it goes even if the rule is disabled.
    if !remarks.fire("flow.one-way-selection", &[merge], "the construct has only one way in")
        && m.op(branch) != Op::Branch
    {
        return;
    }
    m.detach_merge(header);
    if is_switch {
        m.set_branch(header, m.default_target(branch));
    }
    if let Some(own) = m.merge_instruction(heir).some() {
        m.set_operand(own, 0, m.merge_target(merge));
    } else if !heir.is_none() {
        m.attach_merge(heir, merge);
    }
}

/// The block inside the construct that must become the header for its merge block, which is none if nothing leaves
/// early. Returns `None` if no one block can.
fn find_heir(m: &Module, flow: &FlowGraph, header: Id, is_switch: bool) -> Option<Id> {
    let mut heir = Id::NONE;
    let merge = m.merge_block(header);
    for from in flow.predecessors(m, merge).filter(|&from| from != header && m.position(from) < m.position(merge)) {
        let (around, is_plain) = (flow.constructs.of(m, from).header, m.op(m.terminator(from)) == Op::Branch);
        let wanted = match (around == header, is_plain) {
            (true, true) => continue,
            (true, false) => from,
            (false, true) if flow.constructs.of(m, around).header == header => around,
            (false, _) => return None,
        };
        if is_switch && !heir.is_none() && heir != wanted {
            return None;
        }
        heir = heir.some().unwrap_or(wanted);
    }
    // An `if` with a break in one arm can take the rest of the switch into its other arm.
    let Some(own_merge) = m.merge_block(heir).some() else { return Some(heir) };
    let mut arrivals = flow.predecessors(m, own_merge);
    let flows_on = arrivals.len() <= 1 && arrivals.all(|from| from == heir || m.op(m.terminator(from)) == Op::Branch);
    (flows_on && m.op(m.terminator(heir)) == Op::BranchConditional && !m.is_loop_header(heir)).then_some(heir)
}

/// Turns a loop that never goes round into a switch with only a default, which takes the same breaks.
pub fn dissolve_loop(m: &mut Module, remarks: &mut Remarks, flow: &FlowGraph, func: Func, header: Id) {
    if !m.is_loop_header(header) || !m.is_structured() {
        return;
    }
    let (merge, target) = (m.merge_block(header), m.continue_target(header));
    let Some(latch) = flow.predecessors(m, header).last() else { return };
    let back_edge = m.terminator(latch);
    let is_unreached = target != header && flow.predecessors(m, target).len() == 0;
    let always_leaves = m.op(back_edge) == Op::BranchConditional
        && m.constant_bits(m.condition(back_edge)).is_some_and(|value| m.arg(back_edge, 2 - value as usize) == merge);
    if !is_unreached && !always_leaves {
        return;
    }
    if !(continues_fall_in(m, flow, header) && breaks_are_innermost(m, flow, header)) {
        return remarks.missed(
            "flow.one-trip-loop",
            &[header],
            "it never goes round, but a break or a continue inside needs it",
        );
    }
    if !remarks.fire("flow.one-trip-loop", &[m.merge_instruction(header)], "it never goes round") {
        return;
    }
    if always_leaves {
        m.set_branch(latch, merge);
    }
    m.detach_merge(header);
    m.open_breakable(func, m.terminator(header), merge);
}

/// Whether the loop's body simply runs on into its continue target, with no `continue` that skips anything.
pub fn continues_fall_in(m: &Module, flow: &FlowGraph, header: Id) -> bool {
    let (merge, target) = (m.merge_block(header), m.continue_target(header));
    let is_direct = |from: Id| {
        from == header || (flow.constructs.of(m, from).header == header && m.merge_instruction(from).is_none())
    };
    let goes_on_or_breaks = |from: Id| m.successors(from).all(|to| to == merge || to == target);
    target == header || flow.predecessors(m, target).all(|from| is_direct(from) && goes_on_or_breaks(from))
}

/// Whether a switch in the loop's place could take all its breaks, and its header's branch needs no merge of its own.
pub fn breaks_are_innermost(m: &Module, flow: &FlowGraph, header: Id) -> bool {
    let merge = m.merge_block(header);
    let is_innermost = |from: Id| {
        from == header || (flow.constructs.of(m, from).breakable == header && m.op(m.terminator(from)) != Op::Switch)
    };
    let leaves = |to: Id| to == merge || to == m.continue_target(header);
    flow.predecessors(m, merge).filter(|&from| m.position(from) < m.position(merge)).all(is_innermost)
        && (m.op(m.terminator(header)) == Op::Branch || m.successors(header).any(leaves))
}
