//! `spvlab check`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;

use super::batch::{Destination, Form, THREADS, Traffic};
use super::optimized_with::{self, OPTIMIZED_WITH};
use super::prove::{self, Solver};
use super::{Command, Console, Outcome, Status};
use crate::api::CheckOptions;
use crate::api::flags::{Arguments, Flag, Flags};
use crate::diagnostic::Error;
use crate::interpret::{Comparison, EntryComparison, Verdict};

const JSON: Flag = Flag::switch("--json", "Print one line of JSON a pair: {\"verdict\": ..., \"entries\": [...]}");

pub(super) const COMMAND: Command = Command {
    name: "check",
    summary: "Run two modules on the same inputs and compare the results",
    usage: "[FLAGS] BEFORE AFTER\n[FLAGS] BEFORE_DIR AFTER_DIR",
    details: "Exits 0 if no input showed a difference, which is no proof; 1 with a counterexample if one did; and 3 if\n\
              something could not be executed. With two folders, each module is paired with the one at the same path.\n\
              With --prove it exits 0 only if every entry is proved, and 3 if the answer for one is unknown.",
    examples: &[
        ("Check an optimized shader", "spvlab check shader.spv optimized.spv"),
        ("Demand every bit, and try harder", "spvlab check --fp=strict --trials 10000 before.spv after.spv"),
        ("Prove that no input differs", "spvlab check --prove divide.spv shift.spv"),
    ],
    flags: || [vec![JSON, THREADS, OPTIMIZED_WITH], prove::FLAGS.into(), CheckOptions::flags()].concat(),
    run,
};

struct Checker<'c> {
    console: &'c Console<'c>,
    options: CheckOptions,
    solver: Option<Solver<'c>>,
    as_json: bool,
    is_batch: bool,
}

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let solver = Solver::take(console, &mut arguments)?;
    let as_json = arguments.take(&[JSON.name]).is_some();
    let mut options = CheckOptions::default();
    if let Some(optimization) = optimized_with::take(&mut arguments)? {
        options = options.optimized_with(&optimization);
    }
    let options = arguments.apply_to(options)?;
    let [before, after] = &arguments.operands[..] else { return Err(Error::usage("name two modules, or two folders")) };
    let traffic = Traffic { reads: &[Form::Binary, Form::Assembly], writes: None, default_output: None };
    let plan = destination.plan(console, &arguments.operands[..1], &traffic)?;
    let checker = Checker { console, options, solver, as_json, is_batch: plan.is_batch };

    let outcomes: Vec<OnceLock<Outcome>> = plan.jobs.iter().map(|_| OnceLock::new()).collect();
    let work = |index: usize| {
        let path = &plan.jobs[index].input;
        let twin = if plan.is_batch {
            checker.twin(Path::new(after).join(path.strip_prefix(before).unwrap_or(path)))
        } else {
            after.into()
        };
        checker.outcome([path, &twin])
    };
    console.host.for_each(plan.jobs.len(), plan.threads, &work, &|index, outcome| _ = outcomes[index].set(outcome));
    let mut counts = [0; 4];
    for outcome in outcomes.iter().filter_map(OnceLock::get) {
        console.eprint(&outcome.log);
        console.print(outcome.report.as_bytes())?;
        counts[outcome.status as usize] += 1;
    }
    if plan.is_batch && !as_json {
        let [same, failed, misused, skipped] = counts;
        let (good, open) = match checker.solver {
            Some(_) => ("proved", "unknown"),
            None => ("showed no difference", "could not be executed"),
        };
        console.print(format!("{same} {good}, {} failed, {skipped} {open}\n", failed + misused).as_bytes())?;
    }
    // A difference matters more than a module that could not be run.
    let worst =
        [Status::Usage, Status::Failure, Status::CannotExecute].into_iter().find(|&status| counts[status as usize] > 0);
    Ok(worst.unwrap_or(Status::Success))
}

impl Checker<'_> {
    /// `opt --out-dir` writes the binary of `a.spvasm` as `a.spv`.
    fn twin(&self, path: PathBuf) -> PathBuf {
        if self.console.host.read(Some(&path), 0).is_ok() { path } else { path.with_extension("spv") }
    }

    fn outcome(&self, paths: [&Path; 2]) -> Outcome {
        let failure = |file, error: Error| Outcome {
            status: error.kind.into(),
            report: String::new(),
            log: self.console.render(file, &error.diagnostics),
        };
        let files = match paths.map(|path| self.console.read(path)) {
            [Ok(before), Ok(after)] => [before, after],
            [Err(error), _] | [_, Err(error)] => return failure(None, error),
        };
        let (inputs, names) = (files.each_ref().map(|file| file.input()), files.each_ref().map(|file| &*file.name));
        let found = match &self.solver {
            Some(solver) => solver
                .prove(&self.options, inputs)
                .map(|proof| (prove::status(&proof), prove::report(proof, names, self.as_json, self.is_batch))),
            None => self.options.compare(inputs).map(|comparison| {
                let status = match comparison.verdict {
                    Verdict::Same => Status::Success,
                    Verdict::Different => Status::Failure,
                    Verdict::CannotExecute => Status::CannotExecute,
                };
                (status, self.report(comparison, names))
            }),
        };
        match found {
            Ok((status, report)) => Outcome { status, report, log: String::new() },
            Err((side, error)) => failure(side.map(|side| &files[side as usize]), error),
        }
    }

    /// In a batch, only what needs attention is shown.
    fn report(&self, mut comparison: Comparison, names: [&str; 2]) -> String {
        #[derive(Serialize)]
        struct Line<'l> {
            verdict: Verdict,
            entries: &'l [EntryComparison],
            #[serde(skip_serializing_if = "Option::is_none")]
            file: Option<&'l str>,
        }
        if self.as_json {
            let line = Line {
                verdict: comparison.verdict,
                entries: &comparison.entries,
                file: self.is_batch.then_some(names[0]),
            };
            return serde_json::to_string(&line).expect("a comparison is plain data") + "\n";
        }
        if self.is_batch {
            comparison.entries.retain(|entry| entry.verdict != Verdict::Same);
            for entry in &mut comparison.entries {
                entry.name = format!("{} {}", names[0], entry.name);
            }
        }
        comparison.text(names)
    }
}
