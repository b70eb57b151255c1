//! Runs a module, and compares two by running both.
//!
//! It works from the binary and not from the optimizer's IR, so that it checks the loader and the writer too.
//! Modules must be valid. `decode` turns an entry point into a compact `program`, and `execute` runs that on the
//! objects of an `interface`, which `generate` and `values` fill. For `check`, the program also has watches, which
//! record events and broken promises, or steps that follow where each value comes from, which guide the inputs.

mod check;
pub mod decode;
#[cfg(feature = "wasm")]
mod draw;
mod events;
mod execute;
mod generate;
pub mod given;
mod interface;
mod memory;
pub mod program;
mod random;
pub mod run;
mod values;

use serde_json::Value;

use crate::diagnostic::{Diagnostic, Error, ErrorKind};
pub use check::{CheckSettings, Comparison, Counterexample, EntryComparison, Side, Verdict, check};
#[cfg(feature = "wasm")]
pub use draw::draw;
#[cfg(feature = "wasm")]
pub use run::entry_names;
pub use run::{Execution, NamedValue, RunSettings, run};
pub use values::{extent, unknown};

/// What `run` and `check` are both told.
#[derive(Clone, Debug)]
pub struct Settings {
    pub entry: Option<String>,
    pub seed: u32,
    /// Specialization constants, by name or by SpecId.
    pub spec: Vec<(String, Value)>,
    pub groups: Option<[u32; 3]>,
    /// A workgroup's size where the module does not fix it; for other stages, the number of invocations.
    pub local_size: Option<[u32; 3]>,
    /// How many elements a generated runtime array has.
    pub length: Option<u32>,
    pub max_steps: u64,
    pub max_bytes: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let (max_steps, max_bytes) = (50_000_000, 256 << 20);
        Self {
            entry: None,
            seed: 0,
            spec: Vec::new(),
            groups: None,
            local_size: None,
            length: None,
            max_steps,
            max_bytes,
        }
    }
}

fn cannot_execute(diagnostic: Diagnostic) -> Error {
    Error { kind: ErrorKind::CannotExecute, diagnostics: vec![diagnostic] }
}

fn out_of_memory() -> Error {
    cannot_execute(Diagnostic::error(
        "run.budget",
        "the run needs more than the memory budget, which --max-memory raises",
    ))
}

fn bad_input(message: String) -> Error {
    Diagnostic::error("run.input", message).into()
}
