//! Passes that turn memory into values.

pub mod localize;
pub mod promote;
pub mod split;
mod survey;

pub(super) use survey::Survey;
