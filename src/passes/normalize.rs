//! Brings a module into the form that every other pass assumes: equal types and constants are one instruction,
//! each decoration hangs on its own target, blocks are in order, and line markers live only on instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::diagnostic::Error;
use crate::grammar::{Decoration, ExtSet, Op, StorageClass};
use crate::ir::{Edit, Flags, Id, Ids, Module, Operand, Operands, Section, Snapshot};
use crate::{binary, validate};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.section(Section::Decorations).any(|id| m.op(id) == Op::DecorationGroup) {
        let flattened = flatten_decoration_groups(m);
        drop_misplaced(m, cx, &flattened)?;
        cx.floats = crate::analysis::FloatRules::new(m, cx.options.fp);
    }
    merge_imports(m);
    m.late_globals().filter(|&id| m.is_marker(id)).collect::<Ids>().into_iter().for_each(|marker| m.remove(marker));
    merge_duplicates(m, cx);
    mark_shared_bindings(m);
    cx.each_function(m, |m, _, func| {
        m.order_blocks(func);
        for id in m.instructions_with(func, Op::Undef).collect::<Ids>() {
            // A constant may come to hold it, and cannot name what is in a function.
            if m.is_plain_data(m.ty(id)) && m.allows(id, Edit::Replace) {
                let shared = m.undef(m.ty(id));
                m.replace(id, shared);
            }
        }
        if m.has_debug_notes() {
            let blocks = m.function(func).blocks.iter();
            let markers: Vec<Id> =
                blocks.flat_map(|&block| m.body_with_notes(block)).filter(|&id| m.is_marker(id)).collect();
            markers.into_iter().for_each(|marker| m.remove(marker));
        }
    });
    Ok(())
}

/// Returns the decorations that it made.
fn flatten_decoration_groups(m: &mut Module) -> Vec<Id> {
    let first_new = m.id_limit();
    let all: Vec<Id> = m.section(Section::Decorations).collect();
    for &id in &all {
        let operands: Vec<Operand> = m.operands(id).collect();
        let stride = match m.op(id) {
            Op::GroupDecorate => 1,
            Op::GroupMemberDecorate => 2,
            _ => continue,
        };
        let decorations: Ids = m.decorations(m.arg(id, 0)).collect();
        for (target, &decoration) in
            operands[1..].chunks(stride).flat_map(|target| decorations.iter().rev().map(move |d| (target, d)))
        {
            let op = match (stride, m.op(decoration)) {
                (2, Op::Decorate) => Op::MemberDecorate,
                (2, Op::DecorateString) => Op::MemberDecorateString,
                (2, Op::DecorateId) => Op::MemberDecorateIdEXT,
                (_, op) => op,
            };
            let flat: Operands = target.iter().copied().chain(m.operands(decoration).skip(1)).collect();
            let Operand::Id(target) = target[0] else { continue };
            if !m.decorations(target).any(|existing| m.operands(existing).eq(flat.iter().copied())) {
                m.annotate(op, &flat);
            }
        }
        m.remove(id);
    }
    // A non-semantic instruction may name anything.
    let users =
        m.section(Section::Globals).chain(m.late_globals()).chain(m.functions().flat_map(|func| m.instructions(func)));
    let named: Vec<Id> = users.flat_map(|id| m.args(id)).filter(|&arg| m.op(arg) == Op::DecorationGroup).collect();
    for id in all {
        if m.op(id) == Op::DecorationGroup && !named.contains(&id) {
            m.remove(id);
        }
    }
    m.section(Section::Decorations).filter(|id| id.index() >= first_new).collect()
}

/// A group may have a decoration that is not for each of its targets. It means nothing there, and is invalid once it
/// is stated directly.
fn drop_misplaced(m: &mut Module, cx: &mut Context, flattened: &[Id]) -> Result<(), Error> {
    /// The validator reports only the first of some faults, so it is asked again.
    const MAX_ROUNDS: usize = 16;
    let options = validate::Options { target_env: cx.options.target_env, ..Default::default() };
    for _ in 0..MAX_ROUNDS {
        let Snapshot { words, identities, .. } = m.snapshot()?;
        let errors = validate::validate(&binary::Module::parse(&words)?, &options, &|id| id.to_string());
        let blamed: FxHashSet<usize> =
            errors.iter().filter_map(|error| Some(identities[error.place.instruction? as usize] as usize)).collect();
        let edits = m.edits();
        for &decoration in flattened.iter().filter(|decoration| blamed.contains(&decoration.index())) {
            cx.remarks.fired("normalize.group", &[decoration], "its group applied it to something that it is not for");
            m.remove(decoration);
        }
        if m.edits() == edits {
            break;
        }
    }
    Ok(())
}

