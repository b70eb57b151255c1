//! Leaves a function with one return, outside every construct, so that its body can stand in for a call.
//!
//! In a shader the body is wrapped in a switch with only a default, and a return becomes a break. One inside a
//! loop or another switch sets a flag, and breaks again after each.

use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, Ids, Module};
use crate::passes::flow::clean::FlowGraph;
use crate::passes::{Context, repair};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut flow = FlowGraph::default();
    cx.each_function(m, |m, cx, func| {
        let (def, edits) = (m.function(func).def, m.edits());
        if m.function(func).has_opaque || !unify(m, func, &mut flow, false) {
            cx.remarks.missed("returns.merge", &[def], "its values cannot be carried past an early return");
        } else if m.edits() != edits {
            cx.remarks.fired("returns.merge", &[def], "its returns became branches to one");
        }
    });
    Ok(())
}

fn returning_blocks(m: &Module, func: Func) -> Ids {
    m.function(func).blocks.iter().copied().filter(|&block| m.op(m.terminator(block)).is_return()).collect()
}

/// Returns false, having changed nothing, if the function's values cannot be carried to one return. With
/// `spills_resources` any can be, in locals that legalization must then remove.
pub fn unify(m: &mut Module, func: Func, flow: &mut FlowGraph, spills_resources: bool) -> bool {
    if m.function(func).blocks.len() == 1 && m.op(m.terminator(m.entry_block(func))).is_return() {
        return true;
    }
    let (returns, ty) = (returning_blocks(m, func), m.ty(m.function(func).def));
    flow.compute(m, func);
    if let [only] = returns[..]
        && flow.constructs.of(m, only).header.is_none()
    {
        return true;
    }
    let has_value = m.op(ty) != Op::TypeVoid;
    let needs_flag = returns.iter().any(|&block| !flow.constructs.of(m, block).breakable.is_none());
    let can_carry_all = || m.instructions(func).all(|id| repair::can_carry(m, id));
    if !spills_resources && ((has_value && !m.is_plain_data(ty)) || (needs_flag && !can_carry_all())) {
        return false;
    }
    if returns.is_empty() {
        return true;
    }

    let id_limit = m.id_limit();
    let result = has_value.then(|| m.add_variable(func, ty));
    let bool_type = needs_flag.then(|| m.bool_type());
    let flag = bool_type.map(|ty| m.add_variable(func, ty));
    let exit = m.add_block(func);
    let last = m.append(exit, Op::Return, Id::NONE, &[]);
    if let Some(result) = result {
        let value = m.insert_before(last, Op::Load, ty, &[result.into()]);
        m.rewrite(last, Op::ReturnValue, &[value.into()]);
    }
    let mut breaks = Breaks { flow, exit, pending: vec![Vec::new(); if needs_flag { flow.blocks.len() } else { 0 }] };
    for &block in &returns {
        let (old, target) = (m.terminator(block), breaks.target(m, block));
        if let Some(result) = result {
            m.add_store(old, result, m.returned_value(old));
        }
        if let Some(flag) = flag {
            set_flag(m, old, flag, true);
        }
        m.set_branch(block, target);
        breaks.add_edge(m, block, block);
    }
    if let Some(flag) = flag {
        breaks.pass_outwards(m, func, flag);
    }
    if m.is_structured() {
        let entry = m.entry_block(func);
        let first =
            m.body(entry).find(|&id| !matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR)).unwrap_or(entry);
        if let Some(flag) = flag {
            set_flag(m, first, flag, false);
        }
        m.open_breakable(func, first, exit);
    }
    m.order_blocks(func);
    if needs_flag {
        repair::dominance(m, func);
    }
    if has_value || needs_flag {
        repair::promote_new_locals(m, func, id_limit);
    }
    true
}

fn set_flag(m: &mut Module, anchor: Id, flag: Id, value: bool) {
    let value = m.bool_constant(value);
    m.add_store(anchor, flag, value);
}

struct Breaks<'a> {
    flow: &'a FlowGraph,
    exit: Id,
    /// By the position of a loop's or a switch's header: the blocks that have newly come to break out of it.
    pending: Vec<Vec<Id>>,
}

impl Breaks<'_> {
    /// The construct that a break at `place` leaves: a loop can be left from inside a switch.
    fn construct(&self, m: &Module, place: Id) -> Option<Id> {
        let nesting = self.flow.constructs.of(m, place);
        nesting.in_loop.some().or(nesting.breakable.some())
    }

    fn target(&self, m: &Module, place: Id) -> Id {
        self.construct(m, place).map_or(self.exit, |header| m.merge_block(header))
    }

    /// Records that `from`, which is nested as `place` is, now branches to its [target](Self::target).
    fn add_edge(&mut self, m: &mut Module, from: Id, place: Id) {
        let Some(header) = self.construct(m, place) else { return };
        self.pending[m.position(header)].push(from);
        for phi in m.phis(m.merge_block(header)).collect::<Ids>() {
            let undefined = m.undef(m.ty(phi));
            m.push_operands(phi, &[undefined.into(), from.into()]);
        }
    }

    /// Gives each such construct, innermost first, a new merge block that tests the flag.
    fn pass_outwards(&mut self, m: &mut Module, func: Func, flag: Id) {
        while let Some(mut arrivals) = self.pending.pop() {
            if arrivals.is_empty() {
                continue;
            }
            let position = self.pending.len();
            let header = self.flow.blocks[position];
            let old = m.merge_block(header);
            let inside = position..m.position(old);
            arrivals.extend(self.flow.predecessors(m, old).filter(|&from| inside.contains(&m.position(from))));
            arrivals.sort_unstable();
            let test = m.split_edges(func, old, &arrivals);
            m.set_operand(m.merge_instruction(header), 0, test);
            let (branch, outer) = (m.terminator(test), self.target(m, header));
            let returned = m.insert_before(branch, Op::Load, m.pointee(flag), &[flag.into()]);
            m.rewrite(branch, Op::BranchConditional, &[returned.into(), outer.into(), old.into()]);
            self.add_edge(m, test, header);
        }
    }
}
