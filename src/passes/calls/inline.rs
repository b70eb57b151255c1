//! Puts a function's body in place of its calls, callees first, where that makes the module no larger, or the
//! function is small. Drivers inline the rest themselves. The last call takes the body itself, not a copy.
//!
//! In a long chain of functions with one call each, that order would move the innermost body once for each link. So a
//! call of a body that has already moved often waits, and is inlined when its caller has reached its final place.

use super::returns;
use crate::analysis::operands::may_stand_for_parameter;
use crate::analysis::{CallGraph, motion, resources};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, FunctionControl, LinkageType, Op, ShaderDebugInfoOp as Debug};
use crate::ir::{Edit, Flags, Func, Id, Ids, Module};
use crate::passes::copy_blocks::Copier;
use crate::passes::flow::clean::FlowGraph;
use crate::passes::{Argument, Context, Goal, repair};

const RULE: &str = "inline.call";
/// For speed, a function of up to this many instructions is inlined wherever it is called.
const SMALL_FUNCTION: usize = 16;
/// A call waits if its callee holds code from this many calls deep.
const MAX_DEPTH: usize = 16;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.functions().nth(1).is_none() {
        return Ok(());
    }
    cx.floats.find_position(m);
    let graph = cx.call_graph(m);
    let callees = m
        .all_functions()
        .map(|func| Callee { calls_left: graph.call_sites(func).len(), ..Callee::default() })
        .collect();
    let mut inliner = Inliner { graph: &graph, callees, flow: FlowGraph::default(), copier: Copier::default() };
    let edits = m.edits();
    for &func in graph.bottom_up() {
        if !graph.callees(func).is_empty() && !m.function(func).frozen {
            let will_move =
                graph.call_sites(func).len() == 1 && !graph.has_fixed_signature(func) && !is_kept_apart(m, func);
            let calls = inliner.calls_in(m, func);
            inliner.inline_into(m, cx, func, calls, will_move);
        }
        if !graph.call_sites(func).is_empty() {
            inliner.weigh(m, cx, func);
        }
    }
    // These stayed where they are after all.
    for &func in graph.bottom_up().iter().rev() {
        if inliner.callees[func.index()].holds_waiting_calls && !m.function(func).blocks.is_empty() {
            let calls = inliner.waiting_calls_in(m, func);
            inliner.inline_into(m, cx, func, calls, false);
        }
    }
    // On its own this would count as a change, and debug information would decide which passes run.
    if m.edits() != edits {
        m.remove_unused_call_sites();
    }
    Ok(())
}

fn is_kept_apart(m: &Module, func: Func) -> bool {
    m.function_control(m.function(func).def) & FunctionControl::DontInline.0 != 0
}

#[derive(Clone, Copy, Default)]
struct Callee {
    calls_left: usize,
    size: usize,
    /// `None` until it has been weighed.
    verdict: Option<Result<&'static str, &'static str>>,
    /// Has a block that ends without a branch or a return.
    aborts: bool,
    has_one_return: bool,
    /// The module is only legal without calls of it, so neither DontInline nor the growth budget holds.
    is_required: bool,
    /// How many calls deep its deepest inlined code was.
    depth: usize,
    /// Its one call has been put off.
    is_waiting: bool,
    holds_waiting_calls: bool,
}

#[derive(Clone, Copy)]
struct Call {
    id: Id,
    callee: Func,
    in_continue: bool,
}

struct Inliner<'a> {
    graph: &'a CallGraph,
    callees: Vec<Callee>,
    flow: FlowGraph,
    copier: Copier,
}

