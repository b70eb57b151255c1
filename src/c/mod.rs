//! The C library: SPIRV-Tools' C interface, under its own names. The header is generated from these files, doc
//! comments included.
//!
//! A pointer that may be null is an `Option`. An enumeration that C hands in is a `MaybeUninit`, since it may hold
//! any number.

// The names are C's, and the rules for pointers stand once, at the top of the header.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::missing_safety_doc)]

mod aliases;
mod boundary;
mod diagnostics;
mod environment;
#[cfg(test)]
mod header;
mod operand_types;
mod optimizer;
mod parser;
mod results;
mod text;
mod validator;
mod validator_options;
