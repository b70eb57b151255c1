//! Decides whether a module is valid, and says why not. `docs/validator.md` describes the layers.

mod annotations;
#[cfg(test)]
mod catalog;
mod context;
mod cut;
mod declarations;
mod flow;
mod interface;
mod memory;
mod message;
mod ops;
mod options;
mod origin;
mod partial;
mod rule;
mod structure;

use crate::binary::Module;
use crate::diagnostic::Diagnostic;
use crate::grammar::Class;
pub use cut::explain_cut;
#[cfg(any(feature = "c", all(test, not(target_arch = "wasm32"))))]
pub use options::DescriptorLayout;
pub use options::{FLAGS, Options};
pub use origin::annotate as note_source_lines;
pub use partial::is_independent;
use prelude::*;

/// What a file of checks needs.
mod prelude {
    pub use super::context::{Applied, Contents, Context, EntryPoint, Function, Stages, Type, Use};
    pub use super::message::{related, vuid};
    pub use super::rule::{Check, Rule, Stop, WholeModule};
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
    structure::check(&cx);
    declarations::types::check_unique(&cx);
    for inst in module.instructions() {
        if cx.touches_faulty(inst) {
            // What is built on a faulty type is as doubtful; a value computed from a faulty value is not.
            if inst.op().is_type() || cx.is_faulty(inst.type_id()) {
                cx.mark_faulty(inst);
            }
        } else if check_instruction(&cx, inst).is_err() {
            cx.mark_faulty(inst);
        }
    }
    declarations::aggregates::check_nested_blocks(&cx);
    flow::check_module(&cx);
    annotations::check_module(&cx);
    interface::check_module(&cx);
    memory::check_module(&cx);
    ops::check_module(&cx);
    cx.finish()
}

#[inline]
fn check_instruction(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        // These are most of any module, and no operation's rules concern them.
        Op::Label | Op::Name => Ok(()),
        Op::Load | Op::Store | Op::AccessChain | Op::Variable => memory::check(cx, inst),
        _ => check_framework(cx, inst).and_then(|()| ops::check(cx, inst)),
    }
}

/// The rules of the instructions that are not operations.
#[inline]
fn check_framework(cx: &Context, inst: Instruction) -> Check {
    match (inst.op(), inst.op().class()) {
        (Op::Function, _) => declarations::functions::function(cx, inst),
        (Op::FunctionCall, _) => declarations::functions::call(cx, inst),
        (Op::ExecutionMode | Op::ExecutionModeId, _) => interface::check_mode(cx, inst),
        (_, Some(Class::TypeDeclaration)) => declarations::types::check(cx, inst),
        (Op::ConstantFunctionPointerINTEL, _) | (_, Some(Class::ConstantCreation)) => {
            declarations::constants::check(cx, inst)
        }
        (_, Some(Class::Debug)) => declarations::names::check(cx, inst),
        (_, Some(Class::Annotation)) => annotations::check(cx, inst),
        (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR, _) | (_, Some(Class::ControlFlow)) => flow::check(cx, inst),
        (_, Some(Class::Memory | Class::Reserved)) => memory::check(cx, inst),
        _ => Ok(()),
    }
}

fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [
        structure::RULES,
        declarations::RULES,
        annotations::RULES,
        memory::RULES,
        flow::RULES,
        interface::RULES,
        ops::RULES,
    ]
    .into_iter()
    .flatten()
    .copied()
    .flatten()
    .copied()
}
