//! The passes, and the one driver that runs them.

mod algebra;
mod blame;
mod calls;
mod context;
mod copy_blocks;
mod dead_code;
mod dead_lanes;
mod dead_stores;
mod device;
mod flow;
mod globals;
mod hlsl;
mod layout;
mod legalize;
mod locals;
mod loops;
mod narrow_loads;
mod normalize;
mod options;
mod portable;
mod precision;
mod propagate;
mod redundancy;
#[cfg(test)]
mod reference;
mod repair;
mod resources;
mod simplify;
mod table;
mod webgpu;

use crate::analysis::{Verifier, cost};
use crate::binary;
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::Module;
pub use crate::ir::{Remark, Snapshot};
use context::Context;
pub use hlsl::obstacles::CODE as STILL_ILLEGAL;
pub use layout::packing::Packing;
pub use options::{Argument, Goal, Options, Request, SpecConstant, names_to_disable};
pub use resources::bindings::{BindingKind, MovedBinding};
pub use table::{
    COMBINE_SAMPLERS, FOR_WEBGPU, FREEZE, LEGALIZE_HLSL, PACK_STRUCT, PASSES, PIPELINE, Pass, RECONVERGENCE,
    SET_DEFAULTS, SWITCH_SET, Step, UNROLL_PARTIAL, UNSUPPORTED,
};
pub use table::{DEAD_CODE, ENTRY, NARROW_LOADS, NORMALIZE, SIMPLIFY, UNUSED_GLOBALS};

/// Watches the passes run. Without one, no snapshot or remark is made.
pub trait Observer {
    fn pass_started(&mut self, _pass: &'static Pass) {}

    fn pass_finished(&mut self, _pass: &'static Pass) {}

    /// Comes before the first result and each that has a snapshot, with the module's [estimated cost](cost::estimate).
    fn pass_cost(&mut self, _cost: u64) {}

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
    /// The [estimates](cost::estimate) for the input and the output.
    pub costs: [u64; 2],
    pub moved_bindings: Vec<MovedBinding>,
}

/// `verifies` holds the IR to its invariants after each pass, which only a valid input can meet.
pub fn optimize(
    input: &binary::Module<'_>,
    options: &Options,
    verifies: bool,
    observer: Option<&mut dyn Observer>,
) -> Result<Output, Error> {
    let mut m = Module::load(input)?;
    if observer.is_some() {
        m.start_noting_successors();
    }
    let cx = Context::new(&m, options, observer.is_some());
    let mut driver =
        Driver { cx, observer, verifier: verifies.then(Verifier::default), is_illegal: options.legalizes() };
    if options.requests.is_empty() {
        // The estimate needs the blocks in order, and the output must not be changed.
        let words = m.write()?;
        driver.cx.each_function(&mut m, |m, _, func| m.order_blocks(func));
        return Ok(Output {
            words,
            diagnostics: Vec::new(),
            moved_bindings: Vec::new(),
            costs: [cost::estimate(&m); 2],
        });
    }
    driver.run_steps(&mut m, &[table::NORMALIZE])?;
    let before = cost::estimate(&m);
    for request in &options.requests {
        driver.cx.start_request(request);
        driver.run_steps(&mut m, &[request.step])?;
    }
    let Context { warnings: diagnostics, moved_bindings, .. } = driver.cx;
    Ok(Output { words: m.write()?, diagnostics, moved_bindings, costs: [before, cost::estimate(&m)] })
}

struct Driver<'a, 'o> {
    cx: Context<'a>,
    observer: Option<&'o mut dyn Observer>,
    verifier: Option<Verifier>,
    /// Legalization is yet to end, so nothing may be expected of the module.
    is_illegal: bool,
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
        if pass.is_disabled(&self.cx.remarks) {
            return Ok(());
        }
        self.observer.iter_mut().for_each(|observer| observer.pass_started(pass));
        self.cx.start_pass(m, index);
        (pass.run)(m, &mut self.cx)?;
        let is_now_legal = Step::Run(index) == table::HLSL_REPORT && std::mem::take(&mut self.is_illegal);
        let has_changed = m.edits() != edits || is_now_legal;
        if has_changed {
            self.cx.finish_pass(m);
        }
        self.observer.iter_mut().for_each(|observer| observer.pass_finished(pass));
        if has_changed && !self.is_illegal {
            self.verify(m, pass)?;
        }
        let Some(observer) = &mut self.observer else { return Ok(()) };
        let successors = m.take_successors();
        let snapshot = if has_changed {
            Some(Snapshot { successors, is_provisional: self.is_illegal, ..m.snapshot()? })
        } else {
            None
        };
        if has_changed || Step::Run(index) == table::NORMALIZE {
            observer.pass_cost(cost::estimate(m));
        }
        observer.pass_result(pass, snapshot, self.cx.remarks.take())
    }

    fn verify(&mut self, m: &Module, pass: &Pass) -> Result<(), Error> {
        let Some(Err(fault)) = self.verifier.as_mut().map(|verifier| verifier.verify(m, self.cx.known_calls())) else {
            return Ok(());
        };
        let place = blame::place_of(m, fault.at);
        Err(pass.blame().note(format!("of one {}: {}", m.op(fault.at), fault.problem), place).into())
    }
}
