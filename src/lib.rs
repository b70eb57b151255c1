//! A SPIR-V assembler, validator, optimizer and interpreter that shows its work.

#![allow(dead_code, unused_imports)]

mod diagnostic;

mod grammar;

mod binary;

mod text;

mod eval;

mod validate;

pub use diagnostic::{Diagnostic, Error, ErrorKind, Note, Place, Severity};
pub use grammar::TargetEnv;
