//! The rules of each family of operations.

use super::prelude::*;

pub const RULES: &[&[&Rule]] = &[];

/// Checks one instruction, whose ids are all defined and not faulty.
pub fn check(_cx: &Context, _inst: Instruction) -> Check {
    Ok(())
}

/// The rules that span instructions.
pub fn check_module(_cx: &Context) {}
