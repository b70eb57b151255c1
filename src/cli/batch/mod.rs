//! Runs a command's work on each of its files. One bad file does not stop the others, and whatever the number
//! of threads, what is printed comes in the order of the files.

mod plan;
mod together;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use super::console::{Console, File, io_error};
use super::{Outcome, Status};
use crate::api::{Optimized, Validation};
use crate::diagnostic::{Diagnostic, Error};
use plan::Job;
pub use plan::{Destination, Form, OUT_DIR, OUTPUT, Plan, THREADS, Traffic};
pub use together::Inputs;

/// What came of one file.
#[derive(Default)]
pub struct Product {
    /// The contents of the output file.
    pub output: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// Text for standard output.
    pub report: String,
    /// Text for standard error.
    pub log: String,
}

impl Product {
    pub fn binary(words: &[u32]) -> Self {
        Self { output: words.iter().flat_map(|word| word.to_le_bytes()).collect(), ..Self::default() }
    }

    /// A line for each descriptor that has got another binding.
    pub fn moves(file: &File, optimized: &Optimized) -> String {
        optimized.moved_bindings.iter().map(|moved| format!("{}: {moved}\n", file.name)).collect()
    }
}

pub type Work<'w> = dyn Fn(&File) -> Result<Product, Error> + Sync + 'w;

/// How a file's diagnostics are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rendered,
    /// One line of JSON a file, on standard output.
    Json,
}

/// Outcomes that wait for those of earlier files.
#[derive(Default)]
struct Queue {
    /// By the index of the file.
    waiting: Vec<Option<Outcome>>,
    next: usize,
    status: Status,
    failures: usize,
    print_error: Option<Error>,
}

impl Plan {
    pub fn run(&self, console: &Console<'_>, format: Format, work: &Work<'_>) -> Result<Status, Error> {
        let queue = Mutex::new(Queue { waiting: self.jobs.iter().map(|_| None).collect(), ..Queue::default() });
        let outcome = |index: usize| self.outcome(console, &self.jobs[index], format, work);
        console.host.for_each(self.jobs.len(), self.threads, &outcome, &|index, outcome| {
            queue.lock().unwrap_or_else(PoisonError::into_inner).add(console, index, outcome);
        });
        let Queue { status, failures, print_error, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        if self.is_batch && failures > 0 && format == Format::Rendered {
            console.eprint(&format!("{failures} of {} modules failed\n", self.jobs.len()));
        }
        print_error.map_or(Ok(status), Err)
    }

    fn outcome(&self, console: &Console<'_>, job: &Job, format: Format, work: &Work<'_>) -> Outcome {
        let file = console.read(&job.input);
        let result = file.as_ref().map_err(Error::clone).and_then(|file| {
            let product = catch_unwind(AssertUnwindSafe(|| work(file))).unwrap_or_else(|_| {
                Err(Diagnostic::error("internal.panic", "spvlab failed on this module; please report it").into())
            })?;
            self.save(console, job, &product.output).map(|()| product)
        });
        let (mut outcome, diagnostics) = match result {
            Ok(Product { warnings, report, log, .. }) => (Outcome { status: Status::Success, report, log }, warnings),
            Err(error) => (Outcome { status: error.kind.into(), ..Outcome::default() }, error.diagnostics),
        };
        match format {
            Format::Rendered => outcome.log += &console.render(file.as_ref().ok(), &diagnostics),
            Format::Json => outcome.report += &self.json_line(job, diagnostics),
        }
        outcome
    }

    fn save(&self, console: &Console<'_>, job: &Job, bytes: &[u8]) -> Result<(), Error> {
        let Some(path) = &job.output else { return Ok(()) };
        if let Some(folder) = path.parent().filter(|_| self.makes_folders) {
            console.host.create_folder(folder).map_err(|error| io_error("create", folder, &error))?;
        }
        console.write(path, bytes)
    }

    fn json_line(&self, job: &Job, diagnostics: Vec<Diagnostic>) -> String {
        #[derive(serde::Serialize)]
        struct Line {
            valid: bool,
            diagnostics: Vec<Diagnostic>,
            #[serde(skip_serializing_if = "Option::is_none")]
            file: Option<String>,
        }
        let Validation { valid, diagnostics } = Validation::new(diagnostics);
        let line = Line { valid, diagnostics, file: self.is_batch.then(|| job.input.display().to_string()) };
        serde_json::to_string(&line).expect("diagnostics are plain data") + "\n"
    }
}

impl Queue {
    fn add(&mut self, console: &Console<'_>, index: usize, outcome: Outcome) {
        self.waiting[index] = Some(outcome);
        while let Some(Outcome { status, report, log }) = self.waiting.get_mut(self.next).and_then(Option::take) {
            self.next += 1;
            self.status = self.status.max(status);
            self.failures += usize::from(status != Status::Success);
            if !log.is_empty() {
                console.eprint(&log);
            }
            if !report.is_empty() && self.print_error.is_none() {
                self.print_error = console.print(report.as_bytes()).err();
            }
        }
    }
}
