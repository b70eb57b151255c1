//! Moves descriptors to other bindings and sets.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{descriptors, set_binding, slot};
use crate::analysis::element_type;
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op};
use crate::interface::usage::Usage;
use crate::ir::{Id, Ids, Module, Operand, Section};
use crate::passes::{Argument, Context};

/// A descriptor that the program around the module must bind in a new place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct MovedBinding {
    /// Its variable's name, if that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub name: Option<String>,
    /// What is bound.
    pub kind: BindingKind,
    /// Its descriptor set, which stays.
    pub set: u32,
    /// Its binding before. For a sampler that was split off, that of the combined image sampler.
    pub from: u32,
    /// Its binding now.
    pub to: u32,
}

/// What a descriptor gives access to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform or storage buffer.
    Buffer,
    /// An image of any sort, with a sampler or without.
    Image,
    /// Anything else, such as an acceleration structure.
    Other,
    /// A sampler.
    Sampler,
}

impl BindingKind {
    pub(crate) fn of(m: &Module, variable: Id) -> Self {
        match m.op(element_type(m, variable).0) {
            Op::TypeStruct => Self::Buffer,
            Op::TypeImage | Op::TypeSampledImage => Self::Image,
            Op::TypeSampler => Self::Sampler,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for MovedBinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, kind, set, from, to } = self;
        let kind = ["buffer", "image", "descriptor", "sampler"][*kind as usize];
        let name = name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
        write!(f, "moved the {kind}{name} in set {set} from binding {from} to {to}")
    }
}

pub fn move_binding(m: &mut Module, cx: &mut Context, rule: &'static str, variable: Id, to: u32) {
    let Some((set, from)) = slot(m, variable).filter(|&(_, from)| from != to) else { return };
    let name = m.name(variable).filter(|name| !name.is_empty());
    let moved = MovedBinding { name, kind: BindingKind::of(m, variable), set, from, to };
    cx.remarks.fired(rule, &[variable], &moved);
    cx.moved_bindings.push(moved);
    set_binding(m, variable, to);
}

/// Each descriptor, with the entry points that use it. Two conflict only if one entry point uses both.
pub fn descriptors_with_users(m: &Module) -> Vec<(Id, Ids)> {
    let mut all: Vec<(Id, Ids)> = descriptors(m).map(|variable| (variable, Ids::new())).collect();
    for entry in m.entry_points() {
        let used = Usage::of(m, entry);
        all.iter_mut().filter(|(variable, _)| used.contains(*variable)).for_each(|(_, users)| users.push(entry));
    }
    all
}

/// Of two descriptors with one binding, a sampler or else the later one moves up by one, and pushes those above it on.
pub fn resolve_conflicts(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut all = descriptors_with_users(m);
    all.sort_by_key(|&(id, _)| (slot(m, id), BindingKind::of(m, id) == BindingKind::Sampler));
    let mut first_free: FxHashMap<(Id, u32), u32> = FxHashMap::default();
    for (variable, users) in all {
        let (set, own) = slot(m, variable).unwrap_or_default();
        let binding = users.iter().filter_map(|&entry| first_free.get(&(entry, set))).fold(own, |a, &b| a.max(b));
        first_free.extend(users.iter().map(|&entry| ((entry, set), binding.saturating_add(1))));
        move_binding(m, cx, "descriptors.conflict", variable, binding);
    }
    Ok(())
}

pub fn switch_set(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Argument::Sets { from, to } = *cx.argument else { return Ok(()) };
    let is_moved = |&id: &Id| m.op(id) == Op::Decorate && m.lits(id).eq([Decoration::DescriptorSet.0, from]);
    for decoration in m.section(Section::Decorations).filter(is_moved).collect::<Vec<_>>() {
        cx.remarks.fired("descriptors.set", &[m.annotated(decoration)], format_args!("it is now in set {to}"));
        m.set_operand(decoration, 2, Operand::Lit(to));
    }
    // Variables of the two sets may have come to share a binding.
    crate::passes::normalize::mark_shared_bindings(m);
    Ok(())
}
