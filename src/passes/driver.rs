//! Runs the steps of a pipeline, and after each pass mends, verifies and shows the module.

use super::table::{self, PASSES, Pass, Step};
use super::{Context, Observer, Options, Snapshot, blame};
use crate::analysis::{Verifier, cost};
use crate::diagnostic::Error;
use crate::ir::Module;

pub struct Driver<'a, 'o> {
    pub cx: Context<'a>,
    observer: Option<&'o mut dyn Observer>,
    verifier: Option<Verifier>,
    /// Legalization is yet to end, so nothing may be expected of the module.
    is_illegal: bool,
}

impl<'a, 'o> Driver<'a, 'o> {
    pub fn new(m: &mut Module, options: &'a Options, verifies: bool, observer: Option<&'o mut dyn Observer>) -> Self {
        if observer.is_some() {
            m.start_noting_successors();
        }
        let cx = Context::new(m, options, observer.is_some());
        Self { cx, observer, verifier: verifies.then(Verifier::default), is_illegal: options.legalizes() }
    }

    /// Returns whether the module changed. Recursion follows the pipeline's table, not the input.
    pub fn run(&mut self, m: &mut Module, step: Step) -> Result<bool, Error> {
        let edits = m.edits();
        match step {
            Step::Run(index) => self.run_pass(m, index)?,
            Step::Group(steps) => {
                for &step in steps {
                    self.run(m, step)?;
                }
            }
            Step::Then(&first, rest) => {
                if self.run(m, first)? {
                    self.run(m, Step::Group(rest))?;
                }
            }
            Step::Repeat(limit, steps) => {
                for _ in 0..limit {
                    if !self.run(m, Step::Group(steps))? {
                        break;
                    }
                }
            }
        }
        Ok(m.edits() != edits)
    }

    fn run_pass(&mut self, m: &mut Module, index: usize) -> Result<(), Error> {
        let (pass, edits) = (&PASSES[index], m.edits());
        if pass.is_disabled(&self.cx.remarks) {
            return Ok(());
        }
        if let Some(observer) = &mut self.observer {
            observer.pass_started(pass);
        }
        self.cx.start_pass(m, index);
        (pass.run)(m, &mut self.cx)?;

        // The end of legalization counts as a change, so that the legal module is verified and shown.
        let has_become_legal = self.is_illegal && Step::Run(index) == table::HLSL_REPORT;
        self.is_illegal &= !has_become_legal;
        let has_changed = m.edits() != edits || has_become_legal;
        if has_changed {
            self.cx.finish_pass(m);
        }
        if let Some(observer) = &mut self.observer {
            observer.pass_finished(pass);
        }
        if has_changed && !self.is_illegal {
            self.verify(m, pass)?;
        }
        self.show(m, index, has_changed)
    }

    fn verify(&mut self, m: &Module, pass: &Pass) -> Result<(), Error> {
        let Some(verifier) = &mut self.verifier else { return Ok(()) };
        verifier.verify(m, self.cx.known_calls()).map_err(|fault| {
            let problem = format!("of one {}: {}", m.op(fault.at), fault.problem);
            pass.blame().note(problem, blame::place_of(m, fault.at)).into()
        })
    }

    /// Gives the observer, if there is one, the result of a pass.
    fn show(&mut self, m: &mut Module, index: usize, has_changed: bool) -> Result<(), Error> {
        let Some(observer) = &mut self.observer else { return Ok(()) };
        let (successors, is_provisional) = (m.take_successors(), self.is_illegal);
        let snapshot = if has_changed { Some(Snapshot { successors, is_provisional, ..m.snapshot()? }) } else { None };
        if has_changed || Step::Run(index) == table::NORMALIZE {
            observer.pass_cost(cost::estimate(m));
        }
        observer.pass_result(&PASSES[index], snapshot, self.cx.remarks.take())
    }
}
