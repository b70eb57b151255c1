//! Passes over loops.

mod body;
pub mod hoist;
pub mod idle;
mod trips;
pub mod unroll;
