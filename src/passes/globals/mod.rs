//! Passes over what lies outside the functions.

pub mod strip;
pub mod unused;
