//! Removes what does not change what a module does: debug instructions, non-semantic instructions, gaps in the ids.

use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op};
use crate::ir::{Ext, Id, Module, Section};
use crate::passes::Context;

/// Names, sources, lines and the debug-info sets. A string that other instructions need stays.
pub fn debug(m: &mut Module, _: &mut Context) -> Result<(), Error> {
    let is_text = |m: &Module, id| {
        matches!(
            m.op(id),
            Op::Name | Op::MemberName | Op::ModuleProcessed | Op::Source | Op::SourceContinued | Op::SourceExtension
        )
    };
    remove_all(m, |m, id| is_text(m, id) || m.debug_op(id).is_some());
    m.forget_markers(|_, _| true);
    let mut used = vec![false; m.id_limit()];
    everything(m).into_iter().flat_map(|id| m.args(id)).for_each(|arg| used[arg.index()] = true);
    remove_all(m, |m, id| !used[id.index()] && (m.op(id) == Op::String || m.imported_set(id).is_debug_info()));
    remove_unneeded_extension(m);
    Ok(())
}

/// The non-semantic sets, and the decorations that only serve reflection.
pub fn non_semantic(m: &mut Module, _: &mut Context) -> Result<(), Error> {
    let is_non_semantic = |m: &Module, id| matches!(m.ext(id), Some(Ext::Other(set, _)) if set.is_non_semantic());
    let is_reflection = |m: &Module, id| {
        matches!(m.op(id), Op::DecorateId | Op::DecorateString | Op::MemberDecorateString)
            && matches!(
                m.decoration_kind(id),
                Some(Decoration::CounterBuffer | Decoration::UserSemantic | Decoration::UserTypeGOOGLE)
            )
    };
    m.forget_markers(is_non_semantic);
    remove_all(m, |m, id| is_non_semantic(m, id) || is_reflection(m, id));
    let has_strings =
        m.section(Section::Decorations).any(|id| matches!(m.op(id), Op::DecorateString | Op::MemberDecorateString));
    remove_all(m, |m, id| match m.op(id) {
        Op::ExtInstImport => m.imported_set(id).is_non_semantic(),
        Op::Extension => match m.string(id, 0).as_str() {
            "SPV_GOOGLE_user_type" => true,
            "SPV_GOOGLE_hlsl_functionality1" | "SPV_GOOGLE_decorate_string" => !has_strings,
            _ => false,
        },
        _ => false,
    });
    remove_unneeded_extension(m);
    Ok(())
}

pub fn compact_ids(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    m.compact_ids = true;
    if m.has_opaque() {
        cx.remarks.missed("compact-ids", &[], "an instruction has words that may be ids, so every id keeps its number");
    }
    Ok(())
}

/// Every instruction that may name another, debug information included.
pub fn everything(m: &Module) -> Vec<Id> {
    let sections = [
        Section::Extensions,
        Section::Imports,
        Section::Modes,
        Section::Sources,
        Section::Names,
        Section::Processes,
        Section::Decorations,
        Section::Globals,
    ];
    let bodies = m.functions().flat_map(|func| &m.function(func).blocks).flat_map(|&block| m.body_with_notes(block));
    sections.into_iter().flat_map(|section| m.section(section)).chain(m.late_globals()).chain(bodies).collect()
}

fn remove_all(m: &mut Module, unwanted: impl Fn(&Module, Id) -> bool) {
    for id in everything(m) {
        if unwanted(m, id) {
            m.remove(id);
        }
    }
}

fn remove_unneeded_extension(m: &mut Module) {
    if !m.section(Section::Imports).any(|id| m.imported_set(id).is_non_semantic()) {
        let is_unneeded =
            |name: String| name == "SPV_KHR_non_semantic_info" || name == "SPV_KHR_relaxed_extended_instruction";
        remove_all(m, |m, id| m.op(id) == Op::Extension && is_unneeded(m.string(id, 0)));
    }
}
