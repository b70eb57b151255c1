//! Passes that work across calls.

pub mod inline;
mod returns;
