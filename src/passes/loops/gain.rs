//! What unrolling a loop would buy that a driver, which honours the hint itself, is not sure to get.

use std::fmt;

use super::body::{Body, Nest};
use super::trips::{Test, fold_trip};
use crate::analysis::{FloatRules, cost, descriptor_depth, pointers};
use crate::grammar::{Op, StorageClass};
use crate::ir::{Id, Ids, Module};

/// At least one part in this many of a trip's cost must fold.
const FOLDING_PART: u64 = 4;

pub enum Gain {
    FreesArray,
    ChoosesDescriptor,
    /// The other work of the loop must not decide how the position is rounded.
    SettlesPosition,
    /// A share of the work, in percent.
    Folds(u64),
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FreesArray => write!(f, "the indices into a local array become constants"),
            Self::ChoosesDescriptor => write!(f, "the index of a descriptor becomes a constant"),
            Self::SettlesPosition => write!(f, "the position is then rounded alike whatever else the loop does"),
            Self::Folds(share) => write!(f, "an estimated {share}% of its work folds"),
        }
    }
}

pub fn of_unrolling(m: &Module, floats: &mut FloatRules, nest: &Nest, body: &Body, test: &Test) -> Option<Gain> {
    floats.find_position(m);
    if floats.position().contains(m.merge_instruction(body.header)) {
        return Some(Gain::SettlesPosition);
    }
    // An inner loop may be unrolled in turn, so its counters count as known.
    let headers = body.blocks.clone().filter(|&at| nest.loops.is_header(at)).map(|at| nest.flow.blocks[at]);
    let starts_known = |&phi: &Id| m.incoming(phi).any(|(value, _)| m.is_constant(value));
    let counters: Ids = headers.flat_map(|header| m.phis(header)).filter(starts_known).collect();
    let (_, guessed) = fold_trip(m, nest, body, &counters);
    let stays_known = |&phi: &Id| m.incoming(phi).all(|(value, _)| m.is_constant(value) || guessed.contains(&value));
    let counters: Ids = counters.into_iter().filter(stays_known).collect();
    let (_, folded) = fold_trip(m, nest, body, &counters);
    let (mut saved, mut total) = (0, 0);
    for id in nest.instructions(m, body).filter(|&id| !test.is_made_of(m, id)) {
        if matches!(m.op(id), Op::AccessChain | Op::InBoundsAccessChain) {
            let (variable, path) = pointers::path(m, id);
            let is_settled = |path: &[Id]| {
                path.iter().any(|index| folded.contains(index))
                    && path.iter().all(|&index| m.is_constant(index) || folded.contains(&index))
            };
            let is_own = matches!(m.storage_class(variable), Some(StorageClass::Function | StorageClass::Private));
            if is_own && is_settled(&path) {
                return Some(Gain::FreesArray);
            } else if is_settled(&path[..descriptor_depth(m, variable).min(path.len())]) {
                return Some(Gain::ChoosesDescriptor);
            }
        }
        let own = u64::from(cost::of(m, id));
        (saved, total) = (saved + if folded.contains(&id) { own } else { 0 }, total + own);
    }
    (saved > 0 && saved * FOLDING_PART >= total).then(|| Gain::Folds(saved * 100 / total))
}
