//! Results that differ from the Rust library's.

use serde::Serialize;

use crate::interpret::{Comparison, Execution};

/// What an input holds. An `"array"` is a binary written as numbers: a C array or a hex dump.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum InputForm {
    Binary,
    Array,
    Assembly,
    Other,
}

/// What came of a run.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunResult<'a> {
    #[serde(flatten)]
    execution: &'a Execution,
    /// The outputs as the command prints them.
    summary: String,
}

impl<'a> RunResult<'a> {
    pub fn new(execution: &'a Execution) -> Self {
        Self { execution, summary: execution.to_string() }
    }
}

/// What came of running two modules on the same inputs. `"same"` says that no input that was tried showed a
/// difference, which is no proof.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CheckResult<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    /// The result as the command prints it.
    summary: String,
}

impl<'a> CheckResult<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        Self { comparison, summary: comparison.to_string() }
    }
}
