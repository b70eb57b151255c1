//! Gives the instructions of two unrelated modules identities, so that they can be compared as two stages are.
//!
//! Instructions are paired by hashes, from the most telling to the least. A pair is only a guess at what belongs
//! together: whether the two are the same is then decided by their words, so a poor guess cannot hide a difference.

mod bodies;
mod globals;
mod sequence;
mod side;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::align::{Step, align};
use super::diff::{Diff, Instructions, arrange};
use super::stage::Stage;
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::OperandKind;
use side::Side;
pub use side::Slots;

const BOUND_WORD: usize = 3;

pub struct Paired {
    /// The second module, with the ids of the first, and new ones above those.
    pub renumbered: Vec<u32>,
    pub identities: [Vec<u32>; 2],
    /// Each paired id of the first module, with that of the second.
    pub ids: Vec<(u32, u32)>,
    /// The second module's instructions, with declarations and functions in the order of the first.
    order: Vec<usize>,
}

impl Paired {
    pub fn new(modules: [&Module<'_>; 2], slots: Slots) -> Result<Self, Error> {
        let mut pairs = Pairs {
            sides: modules.map(|module| Side::new(module, slots)),
            partners: modules.map(|module| vec![None; module.len()]),
            unfollowed: VecDeque::new(),
            is_followed: vec![false; modules[0].len()],
        };
        pairs.pair_all();
        let [first, second] = modules;
        let result_ids = |(a, b): (usize, &Option<usize>)| {
            Some((first.instruction(a).result_id(), second.instruction((*b)?).result_id()))
        };
        let mut ids: Vec<(u32, u32)> = pairs.partners[0].iter().enumerate().filter_map(result_ids).collect();
        ids.retain(|&(a, b)| a != 0 && b != 0);
        ids.sort_unstable();
        let identity = |(index, partner): (usize, &Option<usize>)| partner.unwrap_or(first.len() + index) as u32;
        let identities =
            [(0..first.len() as u32).collect(), pairs.partners[1].iter().enumerate().map(identity).collect()];
        Ok(Self { renumbered: renumber(first, second, &ids)?, identities, ids, order: pairs.order() })
    }

    pub fn diff(&self, before: &Stage, after: &Stage, context: Option<usize>) -> Diff {
        let ordered: Vec<u32> = self.order.iter().map(|&index| after.identities[index]).collect();
        let mut steps = align(before.identities, &ordered);
        for step in &mut steps {
            if let Step::Kept(_, new) | Step::Added(new) | Step::MovedFrom(_, new) | Step::MovedTo(_, new) = step {
                *new = self.order[*new];
            }
        }
        arrange(&Instructions(before, after), &steps, context)
    }
}

/// Instructions go by their index, and the first module is side 0.
struct Pairs<'m> {
    sides: [Side<'m>; 2],
    partners: [Vec<Option<usize>>; 2],
    /// Pairs whose operands have not been compared yet.
    unfollowed: VecDeque<[usize; 2]>,
    /// For each instruction of the first module.
    is_followed: Vec<bool>,
}

/// What an instruction of a side is paired by. One that has none is passed over.
type Key<'k, 'm> = dyn Fn(&Pairs<'m>, usize, usize) -> Option<u64> + 'k;

impl<'m> Pairs<'m> {
    fn pair(&mut self, [a, b]: [usize; 2]) {
        (self.partners[0][a], self.partners[1][b]) = (Some(b), Some(a));
        self.unfollowed.push_back([a, b]);
    }

    /// What a paired instruction and its partner both go by: the index in the first module.
    fn common_index(&self, side: usize, index: usize) -> Option<u64> {
        self.partners[side][index].map(|partner| if side == 0 { index } else { partner } as u64)
    }

    /// Pairs the free candidates that have equal keys, in their order. The keys of the second side see the pairs
    /// made so far.
    fn pair_by(&mut self, candidates: &[Vec<usize>; 2], key: &Key<'_, 'm>) {
        let free_key = |pairs: &Self, side: usize, index: usize| match pairs.partners[side][index] {
            None => key(pairs, side, index),
            Some(_) => None,
        };
        let mut waiting: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        for (key, &a) in candidates[0].iter().filter_map(|a| Some((free_key(self, 0, *a)?, a))) {
            waiting.entry(key).or_default().push_back(a);
        }
        for &b in &candidates[1] {
            if let Some(a) = free_key(self, 1, b).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.pair([a, b]);
            }
        }
    }

    /// What is new goes after all that came before it. A function stays in one piece.
    fn order(&self) -> Vec<usize> {
        let (second, mut furthest) = (&self.sides[1], 0);
        let mut ranks = vec![0; second.module.len()];
        for &index in &second.outside {
            let rank = self.partners[1][index].unwrap_or(furthest);
            furthest = furthest.max(rank);
            ranks[index..second.end_of(index)].fill(rank);
        }
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by_key(|&index| ranks[index]);
        order
    }
}

fn renumber(first: &Module<'_>, second: &Module<'_>, ids: &[(u32, u32)]) -> Result<Vec<u32>, Error> {
    let mut renamed: FxHashMap<u32, u32> = ids.iter().map(|&(a, b)| (b, a)).collect();
    let named = first.instructions().flat_map(|found| found.used_ids().chain([found.result_id(), found.type_id()]));
    let mut last = named.fold(first.header.bound.saturating_sub(1), u32::max);
    if last.checked_add(second.words().len() as u32).is_none() {
        return Err(Diagnostic::error(
            "binary.id-bound",
            format!("ids go up to {last}, which leaves none for the other module"),
        )
        .into());
    }
    let mut words = second.words().to_vec();
    for instruction in second.instructions() {
        let end = instruction.word_offset() + instruction.words().len();
        let first_operand = end - instruction.args().len();
        // The parser could not tell which of an unknown instruction's words are ids, so they stay as they are.
        let operands =
            (first_operand..).zip(instruction.arg_kinds()).filter(|(_, kind)| OperandKind::is_id_use(**kind));
        for at in (instruction.word_offset() + 1..first_operand).chain(operands.map(|(at, _)| at)) {
            words[at] = *renamed.entry(words[at]).or_insert_with(|| {
                last += 1;
                last
            });
        }
    }
    words[BOUND_WORD] = last + 1;
    Ok(words)
}
