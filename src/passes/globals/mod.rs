//! Passes over what lies outside the functions.

pub mod canonical_ids;
pub mod capabilities;
pub mod entry;
pub mod forward_references;
mod needs;
pub mod specialize;
pub mod strip;
pub mod unnamed;
pub mod unused;
