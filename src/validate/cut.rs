//! Tells a binary that was cut between two instructions from one that is merely wrong.

use crate::binary::{Instruction, Module};
use crate::diagnostic::{Diagnostic, Place};
use crate::grammar::{Class, Op};

/// If the invalid module ends too soon, puts that first, in place of the errors about ids that were still to come.
pub fn explain_cut(module: &Module, diagnostics: &mut Vec<Diagnostic>) {
    let Some(sign) = sign_of_cut(module) else { return };
    let bytes = size_of_val(module.words());
    let mut cut =
        Diagnostic::error("binary.truncated", format!("the binary seems cut off: after {bytes} bytes, it {sign}"));
    // An undefined id that had to be defined already is another fault.
    let is_awaited = |found: &mut Diagnostic| {
        let user = found.place.instruction.map(|index| module.instruction(index as usize));
        found.code == "id.undefined" && user.is_some_and(refers_ahead)
    };
    let awaited: Vec<Diagnostic> = diagnostics.extract_if(.., is_awaited).collect();
    match awaited.into_iter().next() {
        Some(first) => cut = cut.note(first.message, Place::default()).at(first.place),
        None => cut.place = module.len().checked_sub(1).map(Place::instruction).unwrap_or_default(),
    }
    diagnostics.insert(0, cut);
}

/// How the module ends, if no whole one ends so.
fn sign_of_cut(module: &Module) -> Option<&'static str> {
    let has = |op| module.instructions().any(|inst| inst.op() == op);
    let is_undefined = |id| module.definition_index(id).is_none();
    let names_missing_function = |inst: Instruction| match inst.op() {
        Op::EntryPoint => is_undefined(inst.entry_function()),
        Op::FunctionCall => is_undefined(inst.called_function()),
        _ => false,
    };
    let is_preamble = |inst: Instruction| matches!(inst.op(), Op::Capability | Op::Extension | Op::ExtInstImport);
    let last_boundary = module.instructions().rfind(|inst| matches!(inst.op(), Op::Function | Op::FunctionEnd));
    let awaits_an_id = |inst: Instruction| refers_ahead(inst) && inst.used_ids().any(is_undefined);
    if last_boundary.is_some_and(|inst| inst.op() == Op::Function) {
        Some("ends inside a function")
    } else if module.instructions().all(is_preamble) {
        Some("ends before its OpMemoryModel")
    } else if module.instructions().next_back().is_some_and(|last| last.op() == Op::MemoryModel) {
        Some("ends at its OpMemoryModel").filter(|_| module.header.bound as usize > module.len() + 1)
    } else if module.instructions().any(names_missing_function) {
        Some("ends without a function that it refers to")
    } else {
        (!has(Op::Function) && module.instructions().any(awaits_an_id))
            .then_some("ends without an id that it refers to")
    }
}

/// Whether the instruction commonly uses ids that are defined after it.
fn refers_ahead(inst: Instruction) -> bool {
    let op = inst.op();
    matches!(op.class(), Some(Class::Debug | Class::Annotation | Class::ModeSetting))
        || op.is_branch()
        || op.is_ext_inst() && inst.ext_set().is_some_and(|set| set.is_debug_info() || set.is_non_semantic())
        || matches!(op, Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::FunctionCall | Op::TypeForwardPointer)
}
