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
    environment::check_header(cx);
    let mut layout = layout::Layout::default();
    let mut ids = ids::Ids::default();
    for inst in cx.module.instructions() {
        if layout.check(cx, inst).and(ids.check(cx, inst)).is_err() {
            cx.mark_faulty(inst);
        }
        // A value that lacks a capability is still the value that its users expect.
        if features::check(cx, inst).and_then(|()| environment::check(cx, inst)).is_err() && inst.result_id() == 0 {
            cx.mark_faulty(inst);
        }
    }
    layout.finish(cx);
    ids.finish(cx);
}
