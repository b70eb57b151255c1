//! Files and streams, with failures as diagnostics.

use std::io;
use std::path::Path;

use super::{Host, Stream};
use crate::diagnostic::{Diagnostic, Error};
use crate::text::{self, Input, MAX_TEXT_BYTES};

/// The name of standard input or output.
pub const STANDARD: &str = "-";

pub struct Console<'h> {
    pub host: &'h dyn Host,
    /// What `--color` or `--no-color` said.
    pub forced_color: Option<bool>,
}

/// An input, read whole.
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn input(&self) -> Input<'_> {
        Input::Bytes(&self.bytes)
    }
}

impl<'h> Console<'h> {
    pub fn new(host: &'h dyn Host) -> Self {
        Self { host, forced_color: None }
    }

    pub fn has_color(&self, stream: Stream) -> bool {
        self.forced_color.unwrap_or_else(|| {
            self.host.is_terminal(stream)
                && self.host.variable("NO_COLOR").is_none_or(|value| value.is_empty())
                && self.host.variable("TERM").is_none_or(|name| name != "dumb")
        })
    }

    /// Reads a file, or standard input for `-`. It stops one byte past the largest input, which is then refused.
    pub fn read(&self, path: &Path) -> Result<File, Error> {
        let source = Some(path).filter(|path| path.as_os_str() != STANDARD);
        let name = source.map_or("<stdin>".into(), |path| path.display().to_string());
        let bytes = self.host.read(source, MAX_TEXT_BYTES + 1).map_err(|error| io_error("read", path, &error))?;
        Ok(File { name, bytes })
    }

    /// Replaces a file, or writes to standard output for `-`.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        if path.as_os_str() == STANDARD {
            return self.print(bytes);
        }
        self.host.write(path, bytes).map_err(|error| io_error("write", path, &error))
    }

    /// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
    pub fn print(&self, bytes: &[u8]) -> Result<(), Error> {
        match self.host.print(Stream::Output, bytes) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(io_error("write", Path::new("<stdout>"), &error))
            }
            _ => Ok(()),
        }
    }

    pub fn eprint(&self, text: &str) {
        // There is nowhere left to report a failure to.
        _ = self.host.print(Stream::Error, text.as_bytes());
    }

    /// Diagnostics as standard error should show them, with excerpts of the file that they are about.
    pub fn render(&self, file: Option<&File>, diagnostics: &[Diagnostic]) -> String {
        let (input, name) = file.map_or((Input::Bytes(&[]), ""), |file| (file.input(), &file.name));
        text::render(input, name, diagnostics, self.has_color(Stream::Error))
    }
}

pub fn io_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    Diagnostic::error("io.failed", format!("cannot {verb} `{}`: {error}", path.display())).into()
}
