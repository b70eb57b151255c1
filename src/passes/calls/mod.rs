//! Passes that work across calls.

pub mod inline;
pub mod merge;
pub mod returns;
pub mod signatures;
pub mod wrap_kill;
