//! Pairs the instructions of two functions.

use std::ops::Range;

use super::Pairs;
use super::sequence::common_subsequence;
use super::side::hash;
use crate::grammar::Op;

/// What must be equal for a pair. Each is tried in the gaps that those before it have left.
#[derive(Clone, Copy)]
enum Likeness {
    /// The instruction, and all that its operands are computed from.
    Computation,
    /// The instruction, with any operands from the function that are not paired yet.
    Instruction,
    Opcode,
    ResultType,
}

/// What is repeated in a whole function may be unique in a gap, so the first is tried again.
const ROUNDS: [Likeness; 6] = {
    use Likeness::*;
    [Computation, Computation, Instruction, Instruction, Opcode, ResultType]
};

impl Pairs<'_> {
    /// Variables are declared in any order, so they go by their names, or else by their uses.
    pub(super) fn pair_bodies(&mut self, functions: [usize; 2]) {
        self.pair_by(&self.body(functions, true), &|pairs, side, index| {
            Some(pairs.sides[side].traits[index].name).filter(|&name| name != 0)
        });
        let code = self.body(functions, false);
        let mut gaps = vec![[0..code[0].len(), 0..code[1].len()]];
        for likeness in ROUNDS {
            if gaps.is_empty() {
                break;
            }
            let keys = [0, 1].map(|side| self.keys(side, functions[side], likeness));
            gaps = gaps.into_iter().flat_map(|gap| self.pair_in_gap(&code, &keys, functions, gap)).collect();
        }
    }

    pub(super) fn pair_remaining_locals(&mut self, functions: [usize; 2]) {
        self.pair_by(&self.body(functions, true), &|pairs, side, index| {
            Some(pairs.sides[side].traits[index].structure)
        });
    }

    /// The variables of both functions, or all else in them.
    fn body(&self, functions: [usize; 2], of_variables: bool) -> [Vec<usize>; 2] {
        [0, 1].map(|side| {
            let (start, side) = (functions[side], &self.sides[side]);
            (start + 1..side.end_of(start)).filter(|&index| (side.op(index) == Op::Variable) == of_variables).collect()
        })
    }

    /// One for each instruction of the function that starts at `start`.
    fn keys(&self, side: usize, start: usize, likeness: Likeness) -> Vec<u64> {
        let (own, mut keys) = (&self.sides[side], Vec::new());
        let body = start..own.end_of(start);
        for index in body.clone() {
            let of_part = |part: usize| match (self.common_index(side, part), likeness) {
                (Some(common), _) => hash(&[common]),
                _ if own.op(part) == Op::Function => 0,
                _ if !body.contains(&part) => own.traits[part].structure,
                (_, Likeness::Computation) => keys.get(part - start).copied().unwrap_or(0),
                _ => 0,
            };
            let key = match (likeness, own.parts(index).next().flatten()) {
                (Likeness::Computation | Likeness::Instruction, _) => own.digest(index, usize::MAX, &of_part),
                (Likeness::ResultType, Some(ty)) => of_part(ty),
                _ => own.op(index).0.into(),
            };
            keys.push(key);
        }
        keys
    }

    /// Returns the gaps that are left in this one.
    fn pair_in_gap(
        &mut self,
        code: &[Vec<usize>; 2],
        keys: &[Vec<u64>; 2],
        functions: [usize; 2],
        gap: [Range<usize>; 2],
    ) -> Vec<[Range<usize>; 2]> {
        let [a, b] = [0, 1].map(|side| -> Vec<u64> {
            code[side][gap[side].clone()].iter().map(|&index| keys[side][index - functions[side]]).collect()
        });
        let (mut left, mut from) = (Vec::new(), [gap[0].start, gap[1].start]);
        for (a, b) in common_subsequence(&a, &b) {
            let (a, b) = (gap[0].start + a, gap[1].start + b);
            self.pair([code[0][a], code[1][b]]);
            left.push([from[0]..a, from[1]..b]);
            from = [a + 1, b + 1];
        }
        left.push([from[0]..gap[0].end, from[1]..gap[1].end]);
        left.retain(|gap| !gap.iter().any(Range::is_empty));
        left
    }
}
