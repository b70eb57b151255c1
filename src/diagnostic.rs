//! What every stage reports: diagnostics, and the error that carries them.

use std::fmt;

use serde::Serialize;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but may not do what its author meant.
    Warning,
}

/// Where a diagnostic or a note points. Each part is present where it applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Place {
    /// The instruction's index in the module, from zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<u32>,
    /// The line of the assembly, from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The column of the assembly, in characters from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// How many characters of that line are meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
}

impl Place {
    pub(crate) fn instruction(index: usize) -> Self {
        Self { instruction: Some(index as u32), ..Self::default() }
    }
}

/// A line of the program that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name, as the compiler recorded it.
    pub file: String,
    /// From one.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file.is_empty() { write!(f, "line {}", self.line) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// A further fact about a diagnostic, such as a related definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Note {
    /// The fact, as a sentence.
    pub message: String,
    /// What it is about.
    #[serde(flatten)]
    pub place: Place,
}

/// One thing that is wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the input is refused for it.
    pub severity: Severity,
    /// The rule's stable name, such as `binary.truncated`.
    pub code: &'static str,
    /// What was found, and what was expected. The wording may change between releases.
    pub message: String,
    /// Vulkan's identifier for the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vuid: Option<String>,
    /// Where the fault is.
    #[serde(flatten)]
    pub place: Place,
    /// Related definitions, and hints.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub notes: Vec<Note>,
    /// Where debug info places the instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Box<SourceLine>>,
}

impl Diagnostic {
    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (severity, place) = (Severity::Error, Place::default());
        Self { severity, code, message: message.into(), vuid: None, place, notes: Vec::new(), source: None }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(crate) fn note(mut self, message: impl Into<String>, place: Place) -> Self {
        self.notes.push(Note { message: message.into(), place });
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} [{}]", Prefix(self.place), self.message, self.code)
    }
}

/// A place, as it is written before a message.
struct Prefix(Place);

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Place { line: Some(line), column: Some(column), .. } => write!(f, "line {line}, column {column}: "),
            Place { instruction: Some(index), .. } => write!(f, "instruction {index}: "),
            _ => Ok(()),
        }
    }
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is at fault.
    Input,
    /// The options are.
    Usage,
    /// The module needs something that the interpreter cannot execute.
    CannotExecute,
}

/// A failure, with at least one diagnostic that explains it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// Everything that was found wrong.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn input(diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Input, diagnostics }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Usage, diagnostics: vec![Diagnostic::error("usage", message)] }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::input(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
            diagnostic
                .notes
                .iter()
                .try_for_each(|note| write!(f, "\n  note: {}{}", Prefix(note.place), note.message))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
