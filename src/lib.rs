//! A SPIR-V assembler, validator, optimizer and interpreter that shows its work.

// A build with neither front end leaves a few of their helpers unused; every other build still finds dead code.
#![cfg_attr(not(any(feature = "cli", feature = "wasm")), allow(dead_code, unused_imports))]

mod diagnostic;

mod grammar;

mod binary;

mod text;

mod ir;

mod analysis;

mod eval;

mod interface;

mod rules;

mod passes;

mod validate;

mod reduce;

mod interpret;

mod prove;

mod code;

mod trace;

mod api;

#[cfg(any(feature = "cli", feature = "wasm"))]
mod cli;

#[cfg(any(feature = "c", all(test, not(target_arch = "wasm32"))))]
mod c;

#[cfg(any(test, feature = "wasm"))]
mod js;

#[cfg(feature = "wasm")]
mod wasm;

#[cfg(feature = "rspirv")]
pub use api::rspirv::{from_rspirv, to_rspirv};
pub use api::{CheckOptions, RunOptions, check, run};
pub use api::{DiffOptions, ModuleDiff, diff, link, optimize_pipeline, reflect};
pub use api::{Level, OptimizeOptions, Optimized, Size, Stats, optimize};
pub use api::{Trace, TracedPass, trace};
pub use api::{ValidateOptions, Validation, assemble, disassemble, reduce, render, validate};
#[cfg(feature = "cli")]
pub use cli::command;
pub use diagnostic::{Diagnostic, Error, ErrorKind, Note, Place, Severity, SourceLine};
pub use grammar::TargetEnv;
pub use interface::link::{LinkOptions, Linked};
pub use interface::reflect::{DataType, Descriptor, DescriptorKind, EntryPoint, Extent, Reflection};
pub use interface::reflect::{SpecConstant, StructLayout, Variable};
pub use interpret::{Comparison, Counterexample, EntryComparison, Execution, NamedValue, Side, Verdict};
pub use ir::{FpMode, Remark};
pub use passes::{BindingKind, MovedBinding};
pub use text::{AssembleOptions, DisassembleOptions, Input};
pub use trace::{Block, Edge, EdgeKind, FunctionGraph};
pub use trace::{Counts, Diff, DiffRow, HistoryEvent, HistoryKind, Line, Successor};

/// The Rust examples of the manual are tests too.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/rust.md")]
    mod rust {}
    #[doc = include_str!("../README.md")]
    mod readme {}
}
