//! Reduces with the user's command as the test.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::Session;
use super::{OUTPUT, STEP_LIMIT, TIMEOUT};
use crate::api::ValidateOptions;
use crate::api::flags::{Arguments, Given};
use crate::cli::batch::Product;
use crate::cli::console::io_error;
use crate::cli::host::{Child, Ending, Finished};
use crate::cli::{Console, Status};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::text::Source;

const ORIGINAL_TIME_LIMIT: Duration = Duration::from_secs(60);
/// A candidate may take this many times as long as the original did, and always [`SHORTEST_TIME_LIMIT`].
const SLOWDOWN: f64 = 10.0;
const SHORTEST_TIME_LIMIT: Duration = Duration::from_secs(5);
/// How many of the last lines of each stream are quoted when the command fails on the original.
const QUOTED_LINES: usize = 10;

pub(super) fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let output = arguments.take(&[OUTPUT.name]);
    let timeout = arguments.take(&[TIMEOUT.name]).map(|flag| seconds(&flag)).transpose()?;
    let step_limit = arguments.take(&[STEP_LIMIT.name]).map(|flag| flag.number()).transpose()?;
    let options = arguments.apply_to(ValidateOptions::default())?;
    let [input, program, rest @ ..] = &arguments.operands[..] else {
        return Err(Error::usage(
            "give an input, then `--` and a command that succeeds while a module shows the fault",
        ));
    };
    let output = output.ok_or_else(|| Error::usage("no output: give `-o FILE` or `-o -` before the `--`"))?;
    let mut session = Session::new(console, input.as_ref(), output.value().as_ref())?;
    session.step_limit = step_limit.unwrap_or(usize::MAX);

    let file = console.read(input.as_ref())?;
    let read = || {
        let source = Source::read_for(file.input(), options.0.target_env)?;
        options.check(&source, &source.module()?)?;
        Ok::<_, Error>(source)
    };
    let source = match read() {
        Ok(source) => source,
        Err(error) => {
            console.eprint(&console.render(Some(&file), &error.diagnostics));
            return Ok(error.kind.into());
        }
    };
    let module = source.module()?;

    console.host.catch_interrupts();
    let mut command = TestCommand::new(console, program, rest, timeout.unwrap_or(ORIGINAL_TIME_LIMIT))?;
    let started = console.host.now();
    let first = command.run(module.words())?;
    match first.ending {
        Ending::Exited(0) => {}
        Ending::Interrupted => return Ok(Status::Interrupted),
        _ => return Err(command.failed_on_original(&first)),
    }
    let took = Duration::from_secs_f64((console.host.now() - started) / 1000.0);
    command.time_limit = timeout.unwrap_or(took.mul_f64(SLOWDOWN).max(SHORTEST_TIME_LIMIT));

    let mut endings = Vec::new();
    let status = session.reduce(&module, &options, &mut |words| {
        let ending = command.run(words)?.ending;
        endings.push(ending);
        Ok(ending == Ending::Exited(0))
    })?;
    let is_whole = status == Status::Success && endings.len() < session.step_limit;
    if let Some(warning) = command.doubt(&endings, is_whole) {
        console.eprint(&console.render(None, &[warning]));
    }
    Ok(status)
}

fn seconds(flag: &Given) -> Result<Duration, Error> {
    let limit = flag.value().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or_else(|| flag.expected("a positive number of seconds"))
}

struct TestCommand<'s> {
    console: &'s Console<'s>,
    program: &'s str,
    /// The last is `candidate`.
    arguments: Vec<String>,
    candidate: PathBuf,
    time_limit: Duration,
}

impl<'s> TestCommand<'s> {
    fn new(console: &'s Console<'s>, program: &'s str, rest: &[String], time_limit: Duration) -> Result<Self, Error> {
        let folder = console.host.scratch_folder();
        let folder = folder.map_err(|error| io_error("make", Path::new("<temporary folder>"), &error))?;
        let candidate = folder.join("candidate.spv");
        let arguments = rest.iter().cloned().chain([candidate.display().to_string()]).collect();
        Ok(Self { console, program, arguments, candidate, time_limit })
    }

    fn run(&self, words: &[u32]) -> Result<Finished, Error> {
        let Self { console, program, arguments, candidate, time_limit } = self;
        console.write(candidate, &Product::binary(words).output)?;
        let child = Child { program, arguments, input: &[], time_limit: *time_limit };
        console.host.run(&child).map_err(|error| self.cannot_start(&error))
    }

    fn cannot_start(&self, error: &io::Error) -> Error {
        let (program, is_here) =
            (self.program, matches!(self.console.host.file_identity(self.program.as_ref()), Ok(Some(_))));
        let hint = match error.kind() {
            io::ErrorKind::NotFound if is_here && !program.contains('/') => format!("; did you mean `./{program}`?"),
            io::ErrorKind::NotFound if is_here => {
                "; check its `#!` line, which must not end in a carriage return".into()
            }
            io::ErrorKind::NotFound if program.contains(' ') => "; for a line of shell, use `sh -c`".into(),
            io::ErrorKind::PermissionDenied if is_here => "; `chmod +x` makes a script executable".into(),
            _ => String::new(),
        };
        Error::usage(format!("cannot start `{program}`: {error}{hint}"))
    }

    fn failed_on_original(&self, finished: &Finished) -> Error {
        const RULE: &str = "it must exit 0 on a module that shows the fault";
        let (what, advice) = match finished.ending {
            Ending::Exited(status) => (format!("exits {status}"), RULE),
            Ending::TimedOut => (format!("does not end within {:?}", self.time_limit), "--timeout gives it longer"),
            Ending::Crashed | Ending::Interrupted => ("is ended by a signal".into(), RULE),
        };
        let message = format!("`{}` {what} on the original module", self.program);
        let mut error = Diagnostic::error("reduce.original", message).note(advice, Place::default());
        for (name, bytes) in [("output", &finished.stdout), ("error", &finished.stderr)] {
            let text = String::from_utf8_lossy(bytes);
            let lines: Vec<&str> = text.lines().collect();
            let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
            if !last.is_empty() {
                error = error.note(format!("its standard {name} ends with:\n{}", last.join("\n")), Place::default());
            }
        }
        error.into()
    }

    /// Why the result may not be what the user hoped for. `is_whole` says that the search ran to its end.
    fn doubt(&self, endings: &[Ending], is_whole: bool) -> Option<Diagnostic> {
        let late = endings.iter().filter(|&&ending| ending == Ending::TimedOut).count();
        let what = if late > 0 {
            format!("did not end within {:.1?} on {late} of the candidates, which count as failures", self.time_limit)
        } else if is_whole && !endings.is_empty() && endings.iter().all(|&ending| ending == Ending::Exited(0)) {
            "succeeded on every candidate; does it read the file that is its last argument?".into()
        } else {
            return None;
        };
        Some(Diagnostic::warning("reduce.doubtful", format!("`{}` {what}", self.program)))
    }
}
