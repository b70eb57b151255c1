// The names are the specification's, and all of them are generated whether or not the crate refers to them.
#![allow(non_upper_case_globals, dead_code, clippy::upper_case_acronyms)]

#[rustfmt::skip]
pub mod tables;
#[rustfmt::skip]
pub mod vocabulary;
