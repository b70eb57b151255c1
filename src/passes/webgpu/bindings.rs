//! Gives each descriptor a binding of its own, and a kind of access that WGSL has.
//!
//! The stages of a pipeline are prepared apart and must agree. So a descriptor moves only if it shares its binding, and
//! then by a fixed distance.

use rustc_hash::FxHashSet;

use crate::analysis::element_type;
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op};
use crate::ir::{Id, Ids, Module};
use crate::passes::resources::bindings::{descriptors_with_users, move_binding};
use crate::passes::resources::slot;
use crate::passes::{BindingKind, Context};

const RULE: &str = "webgpu.binding";
const SAMPLER_DISTANCE: u32 = 256;
const OTHER_DISTANCE: u32 = 512;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut all = descriptors_with_users(m);
    all.sort_by_key(|&(variable, _)| (slot(m, variable), BindingKind::of(m, variable)));
    all.iter().for_each(|&(variable, _)| allow_reading(m, cx, variable));
    let mut in_module: FxHashSet<_> = all.iter().filter_map(|&(variable, _)| slot(m, variable)).collect();
    let mut in_entry = FxHashSet::default();
    for (variable, users) in all {
        let (set, binding) = slot(m, variable).unwrap_or_default();
        if users.iter().all(|&entry| !in_entry.contains(&(entry, set, binding))) {
            in_entry.extend(users.iter().map(|&entry| (entry, set, binding)));
            continue;
        }
        let is_sampler = BindingKind::of(m, variable) == BindingKind::Sampler;
        let mut free = binding.wrapping_add(if is_sampler { SAMPLER_DISTANCE } else { OTHER_DISTANCE });
        while !in_module.insert((set, free)) {
            free = free.wrapping_add(1);
        }
        if cx.remarks.may_fire(RULE) {
            move_binding(m, cx, RULE, variable, free);
        }
    }
    Ok(())
}

/// WGSL has no buffer that can only be written.
fn allow_reading(m: &mut Module, cx: &mut Context, variable: Id) {
    let contents = element_type(m, variable).0;
    let promises = m.decorations(variable).chain(m.decorations(contents));
    let promises: Ids = promises.filter(|&id| m.decoration_kind(id) == Some(Decoration::NonReadable)).collect();
    if m.op(contents) == Op::TypeStruct
        && !promises.is_empty()
        && cx.remarks.fire("webgpu.readable", &[variable], "it is no longer NonReadable")
    {
        promises.into_iter().for_each(|promise| m.remove(promise));
    }
}
