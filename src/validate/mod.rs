//! Decides whether a module is valid, and says why not. `docs/validator.md` describes the layers.

mod context;
mod message;
mod ops;
mod options;
mod rule;

use crate::binary::Module;
use crate::diagnostic::Diagnostic;
pub use options::{FLAGS, Flag, Options};
use prelude::*;

/// What a file of checks needs.
mod prelude {
    pub use super::context::{Applied, Contents, Context, EntryPoint, Function, Stages, Type};
    pub use super::message::{related, vuid};
    pub use super::rule::{Check, Rule, Stop};
    pub(crate) use super::rule::{bail, fail, require, rules, verify};
    pub use crate::binary::Instruction;
    pub use crate::grammar::{Capability, Decoration, Op, StorageClass, Version};
}

/// Everything that is wrong with the module. `names` gives an id's name, without its `%`; it is called only
/// when there is something to report.
pub fn validate(module: &Module, options: &Options, names: &dyn Fn(u32) -> String) -> Vec<Diagnostic> {
    if let Some(unknown) = module.first_unknown() {
        return vec![unknown.clone()];
    }
    let cx = Context::new(module, options, names);
    for inst in module.instructions() {
        if !cx.touches_faulty(inst) && ops::check(&cx, inst).is_err() {
            cx.mark_faulty(inst.result_id());
        }
    }
    ops::check_module(&cx);
    cx.finish()
}

fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [ops::RULES].into_iter().flatten().copied().flatten().copied()
}
