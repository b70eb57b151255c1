//! Finds the instruction that defines a number, even when the grammar does not know its opcode.

use rustc_hash::FxHashMap;

use super::id_at;
use crate::binary::{self, Instruction};
use crate::ir::Id;

pub struct Definitions<'a> {
    input: &'a binary::Module<'a>,
    /// The results of the instructions whose opcodes are unknown.
    guessed: FxHashMap<u32, Id>,
}

/// The numbers of an instruction's result type and result, or zeros.
pub struct Signature {
    pub ty: u32,
    pub result: u32,
    /// How many of the words that the parser took for operands these are.
    pub guessed_words: usize,
}

impl<'a> Definitions<'a> {
    pub fn new(input: &'a binary::Module<'a>) -> Self {
        let mut definitions = Self { input, guessed: FxHashMap::default() };
        if input.first_unknown().is_some() {
            let unknown = input.instructions().filter(|instruction| instruction.op().spec().is_none());
            unknown.for_each(|instruction| definitions.guess_result(instruction));
        }
        definitions
    }

    /// The result would be the first word, or the second after a type. It is one if nothing else defines it.
    fn guess_result(&mut self, instruction: Instruction<'_>) {
        let may_be_type = |id: Id| {
            let op = self.input.instruction(id.index() - 1).op();
            op.is_type() || op.spec().is_none()
        };
        let has_type = self.get(instruction.arg(0)).is_some_and(may_be_type);
        let result = instruction.arg(usize::from(has_type));
        if (1..self.input.header.bound).contains(&result) && self.get(result).is_none() {
            self.guessed.insert(result, id_at(instruction.index()));
        }
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Option<Id> {
        self.input.definition_index(number).map(id_at).or_else(|| self.get_guessed(number))
    }

    #[cold]
    fn get_guessed(&self, number: u32) -> Option<Id> {
        self.guessed.get(&number).copied()
    }

    #[inline]
    pub fn signature(&self, instruction: Instruction<'_>) -> Signature {
        let is_result = |index| self.get_guessed(instruction.arg(index)) == Some(id_at(instruction.index()));
        match if self.guessed.is_empty() { None } else { (0..2).find(|&index| is_result(index)) } {
            None => Signature { ty: instruction.type_id(), result: instruction.result_id(), guessed_words: 0 },
            Some(0) => Signature { ty: 0, result: instruction.arg(0), guessed_words: 1 },
            Some(_) => Signature { ty: instruction.arg(0), result: instruction.arg(1), guessed_words: 2 },
        }
    }
}
