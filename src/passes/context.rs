//! What a pass is given besides the module.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use super::options::{Argument, Goal, Options, Request};
use super::resources::bindings::MovedBinding;
use super::table::{self, PASSES, Step};
use super::visits::Visits;
use crate::analysis::{CallGraph, FloatRules, Portability};
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module, Remarks};

/// The functions may grow by this many times their size, or by `MIN_GROWTH` instructions if that is more.
const GROWTH_FACTOR: usize = 8;
const MIN_GROWTH: usize = 100_000;

/// Debug information does not count, or it would steer the code.
fn growth_budget(m: &Module) -> usize {
    if m.id_limit() * GROWTH_FACTOR <= MIN_GROWTH {
        return MIN_GROWTH;
    }
    let size = |func| m.function(func).blocks.len() + m.instructions(func).count();
    (m.functions().map(size).sum::<usize>() * GROWTH_FACTOR).max(MIN_GROWTH)
}

pub struct Context<'a> {
    pub options: &'a Options,
    /// From the flag that asked for the current pass.
    pub goal: Goal,
    pub argument: &'a Argument,
    pub floats: FloatRules,
    pub portability: Portability,
    pub remarks: Remarks,
    pub warnings: Vec<Diagnostic>,
    pub moved_bindings: Vec<MovedBinding>,
    /// How many more instructions inlining and unrolling may add.
    pub growth_budget: usize,
    pub engine: crate::rules::Engine,
    visits: Visits,
    /// What each pass keeps from one run to the next.
    buffers: Vec<Option<Box<dyn Any>>>,
    /// An index into [`PASSES`].
    current_pass: usize,
    /// The pass has [asked](Context::revisit) to see its current function again.
    wants_revisit: bool,
    /// The latest [`Context::call_graph`], with the module's [edits](Module::edits) then.
    call_graph: Option<(u64, Rc<CallGraph>)>,
    /// For the effects of calls only, since its sites may be out of date.
    calls: OnceCell<CallGraph>,
    /// The module's [version of signatures](Module::signatures_version) that `calls` is for.
    calls_version: u64,
}

impl<'a> Context<'a> {
    pub(super) fn new(m: &Module, options: &'a Options, is_traced: bool) -> Self {
        Self {
            options,
            goal: Goal::Speed,
            argument: &Argument::None,
            floats: FloatRules::new(m, options.fp),
            portability: Portability::default(),
            remarks: Remarks::new(is_traced, options.disabled.clone()),
            warnings: Vec::new(),
            moved_bindings: Vec::new(),
            growth_budget: growth_budget(m),
            engine: Default::default(),
            visits: Visits::none(m),
            buffers: PASSES.iter().map(|_| None).collect(),
            current_pass: 0,
            wants_revisit: false,
            call_graph: None,
            calls: OnceCell::new(),
            calls_version: 0,
        }
    }

    /// With another goal or an argument, a pass may decide otherwise about what it has seen.
    pub(super) fn start_request(&mut self, request: &'a Request) {
        if self.goal != request.goal || !matches!(request.argument, Argument::None) {
            self.visits.forget();
        }
        (self.goal, self.argument) = (request.goal, &request.argument);
    }

    pub fn is_legalizing(&self) -> bool {
        matches!(self.argument, Argument::Legalize)
    }

    pub(super) fn start_pass(&mut self, m: &Module, index: usize) {
        self.current_pass = index;
        // The search needs the blocks in order.
        if Step::Run(index) != table::NORMALIZE {
            self.floats.find_invariant(m);
        }
    }

    /// Restores the module's invariants, and forgets what is no longer true of it.
    pub(super) fn finish_pass(&mut self, m: &mut Module) {
        m.settle();
        if self.calls_version != m.signatures_version() {
            self.calls_version = m.signatures_version();
            self.calls.take();
        }
    }

    /// For a pass that adds a function or an effect, or changes what the module declares. Later passes start afresh.
    pub fn forget_facts(&mut self, m: &Module) {
        self.floats = FloatRules::new(m, self.options.fp);
        self.portability = Portability::default();
        self.visits = Visits::none(m);
        self.calls.take();
    }

    pub(super) fn known_calls(&self) -> Option<&CallGraph> {
        self.calls.get()
    }

    /// Calls `work` on each function that has changed since this pass last saw it.
    pub fn each_function(&mut self, m: &mut Module, mut work: impl FnMut(&mut Module, &mut Self, Func)) {
        self.each_changed_function(m, &mut work);
    }

    /// As [`Context::each_function`], for a pass that runs many times: its buffers are made once.
    pub fn each_function_with<Buffers: Default + 'static>(
        &mut self,
        m: &mut Module,
        mut work: impl FnMut(&mut Buffers, &mut Module, &mut Self, Func),
    ) {
        let mut kept = self.buffers[self.current_pass].take();
        self.each_changed_function(m, &mut |m, cx, func| {
            let buffers = kept.get_or_insert_with(|| Box::new(Buffers::default()));
            work(buffers.downcast_mut().expect("a pass has one type of buffers"), m, cx, func);
        });
        self.buffers[self.current_pass] = kept;
    }

    fn each_changed_function(&mut self, m: &mut Module, work: &mut dyn FnMut(&mut Module, &mut Self, Func)) {
        for func in m.all_functions() {
            if self.must_visit(m, func) {
                let before = m.version(func);
                work(m, self, func);
                m.settle_function(func);
                if !std::mem::take(&mut self.wants_revisit) {
                    self.visits.record(self.current_pass, func, before, m.version(func));
                }
            }
        }
    }

    #[inline]
    fn must_visit(&self, m: &Module, func: Func) -> bool {
        let function = m.function(func);
        !function.blocks.is_empty()
            && !function.frozen
            && !self.visits.has_seen(self.current_pass, func, m.version(func))
    }

    /// False if [`Context::each_function`] would do nothing, so that a pass need not prepare for it.
    pub fn has_function_to_visit(&self, m: &Module) -> bool {
        m.all_functions().any(|func| self.must_visit(m, func))
    }

    /// Says that the current pass may find more in this function the next time that it runs.
    pub fn revisit(&mut self) {
        self.wants_revisit = true;
    }

    /// Who calls whom just now. Passes that change nothing leave it for the next.
    pub fn call_graph(&mut self, m: &Module) -> Rc<CallGraph> {
        self.call_graph.take_if(|(edits, _)| *edits != m.edits());
        self.call_graph.get_or_insert_with(|| (m.edits(), Rc::new(CallGraph::new(m)))).1.clone()
    }

    /// For the effects of calls. An old summary stays true, unless a pass calls [`Context::forget_facts`].
    pub fn calls(&self, m: &Module) -> &CallGraph {
        self.calls.get_or_init(|| CallGraph::summarized(m))
    }

    pub fn calls_and_remarks(&mut self, m: &Module) -> (&CallGraph, &mut Remarks) {
        (self.calls.get_or_init(|| CallGraph::summarized(m)), &mut self.remarks)
    }

    /// Takes `instructions` from the growth budget, if it has that many.
    pub fn may_grow(&mut self, instructions: usize) -> bool {
        self.growth_budget.checked_sub(instructions).map(|left| self.growth_budget = left).is_some()
    }
}
