//! Orders and nests a function's blocks as its structured control flow does. The module may be invalid.

use std::ops::Range;

use crate::binary::Module;
use crate::grammar::Op;

pub struct Block {
    /// From the label up to the next label or the function's end.
    pub instructions: Range<usize>,
    /// In steps of two spaces.
    pub depth: usize,
}

/// The blocks from the label at `first` to the end of its function: in structured order if `reorder`, with the
/// unreachable ones last.
pub fn arrange(module: &Module<'_>, first: usize, reorder: bool) -> Vec<Block> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for index in (first..module.len()).take_while(|&index| module.instruction(index).op() != Op::FunctionEnd) {
        match spans.last_mut() {
            Some(span) if module.instruction(index).op() != Op::Label => span.end = index + 1,
            _ => spans.push(index..index + 1),
        }
    }
    let block_of = |label| {
        let index = module.definition_index(label)?;
        spans.binary_search_by_key(&index, |span| span.start).ok()
    };

    let (mut depths, mut seen) = (vec![None; spans.len()], vec![false; spans.len()]);
    let (mut stack, mut post_order) = (vec![(0, false)], Vec::new());
    depths[0] = Some(0);
    while let Some((block, is_finished)) = stack.pop() {
        if is_finished {
            post_order.push(block);
        } else if !std::mem::replace(&mut seen[block], true) {
            stack.push((block, true));
            let (depth, successors) = (depths[block].unwrap_or(0), successors(module, spans[block].clone()));
            let successors = successors.iter().filter_map(|&(label, deeper)| Some((block_of(label)?, deeper)));
            for (successor, deeper) in successors.clone() {
                depths[successor].get_or_insert(depth + deeper);
            }
            stack.extend(successors.rev().map(|(successor, _)| (successor, false)));
        }
    }

    let order: Vec<usize> = if reorder {
        post_order.into_iter().rev().chain((0..spans.len()).filter(|&block| !seen[block])).collect()
    } else {
        (0..spans.len()).collect()
    };
    order.into_iter().map(|at| Block { instructions: spans[at].clone(), depth: depths[at].unwrap_or(0) }).collect()
}

/// The labels that a block names, the one to print last first, each with how much deeper it lies.
fn successors(module: &Module<'_>, block: Range<usize>) -> Vec<(u32, usize)> {
    let mut backwards = block.rev().map(|index| module.instruction(index));
    let Some(branch) = backwards.next() else { return Vec::new() };
    let mut labels = match backwards.next() {
        Some(merge) if merge.op() == Op::LoopMerge => vec![(merge.arg(0), 0), (merge.arg(1), 1)],
        Some(merge) if merge.op() == Op::SelectionMerge => vec![(merge.arg(0), 0)],
        _ => Vec::new(),
    };
    let is_header = !labels.is_empty();
    match branch.op() {
        Op::Branch => labels.push((branch.arg(0), if is_header { 2 } else { 0 })),
        Op::BranchConditional => labels.extend([(branch.arg(2), 2), (branch.arg(1), 2)]),
        Op::Switch => {
            let first = labels.len();
            labels.extend(branch.used_ids().skip(1).map(|target| (target, 2)));
            labels[first..].reverse();
        }
        _ => {}
    }
    labels
}
