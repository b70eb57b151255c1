//! The first layer: the order of instructions, the ids that they use and the features that they need.
//!
//! After it, an instruction that is not marked faulty is in its section, and every id that it uses is defined
//! where it may be and is of the right sort: a type, a value or neither. A function that is not marked faulty is
//! a sequence of whole blocks.

mod environment;
mod features;
mod ids;
mod layout;

use super::prelude::*;
pub use features::STORAGE_16;

pub const RULES: &[&[&Rule]] = &[environment::RULES, features::RULES, ids::RULES, layout::RULES];

pub fn check(cx: &Context) {
    layout::check(cx);
    ids::check(cx);
    features::check(cx);
    environment::check(cx);
}
