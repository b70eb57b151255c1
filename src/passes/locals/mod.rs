//! Passes that turn memory into values.

pub mod copies;
pub mod localize;
mod mirrors;
pub mod promote;
pub mod split;
mod survey;
