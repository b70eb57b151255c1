//! Passes over loops.

mod body;
mod copies;
pub mod fill;
mod gain;
pub mod hoist;
pub mod idle;
pub mod partial;
mod trips;
pub mod unroll;
pub mod unswitch;
