//! Proves that one module may stand for another, for code without loops.
//!
//! `translate` turns an entry of each module into terms over shared inputs, `claim` says what it would be for the two
//! to differ, and `attempt` puts that to a solver, which the front end runs. A counterexample counts only once the
//! interpreter has seen it too. Like the interpreter, this reads the binary; it takes types and the interface from
//! the interpreter, and has its own account of what instructions compute.

mod attempt;
mod claim;
mod replay;
mod report;
mod smt;
#[cfg(test)]
pub mod tests;
mod translate;

use crate::binary::Module;
use crate::diagnostic::Error;
use crate::interpret::decode::{Entry, Globals};
use crate::interpret::run::specializations;
use crate::interpret::{self, CheckSettings, Comparison, EntryComparison, Verdict};
use attempt::Attempt;
use report::EntryProof;
pub use report::{Finder, Outcome, Proof, ProofVerdict};
use translate::Subject;

/// About how many terms and lanes may be handled on the way to one claim.
const MAX_WORK: u64 = 4_000_000;
const TOO_LARGE: &str = "the code or its data is too large to translate";

/// Runs z3 on a script. It gives what z3 printed, or says in a clause why there is no such thing.
pub type Solver<'s> = dyn Fn(&str) -> Result<String, String> + 's;

pub struct Prover<'p> {
    pub solver: &'p Solver<'p>,
    /// How many of its own steps the solver may take on one question.
    pub steps: u32,
}

impl Prover<'_> {
    /// Both modules must be valid. It fails only if the settings do not fit them.
    ///
    /// They are tested first. That pairs their entries and compares their interfaces, finds most differences sooner
    /// than a solver would, and keeps this from proving what `check` refutes.
    pub fn prove(&self, modules: [&Module<'_>; 2], settings: &CheckSettings) -> Result<Proof, Error> {
        let (tested, common) = (interpret::check(modules[0], modules[1], settings)?, &settings.common);
        let specialized = &specializations(&Globals::new(modules[0], &[], common.max_bytes), common)?;
        let globals = modules.map(|module| Globals::new(module, specialized, common.max_bytes));
        let entries = globals.each_ref().map(Globals::entries);
        let prove_entry = |test: &EntryComparison| {
            let outcome = match twins(&entries, test).filter(|_| needs_proof(test)) {
                Some(twins) => {
                    let CheckSettings { fp, default_spec, .. } = *settings;
                    let subjects = [0, 1].map(|at| Subject {
                        globals: &globals[at],
                        entry: twins[at],
                        fp,
                        specialized,
                        default_spec,
                    });
                    Attempt { prover: self, settings, subjects, was_witnessed: test.with_output > 0 }.outcome()
                }
                None => outcome_of_test(test),
            };
            EntryProof { name: test.name.clone(), outcome, inputs: test.inputs }
        };
        Ok(Proof { entries: tested.entries.iter().map(prove_entry).collect() })
    }
}

/// The entry of each module that a test was of.
fn twins<'e>(entries: &'e [Vec<Entry>; 2], test: &EntryComparison) -> Option<[&'e Entry; 2]> {
    let named = |name: fn(&Entry) -> String| entries[0].iter().find(|entry| name(entry) == test.name);
    let first = named(Entry::full_name).or_else(|| named(|entry| entry.name.clone()))?;
    Some([first, entries[1].iter().find(|entry| entry.name == first.name && entry.model == first.model)?])
}

/// Whether the interpreter could run both modules, and has not told them apart.
fn needs_proof(test: &EntryComparison) -> bool {
    test.verdict == Verdict::Same || test.diagnostic.as_ref().is_some_and(|found| found.code == "check.no-input")
}

fn outcome_of_test(test: &EntryComparison) -> Outcome {
    match &test.diagnostic {
        Some(reason) if test.verdict != Verdict::Different => {
            Outcome::Unknown { reason: reason.clone(), module: test.module }
        }
        _ => {
            let comparison = Comparison { verdict: test.verdict, entries: vec![test.clone()] };
            Outcome::Different { comparison, found_by: Finder::Testing }
        }
    }
}
