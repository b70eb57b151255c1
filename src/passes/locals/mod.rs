//! Passes that turn memory into values.

pub mod copies;
pub mod localize;
pub mod promote;
pub mod split;
mod survey;
