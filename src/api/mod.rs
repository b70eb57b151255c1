//! The public functions, their options, and the flags that every front end spells those options in.

mod assemble;
mod check;
mod check_passes;
mod diff;
mod disassemble;
pub(crate) mod flags;
mod link;
pub(crate) mod named;
mod observers;
mod optimize;
pub(crate) mod pass_flags;
mod pipeline;
mod reduce;
mod reflect;
#[cfg(feature = "rspirv")]
pub(crate) mod rspirv;
mod run;
#[cfg(test)]
mod tests;
mod trace;
mod validate;

pub use assemble::assemble;
pub use check::{CheckOptions, check};
pub use diff::{DiffOptions, ModuleDiff, diff};
pub use disassemble::disassemble;
pub(crate) use disassemble::{COLOR, NO_COLOR, disassemble_bytes};
pub use link::link;
pub use optimize::{Level, OptimizeOptions, Optimized, Size, Stats, optimize};
pub use pipeline::optimize_pipeline;
pub use reduce::reduce;
pub use reflect::reflect;
pub use run::{RunOptions, run};
pub(crate) use trace::Recorder;
#[cfg(feature = "wasm")]
pub(crate) use trace::stage_of;
pub use trace::{Trace, TracedPass, trace};
pub use validate::{ValidateOptions, Validation, validate};

use crate::diagnostic::Diagnostic;
use crate::text::{self, Input};

/// Shows diagnostics about `input` as rustc does, each under its line of assembly or of the disassembly.
/// `path` is what to call the input.
///
/// ```
/// let text = "OpCapability Shadr";
/// let error = spvlab::assemble(text, &Default::default()).unwrap_err();
/// let shown = spvlab::render(text, "a.spvasm", &error.diagnostics);
/// assert!(shown.contains("--> a.spvasm:1:14"));
/// assert!(shown.contains("did you mean `Shader`?"));
/// ```
pub fn render<'a>(input: impl Into<Input<'a>>, path: &str, diagnostics: &[Diagnostic]) -> String {
    text::render(input.into(), path, diagnostics, false)
}
