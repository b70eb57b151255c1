//! Runs a [`Program`](super::program::Program).

mod collective;
mod image;
mod invocation;
mod latitude;
mod machine;
mod world;

pub use image::Role;
pub use latitude::Latitude;
pub use machine::{Dispatch, Machine, Outcome, is_computed};
pub use world::{Fault, FaultKind};
