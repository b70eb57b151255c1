//! Types, constants, functions and names.

pub mod aggregates;
pub mod constants;
pub mod functions;
pub mod names;
pub mod types;

use super::prelude::*;

pub const RULES: &[&[&Rule]] = &[types::RULES, aggregates::RULES, constants::RULES, functions::RULES, names::RULES];
