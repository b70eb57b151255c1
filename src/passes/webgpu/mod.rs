//! Prepares a Vulkan shader for naga, and so for WebGPU. `table.rs` has the order.
//!
//! Wherever the shader may then behave otherwise, or asks more of the program around it, a warning says so.

pub mod bindings;
pub mod constants;
pub mod gaps;
pub mod instructions;
pub mod varyings;

use super::Context;
use super::blame::place_of;
use crate::diagnostic::Diagnostic;
use crate::grammar::{BuiltIn, Decoration};
use crate::ir::{Id, Module};

/// As `remarks.fire`, for a change that the user must know of. The warning has the rule's name for its code.
#[must_use]
fn fire_and_warn(m: &Module, cx: &mut Context, rule: &'static str, about: Id, message: &str) -> bool {
    let fires = cx.remarks.fire(rule, &[about], message);
    cx.warnings.extend(fires.then(|| Diagnostic::warning(rule, message).at(place_of(m, about))));
    fires
}

fn built_in(m: &Module, id: Id) -> Option<BuiltIn> {
    m.decoration_value(id, Decoration::BuiltIn).map(BuiltIn)
}

/// The member of a struct that is this built-in.
fn built_in_member(m: &Module, ty: Id, wanted: BuiltIn) -> Option<u32> {
    let is_it = |&id: &Id| m.lits(id).skip(1).eq([Decoration::BuiltIn.0, wanted.0]);
    m.decorations(ty).find(is_it).map(|decoration| m.annotated_index(decoration))
}
