//! One reduction as its user sees it: the progress, the interrupt, and the file that holds the best so far.

use std::io;
use std::path::{Path, PathBuf};

use crate::api::{ValidateOptions, disassemble};
use crate::binary::Module;
use crate::binary::instruction_offsets;
use crate::cli::batch::Product;
use crate::cli::console::{STANDARD, io_error};
use crate::cli::{Console, Status, Stream};
use crate::diagnostic::Error;
use crate::reduce::{Answer, reduce};
use crate::text::DisassembleOptions;

/// How often progress is logged where there is no terminal to show it.
const LOG_INTERVAL_MS: f64 = 2000.0;

/// Says whether a candidate still shows the fault.
pub type Test<'t> = dyn FnMut(&[u32]) -> Result<bool, Error> + 't;

pub struct Session<'c> {
    console: &'c Console<'c>,
    output: PathBuf,
    /// A file always holds the best so far, whatever becomes of this process. A stream is written once, at the end.
    is_stream: bool,
    pub step_limit: usize,
}

impl<'c> Session<'c> {
    pub fn new(console: &'c Console<'c>, input: &Path, output: &Path) -> Result<Self, Error> {
        let file_identity =
            |path: &Path| if path.as_os_str() == STANDARD { Ok(None) } else { console.host.file_identity(path) };
        let is_stream = match file_identity(output) {
            Ok(Some(file)) if file_identity(input).is_ok_and(|input| input.as_ref() == Some(&file)) => {
                let fault = "is the input, which reducing never changes; name another file";
                return Err(Error::usage(format!("`{}` {fault}", output.display())));
            }
            Ok(None) if output.as_os_str() != STANDARD && console.host.contents(output).is_some() => {
                return Err(io_error("write", output, &io::ErrorKind::IsADirectory.into()));
            }
            found => matches!(found, Ok(None)),
        };
        Ok(Self { console, output: output.into(), is_stream, step_limit: usize::MAX })
    }

    /// Reduces a valid module that has passed the test, and says what came of it.
    pub fn reduce(&self, module: &Module<'_>, options: &ValidateOptions, test: &mut Test<'_>) -> Result<Status, Error> {
        let host = self.console.host;
        self.save_so_far(module.words())?;
        let mut progress = Progress::new(self.console, module.len());
        let mut try_candidate = |words: &[u32]| {
            if host.is_interrupted() || progress.tried >= self.step_limit {
                return Ok(Answer::Stop);
            }
            let kept = test(words)?.then_some(words);
            kept.map(|words| self.save_so_far(words)).transpose()?;
            progress.count(kept);
            Ok(if kept.is_some() { Answer::Keep } else { Answer::Reject })
        };
        let mut last = Ok(Answer::Keep);
        let best = reduce(module, &options.0, &mut |words| {
            last = try_candidate(words);
            *last.as_ref().unwrap_or(&Answer::Stop)
        });
        let (why, status) = match last {
            _ if host.is_interrupted() => ("interrupted; ", Status::Interrupted),
            Ok(Answer::Stop) => ("stopped at the step limit; ", Status::Success),
            _ => ("", Status::Success),
        };
        progress.clear();
        self.save(&best)?;
        self.console.eprint(&format!("{why}reduced {}: {}\n", progress.summary(), self.output.display()));
        last.map(|_| status)
    }

    fn save_so_far(&self, words: &[u32]) -> Result<(), Error> {
        if self.is_stream { Ok(()) } else { self.save(words) }
    }

    fn save(&self, words: &[u32]) -> Result<(), Error> {
        let bytes = match self.output.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("spvasm") => {
                disassemble(words, &DisassembleOptions { max_id_bound: u32::MAX, ..Default::default() })?.into_bytes()
            }
            _ => Product::binary(words).output,
        };
        self.console.write(&self.output, &bytes)
    }
}

struct Progress<'c> {
    console: &'c Console<'c>,
    original: usize,
    best: usize,
    tried: usize,
    /// The length of the line that a terminal now shows.
    shown: usize,
    logged_at: f64,
}

impl<'c> Progress<'c> {
    fn new(console: &'c Console<'c>, original: usize) -> Self {
        Self { console, original, best: original, tried: 0, shown: 0, logged_at: console.host.now() }
    }

    fn count(&mut self, kept: Option<&[u32]>) {
        self.tried += 1;
        self.best = kept.map_or(self.best, |words| instruction_offsets(words).count());
        let (line, now) = (format!("so far {}", self.summary()), self.console.host.now());
        if self.console.host.is_terminal(Stream::Error) {
            self.shown = self.shown.max(line.len());
            self.console.eprint(&format!("\r{line:0$}", self.shown));
        } else if now - self.logged_at > LOG_INTERVAL_MS {
            self.logged_at = now;
            self.console.eprint(&format!("{line}\n"));
        }
    }

    fn clear(&self) {
        if self.shown > 0 {
            // The terminal may have echoed `^C` after the line.
            self.console.eprint(&format!("\r{}\r", " ".repeat(self.shown + "^C".len())));
        }
    }

    fn summary(&self) -> String {
        format!("from {} to {} instructions, with {} candidates", self.original, self.best, self.tried)
    }
}
