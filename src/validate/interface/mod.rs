//! Entry points: their modes, their interfaces and the storage that they reach.

mod entry_points;
mod locations;
mod modes;
mod usage;
mod variables;
mod workgroups;

use rustc_hash::FxHashSet;

use super::prelude::*;
pub use modes::check as check_mode;

pub const RULES: &[&[&Rule]] =
    &[entry_points::RULES, modes::RULES, workgroups::RULES, variables::RULES, locations::RULES, usage::RULES];

pub fn check_module(cx: &Context) {
    entry_points::check_module(cx);
    modes::check_repeats(cx);
    workgroups::check(cx);
    let mut seen = FxHashSet::default();
    let mut locations = locations::Locations::default();
    for entry in cx.entry_points().iter().filter(|entry| !cx.is_faulty_at(entry.inst.index())) {
        let is_new = cx.entry_points().len() == 1 || seen.insert((entry.model, entry.interface));
        if entry_points::check(cx, entry).is_ok() && is_new && variables::check(cx, entry).is_ok() && cx.is_vulkan() {
            locations.check(cx, entry);
        }
    }
    usage::check(cx);
}
