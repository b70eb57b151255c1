//! Instructions that can simply be left out.

use super::{Edit, Line, Listing, Site, lines_where};
use crate::grammar::{Class, ExtSet, Op};

pub fn remove(edit: &mut Edit<'_>, sites: &[Site]) {
    sites.iter().for_each(|site| edit.remove(site.place));
}

pub fn debug_information(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| line.op.class() == Some(Class::Debug) || line.set.is_some_and(ExtSet::is_debug_info))
}

pub fn entry_points(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| line.op == Op::EntryPoint)
}

pub fn functions(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| line.op == Op::Function)
}

pub fn unused(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    lines_where(listing, |_, line| line.id != 0 && !line.is_frame() && !uses.contains_key(&line.id))
}

/// Stores, calls and the like. Removing one sweeps away all that was computed for it.
pub fn effects(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    lines_where(listing, |place, line| is_code(listing, place, line) && !uses.contains_key(&line.id))
}

pub fn code(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |place, line| is_code(listing, place, line))
}

fn is_code(listing: &Listing, place: usize, line: &Line) -> bool {
    place >= listing.code_start() && !line.is_frame() && line.op != Op::Function
}

/// Capabilities, extensions, execution modes and decorations.
pub fn statements(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |place, line| place < listing.code_start() && line.id == 0 && line.op != Op::MemoryModel)
}
