//! Pairs what is outside functions, and the functions themselves.

use super::Pairs;
use super::side::{Traits, hash};
use crate::grammar::Op;

/// Whether an instruction is still itself when its operands change. Any other is a value, which is what it is made of.
fn has_identity(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Function | Op::TypeStruct) || op.is_spec_constant()
}

/// Whether nothing but their uses may tell two instructions apart that are made of the same.
fn is_known_by_use(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Function | Op::TypeStruct)
}

impl Pairs<'_> {
    pub(super) fn pair_all(&mut self) {
        let with_result = |side: usize, wanted: bool| -> Vec<usize> {
            let has_result = |index: usize| self.sides[side].module.instruction(index).result_id() != 0;
            self.sides[side].outside.iter().copied().filter(|&index| has_result(index) == wanted).collect()
        };
        let (definitions, statements) =
            ([0, 1].map(|side| with_result(side, true)), [0, 1].map(|side| with_result(side, false)));

        self.pair_by_traits(&definitions, |op, own| {
            (own.name != 0 || own.slot != 0 || !(is_known_by_use(op) || is_derived_type(op))).then_some(own.everything)
        });
        self.pair_by_traits(&definitions, |op, own| (has_identity(op) && own.name != 0).then_some(own.name));
        self.pair_by_traits(&definitions, |op, own| (has_identity(op) && own.slot != 0).then_some(own.slot));
        self.follow_pairs(&definitions);
        self.pair_by_traits(&definitions, |op, own| (op == Op::Function).then_some(own.structure));
        self.follow_pairs(&definitions);
        self.pair_by_traits(&definitions, |op, own| has_identity(op).then_some(own.everything));
        self.follow_pairs(&definitions);
        self.pair_by(&definitions, &|pairs, side, index| pairs.in_common_terms(side, index, usize::MAX));
        self.follow_pairs(&definitions);

        self.pair_by(&statements, &|pairs, side, index| pairs.in_common_terms(side, index, usize::MAX));
        self.pair_by(&statements, &|pairs, side, index| {
            pairs.in_common_terms(side, index, subject_words(pairs.sides[side].op(index))?)
        });
    }

    /// An input and an output may have one name or one location, so the storage class counts too.
    fn pair_by_traits(&mut self, candidates: &[Vec<usize>; 2], key: fn(Op, Traits) -> Option<u64>) {
        self.pair_by(candidates, &|pairs, side, index| {
            let (own, instruction) = (pairs.sides[side].traits[index], pairs.sides[side].module.instruction(index));
            let class = if instruction.op() == Op::Variable { instruction.arg(0) } else { 0 };
            Some(hash(&[instruction.op().0.into(), class.into(), key(instruction.op(), own)?]))
        });
    }

    /// The digest of an instruction as the first module would have it. One that names something new has none.
    pub(super) fn in_common_terms(&self, side: usize, index: usize, words: usize) -> Option<u64> {
        let is_new = std::cell::Cell::new(false);
        let digest = self.sides[side].digest(index, words, &|part| {
            let common = if side == 0 { Some(part as u64) } else { self.common_index(side, part) };
            is_new.set(is_new.get() || common.is_none());
            common.unwrap_or(0)
        });
        (!is_new.get()).then_some(digest)
    }

    /// Pairs what each pair names in the same place, and the bodies of functions, and so on from there.
    fn follow_pairs(&mut self, definitions: &[Vec<usize>; 2]) {
        let mut functions = std::collections::VecDeque::new();
        self.follow_operands(&mut functions);
        self.pair_values(definitions);
        while let Some(pair) = functions.pop_front() {
            self.pair_bodies(pair);
            self.follow_operands(&mut functions);
            self.pair_remaining_locals(pair);
        }
        self.pair_values(definitions);
    }

    fn pair_values(&mut self, definitions: &[Vec<usize>; 2]) {
        self.pair_by(definitions, &|pairs, side, index| {
            pairs.in_common_terms(side, index, usize::MAX).filter(|_| !has_identity(pairs.sides[side].op(index)))
        });
    }

    /// A derived type is only passed through, since it is another type if any part of it is.
    fn follow_operands(&mut self, functions: &mut std::collections::VecDeque<[usize; 2]>) {
        while let Some([a, b]) = self.unfollowed.pop_front() {
            if std::mem::replace(&mut self.is_followed[a], true) {
                continue;
            }
            functions.extend((self.sides[0].op(a) == Op::Function).then_some([a, b]));
            for parts in self.sides[0].parts(a).zip(self.sides[1].parts(b)) {
                let (Some(a), Some(b)) = parts else { continue };
                let op = self.sides[0].op(a);
                if op != self.sides[1].op(b) || self.partners[0][a].or(self.partners[1][b]).is_some() {
                    continue;
                }
                if has_identity(op) && self.are_in_like_places([a, b]) {
                    self.pair([a, b]);
                } else if is_derived_type(op) {
                    self.unfollowed.push_back([a, b]);
                }
            }
        }
    }

    /// A local is no global, and an input no output.
    fn are_in_like_places(&self, [a, b]: [usize; 2]) -> bool {
        let [a, b] = [self.sides[0].module.instruction(a), self.sides[1].module.instruction(b)];
        !matches!(a.op(), Op::Variable | Op::UntypedVariableKHR) || a.arg(0) == b.arg(0)
    }
}

/// A type that may be made of a struct.
fn is_derived_type(op: Op) -> bool {
    matches!(op, Op::TypePointer | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeFunction)
}

/// How many of a statement's first operands say what it is about. The rest may change while it stays the same one.
fn subject_words(op: Op) -> Option<usize> {
    match op {
        Op::MemoryModel | Op::Source => Some(0),
        Op::Name => Some(1),
        Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId | Op::MemberName => Some(2),
        Op::Decorate | Op::DecorateId | Op::DecorateString => Some(2),
        Op::MemberDecorate | Op::MemberDecorateString => Some(3),
        _ => None,
    }
}
