//! Less control flow.

use rustc_hash::FxHashMap;

use super::{Edit, Line, Listing, Site, lines_where, sites};
use crate::grammar::Op;
use crate::reduce::listing::Word;

/// Each header's branch, with its merge block as the way to go.
pub fn constructs(listing: &Listing) -> Vec<Site> {
    let headers = listing.blocks().filter_map(|block| Some((block.exit, &listing.lines[block.merge?])));
    headers.map(|(place, merge)| Site { place, part: merge.arg(0) }).collect()
}

/// Each branch that has a choice, with its target number `N` as the way to go.
pub fn branches<const N: usize>(listing: &Listing) -> Vec<Site> {
    sites(listing, |_, line| line.targets().nth(N).filter(|_| line.op != Op::Branch))
}

pub fn take_branch(edit: &mut Edit<'_>, sites: &[Site]) {
    for &Site { place, part: target } in sites {
        *edit.at(place) = vec![Line::branch(target)];
        edit.reroute(place);
        if let Some(merge) = edit.base.block_at(place).and_then(|block| block.merge) {
            let line = &edit.base.lines[merge];
            // A loop is still one if the branch goes into it.
            if line.op == Op::SelectionMerge || line.arg(0) == target {
                edit.remove(merge);
            }
        }
    }
}

pub fn loops(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| line.op == Op::LoopMerge)
}

/// Makes a loop's body straight code: its conditional breaks are never taken, and its back edge leaves.
pub fn run_once(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, .. } in sites {
        let (Some(function), Some(header)) = (base.function_at(place), base.block_at(place)) else { continue };
        let merge_block = base.lines[place].arg(0);
        edit.remove(place);
        edit.reroute(place);
        for block in function.blocks.iter().filter(|block| block.start >= header.start) {
            let exit = &base.lines[block.exit];
            let goes_to = |label| exit.targets().any(|target| target == label);
            let is_selection = block.merge.is_some_and(|merge| merge != place);
            if goes_to(header.label) {
                *edit.at(block.exit) = vec![Line::branch(merge_block)];
            } else if let Some(onward) = exit.targets().find(|&target| target != merge_block)
                && goes_to(merge_block)
                && !is_selection
            {
                *edit.at(block.exit) = vec![Line::branch(onward)];
            }
        }
    }
}

/// As [`run_once`], but what follows the loop sees each of the header's phis as it would be after one trip.
pub fn run_once_and_carry(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, .. } in sites {
        let (Some(function), Some(header)) = (base.function_at(place), base.block_at(place)) else { continue };
        let Some(after) = base.block_named(base.lines[place].arg(0)) else { continue };
        let is_back_edge = |pair: &&[Word]| base.place_of(pair[1].value) >= Some(header.start);
        let phis = base.lines[header.lines()].iter().filter(|line| line.op == Op::Phi);
        let carried: FxHashMap<u32, u32> =
            phis.filter_map(|phi| Some((phi.id, phi.args.chunks_exact(2).find(is_back_edge)?[0].value))).collect();
        for user in after.start..function.lines.end {
            if base.lines[user].ids().any(|id| carried.contains_key(&id)) {
                edit.change(user, |line| {
                    for word in line.args.iter_mut().filter(|word| word.is_id()) {
                        word.value = carried.get(&word.value).copied().unwrap_or(word.value);
                    }
                });
            }
        }
    }
    run_once(edit, sites);
}

/// Makes a loop whose header has a condition into a selection on it.
pub fn select_once(edit: &mut Edit<'_>, sites: &[Site]) {
    run_once(edit, sites);
    let base = edit.base;
    for &Site { place, .. } in sites {
        let Some(header) = base.block_at(place) else { continue };
        let merge_block = Word::id(base.lines[place].arg(0));
        *edit.at(place) = vec![Line::new(Op::SelectionMerge, [merge_block, Word::literal(0)])];
        *edit.at(header.exit) = vec![base.lines[header.exit].clone()];
    }
}

/// Each case of a switch, by the operand that is its label.
pub fn cases(listing: &Listing) -> Vec<Site> {
    let switches = listing.lines.iter().enumerate().filter(|(_, line)| line.op == Op::Switch);
    let cases = switches.flat_map(|(place, line)| {
        let labels = (0..).zip(&line.args).skip(2).filter(|(_, word)| word.is_id());
        labels.map(move |(part, _)| Site { place, part })
    });
    cases.collect()
}

pub fn remove_case(edit: &mut Edit<'_>, sites: &[Site]) {
    for site in sites {
        edit.reroute(site.place);
        edit.change(site.place, |switch| {
            let label = site.part as usize;
            let previous_label = switch.args[..label].iter().rposition(|word| word.is_id()).unwrap_or(0);
            switch.args.drain(previous_label + 1..=label);
        });
    }
}

/// The plain branches of functions that return nothing.
pub fn plain_branches(listing: &Listing) -> Vec<Site> {
    let returns_nothing =
        |start: usize| listing.definition(listing.lines[start].type_id).is_some_and(|it| it.op == Op::TypeVoid);
    let functions = listing.functions.iter().filter(|function| returns_nothing(function.lines.start));
    let blocks = functions.flat_map(|function| &function.blocks);
    let plain = blocks.filter(|block| block.merge.is_none() && listing.lines[block.exit].op == Op::Branch);
    plain.map(|block| Site { place: block.exit, part: 0 }).collect()
}

pub fn return_early(edit: &mut Edit<'_>, sites: &[Site]) {
    for site in sites {
        *edit.at(site.place) = vec![Line::new(Op::Return, [])];
        edit.reroute(site.place);
    }
}

/// The functions that have more than one block.
pub fn functions(listing: &Listing) -> Vec<Site> {
    let branching = listing.functions.iter().filter(|function| function.blocks.len() > 1);
    branching.map(|function| Site { place: function.lines.start, part: 0 }).collect()
}

pub fn remove_unreachable_blocks(edit: &mut Edit<'_>, sites: &[Site]) {
    sites.iter().for_each(|site| edit.reroute(site.place));
}

/// The plain branches that are the only way to their target, unless that is a merge block.
pub fn lone_edges(listing: &Listing) -> Vec<Site> {
    let mut mentions: FxHashMap<u32, usize> = FxHashMap::default();
    for block in listing.blocks() {
        let merge_block = block.merge.map(|merge| listing.lines[merge].arg(0));
        listing.lines[block.exit].targets().chain(merge_block).for_each(|id| *mentions.entry(id).or_default() += 1);
    }
    lines_where(listing, |_, line| line.op == Op::Branch && mentions.get(&line.arg(0)) == Some(&1))
}

/// Puts each branch's target in the place of the branch.
pub fn join(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, .. } in sites {
        let (Some(first), Some(second)) = (base.block_at(place), base.block_named(base.lines[place].arg(0))) else {
            continue;
        };
        edit.replace(second.start, first.label);
        for phi in second.lines().filter(|&place| base.lines[place].op == Op::Phi) {
            edit.replace(phi, base.lines[phi].arg(0));
        }
        let mut moved = edit.take(second.lines());
        if let Some(merge) = first.merge {
            let before_exit = moved.len().saturating_sub(1);
            moved.splice(before_exit..before_exit, edit.take(merge..merge + 1));
        }
        *edit.at(place) = moved;
    }
}