impl Inliner<'_> {
    fn weigh(&mut self, m: &Module, cx: &Context, func: Func) {
        let (function, sites) = (m.function(func), self.graph.call_sites(func));
        let control = m.function_control(function.def);
        let size = function
            .blocks
            .iter()
            .map(|&block| 1 + usize::from(!m.merge_instruction(block).is_none()) + m.body(block).count())
            .sum::<usize>();
        let may_copy = |id| motion::may_copy(m, id);
        // Each copy sheds its first label, its return and the call; a constant argument usually folds something more.
        let constant_arguments =
            sites.iter().map(|&(_, call)| m.args(call).filter(|&arg| m.is_constant(arg)).count()).sum::<usize>();
        let saved = if self.graph.has_fixed_signature(func) { 0 } else { size + function.params.len() + 2 };
        let is_required = cx.is_legalizing() && resources::must_be_inlined(m, self.graph, func);
        let verdict = if function.blocks.is_empty()
            || m.linkage(function.def).is_some_and(|linkage| linkage != LinkageType::Export)
        {
            Err("its body is settled at link time")
        } else if function.frozen
            || !m.instructions(func).chain([function.def]).all(may_copy)
            || m.has(function.def, Flags::PINNED)
        {
            Err("its body cannot be copied")
        } else if self.graph.is_recursive(func) {
            Err("it is recursive")
        } else if is_required {
            Ok("the module is only legal without this call")
        } else if is_kept_apart(m, func) {
            Err("it is marked DontInline")
        } else if matches!(cx.argument, Argument::InlineOpaque) {
            resources::passes_handles(m, func).then_some("it passes a handle").ok_or("it passes no handle")
        } else if sites.len() * size.saturating_sub(3) <= saved + constant_arguments {
            Ok("that makes the module no larger")
        } else if matches!(cx.argument, Argument::InlineAll | Argument::Legalize)
            || (cx.goal == Goal::Speed && control & FunctionControl::Inline.0 != 0)
        {
            Ok("inlining was asked for")
        } else if cx.goal == Goal::Speed && size <= SMALL_FUNCTION {
            Ok("the function is small")
        } else if cx.goal == Goal::Speed && cx.floats.position().contains(function.def) {
            Ok("the position depends on it, and must be rounded alike however often the rest of the shader calls it")
        } else {
            Err("a copy at each call would be larger than the calls")
        };
        let aborts = function.blocks.iter().any(|&block| m.op(m.terminator(block)).is_abort());
        let callee = &mut self.callees[func.index()];
        *callee = Callee { size, verdict: Some(verdict), aborts, is_required, ..*callee };
    }

    fn calls_in(&mut self, m: &Module, func: Func) -> Vec<Call> {
        self.flow.constructs.compute(m, func);
        let in_continue = |block: Id| {
            m.is_structured() && (self.flow.constructs.of(m, block).in_continue || m.continue_target(block) == block)
        };
        let as_call = |id| Some(Call { id, callee: m.callee(id)?, in_continue: in_continue(m.block_of(id)) });
        m.instructions(func).filter_map(as_call).collect()
    }

    fn waiting_calls_in(&mut self, m: &Module, func: Func) -> Vec<Call> {
        let mut calls = self.calls_in(m, func);
        calls.retain(|call| self.callees[call.callee.index()].is_waiting);
        calls
    }

    /// `will_move` says that `caller` is likely to be inlined in turn, so that calls may wait.
    fn inline_into(&mut self, m: &mut Module, cx: &mut Context, caller: Func, mut calls: Vec<Call>, will_move: bool) {
        // From the end, so that splitting a block moves each instruction once.
        while let Some(call) = calls.pop() {
            let callee = self.callees[call.callee.index()];
            let waits = will_move && callee.depth >= MAX_DEPTH && self.graph.call_sites(call.callee).len() == 1;
            self.callees[call.callee.index()].is_waiting = waits;
            if waits {
                self.callees[caller.index()].holds_waiting_calls = true;
                continue;
            }
            match self.judge(m, cx, call) {
                Ok(reason) => cx.remarks.fired(RULE, &[call.id], reason),
                Err(reason) => {
                    cx.remarks.missed(RULE, &[call.id], reason);
                    continue;
                }
            }
            if callee.holds_waiting_calls && !will_move && self.takes_body(call.callee) {
                let inner = self.waiting_calls_in(m, call.callee).into_iter();
                calls.extend(inner.map(|inner| Call { in_continue: inner.in_continue || call.in_continue, ..inner }));
            }
            self.inline(m, caller, call.id, call.callee);
            let own = &mut self.callees[caller.index()];
            own.depth = own.depth.max(callee.depth + 1);
            own.holds_waiting_calls |= callee.holds_waiting_calls && will_move;
        }
        m.settle_function(caller);
    }

    fn judge(
        &mut self,
        m: &mut Module,
        cx: &mut Context,
        Call { id: call, callee: func, in_continue }: Call,
    ) -> Result<&'static str, &'static str> {
        let callee = self.callees[func.index()];
        let reason = callee.verdict.unwrap_or(Err("it is recursive"))?;
        let is_simple = m.function(func).blocks.len() == 1 && !callee.aborts;
        let may_exceed_budget = callee.is_required && callee.size < m.room_to_grow();
        let mut arguments = m.function(func).params.iter().zip(m.args(call).skip(1));
        if !arguments.all(|(&param, argument)| may_stand_for_parameter(m, param, argument))
            || !m.allows(call, Edit::Replace)
        {
            return Err("a decoration of the call or of a parameter would be lost");
        } else if in_continue && callee.aborts {
            return Err("a continue construct may not hold a block that ends the invocation");
        } else if !is_simple && !repair::can_split(m, m.block_of(call)) {
            return Err("this loop header cannot be split");
        } else if !(self.takes_body(func) || cx.may_grow(callee.size) || may_exceed_budget) {
            return Err("the growth budget is used up");
        }
        if !callee.has_one_return {
            if !returns::unify(m, func, &mut self.flow, callee.is_required) {
                self.callees[func.index()].verdict = Some(Err("its values cannot be carried past an early return"));
                return Err("its values cannot be carried past an early return");
            }
            self.callees[func.index()].has_one_return = true;
        }
        Ok(reason)
    }

    fn takes_body(&self, callee: Func) -> bool {
        self.callees[callee.index()].calls_left == 1 && !self.graph.has_fixed_signature(callee)
    }

    fn inline(&mut self, m: &mut Module, caller: Func, call: Id, callee: Func) {
        let blocks = self.bring_body(m, caller, call, callee);
        self.callees[callee.index()].calls_left -= 1;
        if m.has_debug_info_set() {
            adopt_debug_info(m, call, &blocks);
        }
        let entry = blocks[0];
        for variable in
            m.body(entry).take_while(|&id| matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR)).collect::<Ids>()
        {
            // An initializer runs at each call, unless nothing writes the variable.
            let at = if m.op(variable) == Op::Variable { 1 } else { 2 };
            if let Some(value) =
                m.arg(variable, at).some().filter(|_| !m.is_decorated(variable, Decoration::NonWritable))
            {
                m.add_store(call, variable, value);
                m.set_operands(variable, &m.operands(variable).take(at).collect::<crate::ir::Operands>());
            }
            m.unlink(variable);
            m.link_at_start(m.entry_block(caller), variable);
        }
        let exit = blocks.iter().copied().find(|&block| m.op(m.terminator(block)).is_return());
        let result = exit.map(|exit| m.returned_value(m.terminator(exit)));
        if exit == Some(entry) {
            m.remove(m.terminator(entry));
            m.move_tail_before(call, m.first_in(entry));
            m.remove(entry);
        } else {
            splice_blocks(m, caller, call, entry, exit);
        }
        match result {
            Some(value) if !value.is_none() => m.replace(call, value),
            // The code after a call that never returns goes when the blocks are ordered.
            _ => m.remove(call),
        }
    }

    /// The callee's blocks or a copy of them, now in the caller, with the arguments in place of the parameters.
    fn bring_body(&mut self, m: &mut Module, caller: Func, call: Id, callee: Func) -> Vec<Id> {
        let params = m.function(callee).params.clone();
        let arguments: Ids = m.args(call).skip(1).collect();
        if self.takes_body(callee) {
            params.into_iter().zip(arguments).for_each(|(param, argument)| m.replace(param, argument));
            return m.move_body(callee, caller);
        }
        self.copier.map.clear();
        for (param, argument) in params.into_iter().zip(arguments) {
            m.hand_over_decorations(param, argument);
            self.copier.map.insert(param, argument);
        }
        self.copier.copy(m, caller, &m.function(callee).blocks.clone());
        for callee in self.copier.instructions.iter().filter_map(|&id| m.callee(id)) {
            self.callees[callee.index()].calls_left += 1;
        }
        self.copier.blocks.clone()
    }
}

fn adopt_debug_info(m: &mut Module, call: Id, blocks: &[Id]) {
    let mut scopes = m.inlined_scopes(call);
    let all = blocks.iter().flat_map(|&block| m.body_with_notes(block).chain(m.merge_instruction(block).some()));
    for id in all.collect::<Vec<_>>() {
        if m.debug_op(id) == Some(Debug::DebugFunctionDefinition) {
            m.remove(id);
        } else {
            m.move_to_inlined_scope(id, &mut scopes);
        }
    }
}

/// Splits the call's block, and runs the blocks from `entry` to `exit` between the halves.
fn splice_blocks(m: &mut Module, caller: Func, call: Id, entry: Id, exit: Option<Id>) {
    let (before, after) = repair::split_before(m, caller, call);
    m.set_branch(before, entry);
    if let Some(exit) = exit {
        m.set_branch(exit, after);
    }
}