fn merge_imports(m: &mut Module) {
    for id in m.section(Section::Imports).collect::<Ids>() {
        let set = m.imported_set(id);
        if matches!(set, ExtSet::Glsl | ExtSet::OpenCl) && !m.has(id, Flags::PINNED) {
            let first = m.import(set);
            m.replace(id, first);
        }
    }
}

pub fn merge_duplicates(m: &mut Module, cx: &mut Context) {
    if !merge_globals(m, cx) {
        return;
    }
    m.resolve_types();
    for func in m.all_functions() {
        m.for_each_instruction(func, |m, id| {
            // OpCopyLogical must change the type.
            if m.op(id) == Op::CopyLogical && m.ty(id) == m.ty(m.source(id)) {
                m.replace(id, m.source(id));
            }
        });
    }
}

/// Returns whether any type was merged.
fn merge_globals(m: &mut Module, cx: &mut Context) -> bool {
    let (mut merged_types, mut kept_nulls) = (false, None);
    m.forget_interned();
    for id in m.section(Section::Globals).to_vec() {
        let (op, ty) = (m.op(id), m.resolve(m.ty(id)));
        m.set_type(id, ty);
        if m.is_marker(id) {
            m.remove(id);
        } else if op == Op::TypeForwardPointer {
            m.mark(m.arg(id, 0), Flags::PINNED);
        } else if op.is_type() {
            inherit_qualifiers(m, id);
        } else if op == Op::ConstantNull
            && let Some(scalar) = m.scalar(ty)
            && !kept_nulls.get_or_insert_with(|| workgroup_initializers(m)).contains(&id)
        {
            let (op, words) = m.scalar_definition(ty, scalar, 0);
            m.rewrite(id, op, &words);
        }
        if !is_mergeable(m, id) {
            continue;
        }
        let first = m.intern_existing(id);
        if first != id && !m.has(id, Flags::PINNED) {
            cx.remarks.fired("normalize.duplicate", &[id, first], "an earlier definition is the same");
            m.replace(id, first);
            merged_types |= op.is_type();
        }
    }
    merged_types
}

/// A type is Volatile or Coherent if anything inside it is.
fn inherit_qualifiers(m: &mut Module, ty: Id) {
    for flag in [Flags::VOLATILE, Flags::COHERENT] {
        if m.memory_qualifiers().contains(flag) && !m.is_pointer_type(ty) && m.args(ty).any(|part| m.has(part, flag)) {
            m.mark(ty, flag);
        }
    }
}

/// Vulkan takes `OpConstantNull` there, and no other spelling of zero.
fn workgroup_initializers(m: &Module) -> FxHashSet<Id> {
    let is_shared = |&id: &Id| {
        matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR) && m.declared_class(id) == StorageClass::Workgroup
    };
    m.section(Section::Globals).filter(is_shared).flat_map(|variable| m.args(variable)).collect()
}

/// Structs and opaque types keep their identity; so does anything that may be continued in the next instruction.
fn is_mergeable(m: &Module, id: Id) -> bool {
    let op = m.op(id);
    let is_plain =
        op == Op::Undef || (op.is_type() && !matches!(op, Op::TypeStruct | Op::TypeOpaque | Op::TypeUntypedPointerKHR));
    (is_plain || m.is_constant(id)) && !m.has(id, Flags::OPAQUE) && !m.has_continued_instructions()
}

pub fn mark_shared_bindings(m: &mut Module) {
    let mut owners: FxHashMap<(Option<u32>, u32), Id> = FxHashMap::default();
    let mut shared = Ids::new();
    for id in m
        .section(Section::Decorations)
        .filter(|&id| m.op(id) == Op::Decorate && m.own_decoration(id) == Decoration::Binding)
    {
        let variable = m.annotated(id);
        if let Some(other) =
            owners.insert((m.decoration_value(variable, Decoration::DescriptorSet), m.decoration_literal(id)), variable)
        {
            shared.extend([variable, other]);
        }
    }
    shared.into_iter().for_each(|variable| m.mark(variable, Flags::SHARES_BINDING));
}
