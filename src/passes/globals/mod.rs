//! Passes over what lies outside the functions.

pub mod capabilities;
pub mod entry;
pub mod specialize;
pub mod strip;
pub mod unnamed;
pub mod unused;
