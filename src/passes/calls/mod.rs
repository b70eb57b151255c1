//! Passes that work across calls.

pub mod inline;
pub mod merge;
mod returns;
pub mod signatures;
