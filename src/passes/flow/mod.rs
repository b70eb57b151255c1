//! Passes that simplify control flow.

pub mod clean;
pub mod constructs;
mod empty_blocks;
pub mod phis;
pub mod select;
pub mod share;
pub mod sink;
