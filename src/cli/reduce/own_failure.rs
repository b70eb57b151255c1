//! `spvlab opt --reduce-to`: reduces with the optimizer's own checks as the test.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use super::session::Session;
use crate::api::flags::{Arguments, Flag, Given};
use crate::api::{CheckOptions, OptimizeOptions, check};
use crate::cli::batch::Plan;
use crate::cli::console::STANDARD;
use crate::cli::{Console, Status};
use crate::diagnostic::Error;
use crate::interpret::Verdict;
use crate::passes::{Observer, Pass, Remark, Snapshot};
use crate::text::Input;

pub const REDUCE_TO: Flag = Flag::valued(
    "--reduce-to",
    "FILE",
    "If --check or --validate-after-all blames a pass, write a small module on which it fails in the same way",
);

const CHECK: &str = "--check";
const VALIDATE: &str = "--validate-after-all";
/// Budgets of steps for a quick run, each ten times the last.
const BUDGETS: [u64; 4] = [10_000, 100_000, 1_000_000, 10_000_000];

/// A request to reduce the input, should optimizing it fail.
pub struct OwnFailure<'c> {
    console: &'c Console<'c>,
    session: Session<'c>,
    input: PathBuf,
    /// Those of `opt`.
    flags: Vec<String>,
}

impl<'c> OwnFailure<'c> {
    pub fn new(console: &'c Console<'c>, flag: &Given, arguments: &Arguments, plan: &Plan) -> Result<Self, Error> {
        let mut flags: Vec<String> = arguments.flags.iter().map(Given::joined).collect();
        if !flags.iter().any(|flag| flag == CHECK || flag == VALIDATE) {
            return Err(Error::usage("--reduce-to needs --check or --validate-after-all, whose failure it reduces"));
        }
        let input = match &plan.jobs[..] {
            [job] if !plan.is_batch && job.input.as_os_str() != STANDARD => job.input.clone(),
            _ => return Err(Error::usage("--reduce-to takes one input, which is a file")),
        };
        // Validating tells one invalid output from another, which --check alone does not.
        flags.push(VALIDATE.into());
        Ok(Self { console, session: Session::new(console, &input, flag.value().as_ref())?, input, flags })
    }

    /// `status` is what came of optimizing.
    pub fn reduce(self, status: Status) -> Result<Status, Error> {
        if status != Status::Failure {
            return Ok(status);
        }
        let options = OptimizeOptions::from_flags(&self.flags)?;
        // If the input is at fault, that has been said.
        let Ok(file) = self.console.read(&self.input) else { return Ok(status) };
        let Ok(source) = options.read(file.input()) else { return Ok(status) };
        let Ok(module) = source.module() else { return Ok(status) };
        let Some(original) = Failure::of(module.words(), &options) else { return Ok(status) };
        options.validation.check(&source, &module)?;

        // Many candidates loop for ever, and would spend the interpreter's whole budget after each pass. So they are
        // not run if validating shows the fault, and otherwise must first end about as soon as the original does.
        let needs_running = original.codes[0] == "check.different";
        let options = OptimizeOptions::from_flags(self.flags.iter().filter(|&flag| needs_running || flag != CHECK))?;
        let enough = BUDGETS.windows(2).find(|budgets| needs_running && ends_within(module.words(), budgets[0]));
        let mut test = |words: &[u32]| {
            let ends = enough.is_none_or(|budgets| ends_within(words, budgets[1]));
            Ok(ends && Failure::of(words, &options).as_ref() == Some(&original))
        };
        self.console.host.catch_interrupts();
        Ok(self.session.reduce(&module, &options.validation, &mut test)?.max(status))
    }
}

/// Whether some entry point runs to its end, on one of a few inputs, within this many steps.
fn ends_within(words: &[u32], steps: u64) -> bool {
    let options = CheckOptions::from_flags(["--trials=8", &format!("--max-steps={steps}")]);
    let comparison = options.and_then(|options| check(words, words, &options));
    comparison.is_ok_and(|comparison| comparison.entries.iter().any(|entry| entry.verdict != Verdict::CannotExecute))
}

/// What must stay the same, so that reducing does not drift to another fault.
#[derive(PartialEq, Eq)]
struct Failure {
    pass: &'static str,
    /// The blame's code, and then that of the first rule that the pass broke.
    codes: Vec<&'static str>,
}

impl Failure {
    fn of(words: &[u32], options: &OptimizeOptions) -> Option<Self> {
        let mut latest = LatestPass("");
        let run = || options.run(&options.read(Input::from(words))?, vec![&mut latest]);
        // A panic is another fault.
        let error = catch_unwind(AssertUnwindSafe(run)).ok()?.err()?;
        let codes: Vec<_> = error.diagnostics.iter().take(2).map(|found| found.code).collect();
        let is_blamed = matches!(codes[..], ["check.different" | "internal.invalid-after-pass", ..]);
        is_blamed.then_some(Self { pass: latest.0, codes })
    }
}

struct LatestPass(&'static str);

impl Observer for LatestPass {
    fn pass_result(&mut self, pass: &'static Pass, _: Option<Snapshot>, _: Vec<Remark>) -> Result<(), Error> {
        self.0 = pass.name;
        Ok(())
    }
}
