//! Gives each entry point what is its own: its static resources, and its interface.

use rustc_hash::FxHashMap;

use crate::analysis::CallGraph;
use crate::analysis::resources::{holds_only_resources, holds_resource};
use crate::diagnostic::Error;
use crate::grammar::{Op, StorageClass};
use crate::interface::usage::Usage;
use crate::ir::{Func, Id, IdMap, Module, Section};
use crate::passes::Context;

/// A Private variable that holds a resource becomes a local of each entry point that uses it, once no other
/// function does.
pub fn localize_resources(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let is_static_resource = |&id: &Id| {
        m.op(id) == Op::Variable
            && m.storage_class(id) == Some(StorageClass::Private)
            && holds_resource(m, m.pointee(id))
    };
    let mut statics: Vec<Id> = m.section(Section::Globals).filter(is_static_resource).collect();
    if statics.is_empty() {
        return Ok(());
    }
    let graph = CallGraph::new(m);
    let runs_once = |func: Func| {
        graph.call_sites(func).is_empty() && m.linkage(m.function(func).def).is_none() && !m.function(func).has_opaque
    };
    let mut is_free = IdMap::default();
    statics.iter().for_each(|&variable| _ = is_free.insert(variable, true));
    for func in m.functions().filter(|&func| !runs_once(func)) {
        m.instructions(func).flat_map(|id| m.args(id)).for_each(|arg| _ = is_free.insert(arg, false));
    }
    let mut locals = FxHashMap::default();
    m.for_each_editable_instruction(|m, id| {
        for index in 0..m.operand_count(id) {
            let (variable, func) = (m.arg(id, index), m.function_of(id));
            if is_free.get(variable) == Some(true) {
                let local = *locals.entry((func, variable)).or_insert_with(|| local_copy(m, func, variable));
                m.set_operand(id, index, local);
            }
        }
    });
    statics.retain(|&variable| is_free.get(variable) == Some(true));
    for variable in statics {
        cx.remarks.fired("hlsl.static", &[variable], "each entry point that uses it now has a local");
        m.remove(variable);
    }
    m.retain_interfaces(|m, _, listed| !m.is_dead(listed));
    Ok(())
}

fn local_copy(m: &mut Module, func: Func, variable: Id) -> Id {
    let local = m.add_variable(func, m.pointee(variable));
    let has_value = |&value: &Id| m.op(value) != Op::ConstantNull || !holds_only_resources(m, m.ty(value));
    if let Some(initializer) = m.initializer(variable).some().filter(has_value) {
        m.push_operands(local, &[initializer.into()]);
    }
    m.copy_name(variable, local, "");
    local
}

/// DXC lists every variable for every entry point, though one may have only one payload, say. Each keeps those that
/// it uses, and the inputs and outputs that no other does.
pub fn separate_interfaces(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.entry_points().nth(1).is_none() || cx.options.preserve_interface {
        return Ok(());
    }
    let used: FxHashMap<Id, Usage> = m.entry_points().map(|entry| (entry, Usage::of(m, entry))).collect();
    let is_own = |m: &Module, entry: Id, variable: Id| {
        let is_varying = matches!(m.storage_class(variable), Some(StorageClass::Input | StorageClass::Output));
        used[&entry].contains(variable) || (is_varying && !used.values().any(|other| other.contains(variable)))
    };
    for entry in m.entry_points().filter(|&entry| !m.args(entry).skip(1).all(|listed| is_own(m, entry, listed))) {
        cx.remarks.fired("hlsl.interface", &[entry], "it listed variables that it does not use");
    }
    m.retain_interfaces(is_own);
    Ok(())
}
