//! The passes, and the one driver that runs them.

mod calls;
mod copy_blocks;
mod dead_code;
mod dead_lanes;
mod dead_stores;
mod flow;
mod globals;
mod legalize;
mod locals;
mod loops;
mod normalize;
mod options;
mod propagate;
mod redundancy;
#[cfg(test)]
mod reference;
mod repair;
mod simplify;
mod table;

use std::any::Any;
use std::cell::OnceCell;

use crate::analysis::{CallGraph, FloatRules};
use crate::binary;
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::{Func, Module, Remarks};
pub use crate::ir::{Remark, Snapshot};
pub use options::{FLAGS, Options};
#[cfg(any(test, feature = "wasm"))]
pub use table::PIPELINE;
pub use table::{PASSES, Pass, Step};

/// Watches the passes run. Without one, no snapshot or remark is made.
pub trait Observer {
    fn pass_started(&mut self, _pass: &'static Pass) {}

    fn pass_finished(&mut self, _pass: &'static Pass) {}

    /// `snapshot` is `None` if the pass changed nothing. An error stops the pipeline.
    fn pass_result(
        &mut self,
        pass: &'static Pass,
        snapshot: Option<Snapshot>,
        remarks: Vec<Remark>,
    ) -> Result<(), Error>;
}

pub struct Output {
    pub words: Vec<u32>,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// What to prefer when the two pull apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Speed,
    Size,
}

/// What a pass is given besides the module.
pub struct Context<'a> {
    pub options: &'a Options,
    pub goal: Goal,
    pub floats: FloatRules,
    pub remarks: Remarks,
    pub warnings: Vec<Diagnostic>,
    /// How many more instructions inlining and unrolling may add.
    growth_budget: usize,
    /// For each pass and function, one more than the version that the pass last left.
    seen: Vec<u32>,
    /// What each pass keeps from one run to the next.
    buffers: Vec<Option<Box<dyn Any>>>,
    current_pass: usize,
    revisit: bool,
    calls: OnceCell<CallGraph>,
    engine: crate::rules::Engine,
}

/// The module may grow to this many times its size, or by `MIN_GROWTH` instructions if that is more.
const GROWTH_FACTOR: usize = 8;
const MIN_GROWTH: usize = 100_000;

impl Context<'_> {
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
            let (function, slot) = (m.function(func), self.current_pass * m.func_limit() + func.index());
            if function.blocks.is_empty() || function.frozen || self.seen[slot] == function.version + 1 {
                continue;
            }
            let edits = m.edits();
            work(m, self, func);
            if m.edits() != edits {
                self.record_change(m, func);
            }
            if !std::mem::take(&mut self.revisit) {
                self.seen[slot] = m.function(func).version + 1;
            }
        }
    }

    fn record_change(&mut self, m: &mut Module, func: Func) {
        let seen_before = m.function(func).version + 1;
        m.touch(func);
        if Step::Run(self.current_pass) == table::DEAD_CODE {
            for pass in table::BLIND_TO_DEAD_CODE.iter().filter_map(|step| step.index()) {
                let seen = &mut self.seen[pass * m.func_limit() + func.index()];
                *seen += u32::from(*seen == seen_before);
            }
        }
    }

    /// Says that the current pass may find more in this function the next time that it runs.
    fn revisit(&mut self) {
        self.revisit = true;
    }

    /// For the effects of calls. No pass gives a function an effect that it lacked, so this is only made again
    /// after [`Context::forget_calls`].
    pub fn calls(&self, m: &Module) -> &CallGraph {
        self.calls.get_or_init(|| CallGraph::summarized(m))
    }

    pub fn calls_and_remarks(&mut self, m: &Module) -> (&CallGraph, &mut Remarks) {
        (self.calls.get_or_init(|| CallGraph::summarized(m)), &mut self.remarks)
    }

    fn forget_calls(&mut self) {
        self.calls.take();
    }

    /// Takes `instructions` from the growth budget, if it has that many.
    fn may_grow(&mut self, instructions: usize) -> bool {
        self.growth_budget.checked_sub(instructions).map(|left| self.growth_budget = left).is_some()
    }
}

pub fn optimize(
    input: &binary::Module<'_>,
    options: &Options,
    observer: Option<&mut dyn Observer>,
) -> Result<Output, Error> {
    let mut m = Module::load(input)?;
    let cx = Context {
        options,
        goal: options.goal,
        floats: FloatRules::new(&m, options.fp),
        remarks: Remarks::new(observer.is_some()),
        warnings: Vec::new(),
        growth_budget: (input.len() * GROWTH_FACTOR).max(MIN_GROWTH),
        seen: vec![0; PASSES.len() * m.func_limit()],
        buffers: PASSES.iter().map(|_| None).collect(),
        current_pass: 0,
        revisit: false,
        calls: OnceCell::new(),
        engine: Default::default(),
    };
    let mut driver = Driver { cx, observer };
    if !options.pipeline.is_empty() {
        driver.run_steps(&mut m, &[table::NORMALIZE])?;
        driver.run_steps(&mut m, &options.pipeline)?;
    }
    Ok(Output { words: m.write()?, diagnostics: driver.cx.warnings })
}

struct Driver<'a, 'o> {
    cx: Context<'a>,
    observer: Option<&'o mut dyn Observer>,
}

impl Driver<'_, '_> {
    /// Recursion follows the pipeline's table, not the input.
    fn run_steps(&mut self, m: &mut Module, steps: &[Step]) -> Result<(), Error> {
        for step in steps {
            match *step {
                Step::Run(pass) => self.run_pass(m, pass)?,
                Step::Group(steps) => self.run_steps(m, steps)?,
                Step::Then(first, rest) => {
                    let edits = m.edits();
                    self.run_steps(m, &[*first])?;
                    if m.edits() != edits {
                        self.run_steps(m, rest)?;
                    }
                }
                Step::Repeat(limit, steps) => {
                    for _ in 0..limit {
                        let edits = m.edits();
                        self.run_steps(m, steps)?;
                        if m.edits() == edits {
                            break;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn run_pass(&mut self, m: &mut Module, index: usize) -> Result<(), Error> {
        let (pass, edits) = (&PASSES[index], m.edits());
        self.cx.current_pass = index;
        let Some(observer) = &mut self.observer else { return (pass.run)(m, &mut self.cx) };
        observer.pass_started(pass);
        (pass.run)(m, &mut self.cx)?;
        observer.pass_finished(pass);
        let snapshot = (m.edits() != edits).then(|| m.snapshot()).transpose()?;
        observer.pass_result(pass, snapshot, self.cx.remarks.take())
    }
}
