//! What a comparison found, as data and as text.

use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::Halt;
use crate::diagnostic::Diagnostic;
use crate::interpret::run::NamedValue;

/// How many of a counterexample's inputs are listed; its commands have them all.
const LISTED_INPUTS: usize = 16;

/// The outcome of a comparison. Of several, the greatest stands for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// No input that was tried showed a difference. That is no proof.
    Same,
    /// Something could not be executed, which is not agreement.
    CannotExecute,
    /// The results or the interfaces differ.
    Different,
}

/// One of the two modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The first, whose promises the second must keep.
    Before,
    /// The second.
    After,
}

/// What came of running two modules on the same inputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
#[must_use]
pub struct Comparison {
    /// The worst of the entries' verdicts.
    pub verdict: Verdict,
    /// One for each entry point and exported function.
    pub entries: Vec<EntryComparison>,
}

/// The comparison of one entry point or exported function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "EntryResult", optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryComparison {
    /// As `--entry` takes it.
    pub name: String,
    /// The outcome.
    pub verdict: Verdict,
    /// The inputs on which the two agreed.
    pub inputs: u32,
    /// Those of them on which the first module gave some defined output.
    pub with_output: u32,
    /// The inputs for which the first module promises nothing, or on which it did not end.
    pub left_out: u32,
    /// The first module's blocks, in all the functions that the entry may call.
    pub blocks: u32,
    /// Those that the agreeing inputs reached.
    pub blocks_reached: u32,
    /// How many instructions were executed, in both modules.
    pub instructions: u64,
    /// What could not be executed, or how the interfaces differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostic: Option<Diagnostic>,
    /// The module that the diagnostic points into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<Side>,
    /// An input on which the results differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

/// An input on which two modules differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Counterexample {
    /// The inputs that are not zero.
    pub inputs: Vec<NamedValue>,
    /// The first output that differs, unless the second module faults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// That output of the first module.
    #[cfg_attr(test, ts(type = "Value"))]
    pub before: Value,
    /// That output of the second module; null if it is undefined.
    #[cfg_attr(test, ts(type = "Value"))]
    pub after: Value,
    /// What the second module does wrong, and where.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Diagnostic>,
    /// The flags with which `run` repeats it on the first module.
    pub run_before: Vec<String>,
    /// The same for the second module.
    pub run_after: Vec<String>,
}

impl Comparison {
    pub(super) fn new(entries: Vec<EntryComparison>) -> Self {
        Self { verdict: entries.iter().map(|entry| entry.verdict).max().unwrap_or(Verdict::CannotExecute), entries }
    }

    /// The diagnostics that point into one module.
    pub(crate) fn diagnostics_of(&mut self, side: Side) -> Vec<&mut Diagnostic> {
        let mut found = Vec::new();
        for entry in &mut self.entries {
            found.extend(entry.diagnostic.as_mut().filter(|_| entry.module == Some(side)));
            found.extend(
                entry
                    .counterexample
                    .as_mut()
                    .and_then(|example| example.fault.as_mut())
                    .filter(|_| side == Side::After),
            );
        }
        found
    }

    /// The text that `Display` gives, with these paths for the two modules.
    pub(crate) fn text(&self, paths: [&str; 2]) -> String {
        let mut text = String::new();
        for entry in &self.entries {
            // Writing to a string cannot fail.
            _ = entry.write(&mut text, paths);
        }
        text
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(["BEFORE", "AFTER"]))
    }
}

impl EntryComparison {
    pub(super) fn named(name: String) -> Self {
        Self {
            name,
            verdict: Verdict::Same,
            inputs: 0,
            with_output: 0,
            left_out: 0,
            blocks: 0,
            blocks_reached: 0,
            instructions: 0,
            diagnostic: None,
            module: None,
            counterexample: None,
        }
    }

    pub(super) fn count(&mut self, has_output: bool, reached: &[bool]) {
        self.inputs += 1;
        self.with_output += u32::from(has_output);
        self.blocks_reached = reached.iter().filter(|&&reached| reached).count() as u32;
    }

    pub(super) fn halted(self, halt: Halt) -> Self {
        match halt {
            Halt::Interfaces(how) => {
                let diagnostic = Diagnostic::error("check.interface", format!("the interfaces differ: {how}"));
                Self { verdict: Verdict::Different, diagnostic: Some(diagnostic), ..self }
            }
            Halt::Failed(side, mut error) => Self {
                verdict: Verdict::CannotExecute,
                diagnostic: error.diagnostics.pop(),
                module: Some(side),
                ..self
            },
            Halt::Found(example) => Self { verdict: Verdict::Different, counterexample: Some(*example), ..self },
        }
    }

    fn write(&self, out: &mut String, paths: [&str; 2]) -> fmt::Result {
        if !self.name.is_empty() {
            write!(out, "{}: ", self.name)?;
        }
        match (&self.diagnostic, self.module, &self.counterexample) {
            (Some(diagnostic), Some(side), _) => writeln!(out, "not checked: {}: {diagnostic}", paths[side as usize]),
            (Some(diagnostic), None, _) => writeln!(out, "{diagnostic}"),
            (_, _, Some(example)) => example.write(out, paths),
            _ => {
                let Self { inputs, blocks, blocks_reached, left_out, .. } = *self;
                let (share, plural) =
                    (u64::from(blocks_reached) * 100 / u64::from(blocks.max(1)), if inputs == 1 { "" } else { "s" });
                write!(
                    out,
                    "no difference on {inputs} input{plural}, which reached {blocks_reached} of {blocks} blocks ({share}%)"
                )?;
                if left_out > 0 {
                    write!(out, "; {left_out} more left out")?;
                }
                writeln!(out, "{}", if self.with_output == 0 { "; none gave a defined output" } else { "" })
            }
        }
    }
}

impl Counterexample {
    fn write(&self, out: &mut String, paths: [&str; 2]) -> fmt::Result {
        writeln!(out, "the results differ")?;
        if let Some(fault) = &self.fault {
            writeln!(out, "  only in {}: {fault}", paths[1])?;
        }
        if let Some(output) = &self.output {
            let after = if self.after.is_null() { "undefined".into() } else { self.after.to_string() };
            writeln!(out, "  {output} is {} in {} and {after} in {}", self.before, paths[0], paths[1])?;
        }
        writeln!(out, "  with every input zero{}", if self.inputs.is_empty() { "" } else { " but:" })?;
        self.inputs.iter().take(LISTED_INPUTS).try_for_each(|input| writeln!(out, "    {input}"))?;
        if self.inputs.len() > LISTED_INPUTS {
            writeln!(out, "    and {} more", self.inputs.len() - LISTED_INPUTS)?;
        }
        writeln!(out, "  to repeat it:")?;
        for (path, flags) in paths.into_iter().zip([&self.run_before, &self.run_after]) {
            let words: Vec<String> = [path].into_iter().chain(flags.iter().map(String::as_str)).map(quoted).collect();
            writeln!(out, "    spvlab run {}", words.join(" "))?;
        }
        Ok(())
    }
}

/// As one word of a POSIX shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_=.,/:@+".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
