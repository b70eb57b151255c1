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
use crate::grammar::{Class, OpTable};
pub use cut::explain_cut;
#[cfg(any(feature = "c", all(test, not(target_arch = "wasm32"))))]
pub use options::DescriptorLayout;
pub use options::{FLAGS, Options};
pub use origin::annotate as note_source_lines;
pub use partial::is_independent;
use prelude::*;

/// What a file of checks needs.
mod prelude {
    pub use super::context::{Applied, Concerns, Contents, Context, EntryPoint, Function, Stages, Type, Use};
    pub use super::message::{related, vuid};
    pub use super::rule::{Check, Rule, Stop, WholeModule};
    pub(crate) use super::rule::{bail, fail, require, rules, verify};
    pub use crate::binary::Instruction;
    pub use crate::grammar::{Capability, Decoration, Op, StorageClass, Version};

    /// Checks one instruction, whose ids are all defined and not faulty.
    pub type Checker = fn(&Context, Instruction) -> Check;
}

/// What is found wrong with the module. `names` gives an id's name, without its `%`; it is called only
/// when there is something to report.
pub fn validate(module: &Module, options: &Options, names: &dyn Fn(u32) -> String) -> Vec<Diagnostic> {
    if let Some(unknown) = module.first_unknown() {
        return vec![unknown.clone()];
    }
    let cx = Context::new(module, options, names);
    structure::check(&cx);
    declarations::types::check_unique(&cx);
    let checkers = CHECKERS.lookup();
    for inst in module.instructions() {
        let [first, second] = *checkers(inst.op());
        if cx.touches_faulty(inst) {
            // What is built on a faulty type is as doubtful; a value computed from a faulty value is not.
            if inst.op().is_type() || cx.is_faulty(inst.type_id()) {
                cx.mark_faulty(inst);
            }
        } else if first.is_some_and(|check| check(&cx, inst).is_err())
            || second.is_some_and(|check| check(&cx, inst).is_err())
        {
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

/// For each opcode, its rules as a part of the module's framework, and then as an operation.
static CHECKERS: OpTable<[Option<Checker>; 2]> = OpTable::new(|op| [framework_checker(op), ops::checker(op)]);

fn framework_checker(op: Op) -> Option<Checker> {
    Some(match (op, op.class()?) {
        (Op::Label | Op::Name, _) => return None,
        (Op::Function, _) => declarations::functions::function,
        (Op::FunctionCall, _) => declarations::functions::call,
        (Op::ExecutionMode | Op::ExecutionModeId, _) => interface::check_mode,
        (_, Class::TypeDeclaration) => declarations::types::check,
        (Op::ConstantFunctionPointerINTEL, _) | (_, Class::ConstantCreation) => declarations::constants::check,
        (_, Class::Debug) => declarations::names::check,
        (_, Class::Annotation) => annotations::check,
        (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR, _) | (_, Class::ControlFlow) => flow::check,
        (_, Class::Memory | Class::Reserved) => memory::checker(op),
        _ => return None,
    })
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
