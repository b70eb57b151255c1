//! Who calls whom, and what each call may do.

use smallvec::SmallVec;

use super::opcodes::is_arithmetic;
use super::uniformity::promises_uniformity;
use super::{Behaviour, Effects, Memory, effects, needs_uniformity, pointers};
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Module, Section};

#[derive(Clone, Default)]
struct Node {
    /// The calls of this function, each with the function that makes it.
    sites: SmallVec<[(Func, Id); 2]>,
    callees: SmallVec<[Func; 4]>,
    has_fixed_signature: bool,
    /// Some instruction other than a call names it.
    is_named: bool,
    is_recursive: bool,
    summary: Option<Effects>,
}

#[derive(Default)]
pub struct CallGraph {
    nodes: Vec<Node>,
    order: Vec<Func>,
}

impl CallGraph {
    pub fn new(m: &Module) -> Self {
        let mut graph =
            Self { nodes: vec![Node::default(); m.func_limit()], order: Vec::with_capacity(m.func_limit()) };
        m.section(Section::Modes).for_each(|id| graph.fix_signatures_named_by(m, id));
        if m.may_have_function_values() {
            graph.find_function_values(m);
        }
        for func in m.functions() {
            let function = m.function(func);
            graph.nodes[func.index()].has_fixed_signature |= function.frozen
                || function.blocks.is_empty()
                || m.linkage(function.def).is_some()
                || m.has(function.def, Flags::UNKNOWN_DECORATION);
            for call in m.instructions_with(func, Op::FunctionCall) {
                if let Some(callee) = m.callee(call) {
                    graph.nodes[callee.index()].sites.push((func, call));
                    graph.nodes[func.index()].callees.push(callee);
                }
            }
        }
        graph.sort(m);
        graph
    }

    fn find_function_values(&mut self, m: &Module) {
        let globals = m.section(Section::Globals).chain(m.late_globals()).filter(|&id| m.debug_op(id).is_none());
        let code = m.functions().flat_map(|func| m.instructions(func));
        for id in globals.chain(code.filter(|&id| m.callee(id).is_none() && !is_arithmetic(m.op(id)))) {
            self.fix_signatures_named_by(m, id);
        }
    }

    fn fix_signatures_named_by(&mut self, m: &Module, id: Id) {
        for func in m.args(id).filter_map(|arg| m.as_function(arg)) {
            let node = &mut self.nodes[func.index()];
            (node.has_fixed_signature, node.is_named) = (true, true);
        }
    }

    /// Callees before callers. What is left over is in a cycle, or calls into one.
    fn sort(&mut self, m: &Module) {
        let mut waiting: Vec<usize> = self.nodes.iter().map(|node| node.callees.len()).collect();
        self.order.extend(m.functions().filter(|func| waiting[func.index()] == 0));
        let mut next = 0;
        while let Some(&func) = self.order.get(next) {
            next += 1;
            for &(caller, _) in &self.nodes[func.index()].sites {
                waiting[caller.index()] -= 1;
                if waiting[caller.index()] == 0 {
                    self.order.push(caller);
                }
            }
        }
        for func in m.functions().filter(|func| waiting[func.index()] > 0) {
            self.nodes[func.index()].is_recursive = true;
            self.order.push(func);
        }
    }

    /// Works out what each function may do, for [`CallGraph::effects`].
    pub fn summarized(m: &Module) -> Self {
        if m.functions().nth(1).is_none() {
            return Self::default();
        }
        let mut graph = Self::new(m);
        for index in 0..graph.order.len() {
            let func = graph.order[index];
            let (node, function) = (&graph.nodes[func.index()], m.function(func));
            // Another definition may stand in for one that is linked once.
            let is_known = !function.blocks.is_empty()
                && !function.frozen
                && !node.is_recursive
                && !m.has(function.def, Flags::UNKNOWN_DECORATION)
                && matches!(m.linkage(function.def), None | Some(crate::grammar::LinkageType::Export));
            if is_known && !node.sites.is_empty() {
                graph.nodes[func.index()].summary = Some(graph.summarize(m, func));
            }
        }
        graph
    }

    fn summarize(&self, m: &Module, func: Func) -> Effects {
        let mut total = Effects::NONE;
        let mut is_tied = m.function(func).params.iter().any(|&param| promises_uniformity(m, param));
        for id in m.instructions(func) {
            let op = m.op(id);
            if op.is_branch() || op.is_return() || matches!(op, Op::Variable | Op::Unreachable) {
                continue;
            }
            let own = self.effects(m, id);
            let through =
                |operand: Option<u8>| operand.map_or(Memory::empty(), |index| outer_memory(m, m.arg(id, index.into())));
            is_tied = is_tied || promises_uniformity(m, id) || needs_uniformity(m, id);
            total.behaviour |= own.behaviour - Behaviour::SPECULATABLE;
            total.reads |= own.reads | through(own.reads_through);
            total.writes |= own.writes | through(own.writes_through);
        }
        // It may be waiting for another invocation.
        if total.is(Behaviour::UNREPEATABLE) && m.has_cycle(func) {
            total.behaviour |= Behaviour::REQUIRED;
        }
        if is_tied {
            total.behaviour |= Behaviour::NEEDS_UNIFORMITY;
        }
        total
    }

    /// As [`effects`], but a call inherits from its callee.
    #[inline]
    pub fn effects(&self, m: &Module, id: Id) -> Effects {
        if m.op(id) == Op::FunctionCall { self.call_effects(m, id) } else { effects(m, id) }
    }

    fn call_effects(&self, m: &Module, id: Id) -> Effects {
        match m.callee(id).and_then(|callee| self.nodes.get(callee.index())?.summary) {
            Some(summary) if !m.has(id, Flags::UNKNOWN_DECORATION) => summary,
            _ => effects(m, id),
        }
    }

    /// Every function, callees first.
    pub fn bottom_up(&self) -> &[Func] {
        &self.order
    }

    pub fn call_sites(&self, func: Func) -> &[(Func, Id)] {
        &self.nodes[func.index()].sites
    }

    /// With a repeat for each call.
    pub fn callees(&self, func: Func) -> &[Func] {
        &self.nodes[func.index()].callees
    }

    /// `roots` and the functions that they call, however indirectly, each once.
    pub fn reached_from(&self, mut roots: Vec<Func>) -> Vec<Func> {
        let (mut is_reached, mut reached) = (vec![false; self.nodes.len()], Vec::new());
        while let Some(func) = roots.pop() {
            if !std::mem::replace(&mut is_reached[func.index()], true) {
                reached.push(func);
                roots.extend(self.callees(func));
            }
        }
        reached
    }

    /// The functions that an `OpEntryPoint` may run.
    pub fn run_by(&self, m: &Module, entry: Id) -> Vec<Func> {
        self.reached_from(m.as_function(m.entry_function(entry)).into_iter().collect())
    }

    /// Whether something other than a call here can reach the function: it is an entry point, is linked, or has
    /// its address taken.
    pub fn has_fixed_signature(&self, func: Func) -> bool {
        self.nodes[func.index()].has_fixed_signature
    }

    pub fn is_named(&self, func: Func) -> bool {
        self.nodes[func.index()].is_named
    }

    /// Whether the function is in a cycle of calls, or calls into one.
    pub fn is_recursive(&self, func: Func) -> bool {
        self.nodes[func.index()].is_recursive
    }
}

/// The memory that a caller could see an access through `pointer` touch.
fn outer_memory(m: &Module, pointer: Id) -> Memory {
    if pointers::local_behind(m, pointer).is_some() { Memory::empty() } else { Memory::of_pointer(m, pointer) }
}
