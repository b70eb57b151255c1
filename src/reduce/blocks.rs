//! Puts a function's blocks right after its branches have changed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Block, Function, Line, Listing, Word};
use crate::grammar::Op;

/// In each of these functions, drops the blocks that cannot run, orders the rest, and fits the phis to the edges.
pub fn tidy(listing: Listing, functions: &FxHashSet<u32>) -> Listing {
    if functions.is_empty() {
        return listing;
    }
    let (mut lines, mut copied) = (Vec::with_capacity(listing.lines.len()), 0);
    for function in listing.functions.iter().filter(|function| functions.contains(&function.id)) {
        let Some(entry) = function.blocks.first() else { continue };
        lines.extend_from_slice(&listing.lines[copied..entry.start]);
        lines.extend(tidy_blocks(&listing, function, entry));
        copied = function.lines.end - 1;
    }
    lines.extend_from_slice(&listing.lines[copied..]);
    Listing::new(listing.header, lines)
}

fn tidy_blocks(listing: &Listing, function: &Function, entry: &Block) -> Vec<Line> {
    let targets = |block: &Block| listing.lines[block.exit].targets().rev();
    let named = |block: &Block| block.merge.into_iter().flat_map(|merge| listing.lines[merge].ids());
    let running = reverse_postorder(listing, entry, |block| targets(block).collect());
    let runs: FxHashSet<u32> = running.iter().map(|block| block.label).collect();
    // Merge blocks and continue targets stay while their header does, even if nothing branches to them.
    let kept = reverse_postorder(listing, entry, |block| match runs.contains(&block.label) {
        true => named(block).chain(targets(block)).collect(),
        false => Vec::new(),
    });

    let loop_of: FxHashMap<u32, u32> =
        function.blocks.iter().filter_map(|block| Some((named(block).nth(1)?, block.label))).collect();
    let contents = |block: &Block| {
        if runs.contains(&block.label) {
            return listing.lines[block.lines()].to_vec();
        }
        let exit = loop_of.get(&block.label).map_or(Line::new(Op::Unreachable, []), |&header| Line::branch(header));
        vec![listing.lines[block.start].clone(), exit]
    };
    let mut blocks: Vec<Vec<Line>> = kept.into_iter().map(contents).collect();
    fit_phis(&mut blocks);
    blocks.concat()
}

fn reverse_postorder<'l>(
    listing: &'l Listing,
    entry: &'l Block,
    successors: impl Fn(&Block) -> Vec<u32>,
) -> Vec<&'l Block> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry.label]));
    let mut path = vec![(entry, successors(entry).into_iter())];
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&label| seen.insert(label)) {
            Some(label) => path.extend(listing.block_named(label).map(|next| (next, successors(next).into_iter()))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Gives each phi one pair for each predecessor. A new edge takes over the value of one that is gone, or else brings
/// the undefined id 0, which becomes a constant.
fn fit_phis(blocks: &mut [Vec<Line>]) {
    let mut predecessors: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for block in blocks.iter() {
        for target in block.iter().flat_map(Line::targets).collect::<FxHashSet<_>>() {
            predecessors.entry(target).or_default().push(block[0].id);
        }
    }
    for block in blocks {
        let parents = predecessors.remove(&block[0].id).unwrap_or_default();
        for phi in block.iter_mut().filter(|line| line.op == Op::Phi) {
            let values: FxHashMap<u32, u32> =
                phi.args.chunks_exact(2).map(|pair| (pair[1].value, pair[0].value)).collect();
            let gone = phi.args.chunks_exact(2).find(|pair| !parents.contains(&pair[1].value));
            let spare = gone.map_or(0, |pair| pair[0].value);
            let pairs = parents.iter().flat_map(|parent| [values.get(parent).copied().unwrap_or(spare), *parent]);
            phi.args = pairs.map(Word::id).collect();
        }
    }
}
