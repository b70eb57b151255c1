//! A module as a borrowed, indexed view of its words.
//!
//! One parse finds each instruction, the kind of each word and the definition of each id. After it, every
//! instruction that the grammar knows has the operands that the grammar requires, and no id is zero or
//! defined twice. Nothing else is promised: an id may be undefined, or of the wrong sort.

mod accessors;
mod instruction;
mod origins;
mod parse;
mod strings;
mod writer;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{ExtSet, Op, OperandKind, Version};
pub use instruction::{Instruction, Operand};
pub use origins::Origins;
pub use strings::{decode_string, encode_string, string_bytes};
pub use writer::Writer;

pub const MAGIC: u32 = 0x0723_0203;
pub const HEADER_WORDS: usize = 5;
/// The specification's universal limit on the header's id bound.
pub const MAX_ID_BOUND: u32 = 0x3F_FFFF;
pub const MAX_BINARY_BYTES: usize = 64 << 20;
pub const MAX_INSTRUCTION_WORDS: usize = 0xFFFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub generator: u32,
    pub bound: u32,
    pub schema: u32,
}

#[derive(Clone, Copy)]
struct Record<'w> {
    /// The words after the result type and the result.
    args: &'w [u32],
    index: u32,
    type_id: u32,
    result_id: u32,
    op: Op,
    /// Where the operands start, past the opcode, the result type and the result.
    first_operand: u8,
    set: Option<ExtSet>,
}

pub struct Module<'w> {
    pub header: Header,
    words: &'w [u32],
    kinds: Vec<OperandKind>,
    records: Vec<Record<'w>>,
    definitions: Definitions,
    first_unknown: Option<Diagnostic>,
}

impl<'w> Module<'w> {
    /// Parses words in native byte order. Opcodes and enumerants that the grammar lacks are kept as words of
    /// kind [`OperandKind::Unknown`]: see [`Module::first_unknown`].
    pub fn parse(words: &'w [u32]) -> Result<Self, Error> {
        parse::parse(words)
    }

    pub fn words(&self) -> &'w [u32] {
        self.words
    }

    /// The number of instructions.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn instruction(&self, index: usize) -> Instruction<'_> {
        Instruction { module: self, record: &self.records[index] }
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        self.records.iter().map(|record| Instruction { module: self, record })
    }

    /// The index of the instruction that defines `id`. Side tables should use this index, not the id: ids
    /// may be far apart.
    #[inline]
    pub fn definition_index(&self, id: u32) -> Option<usize> {
        self.definitions.get(id)
    }

    #[inline]
    pub fn definition(&self, id: u32) -> Option<Instruction<'_>> {
        Some(Instruction { module: self, record: self.records.get(self.definition_index(id)?)? })
    }

    /// The type of a constant's literal, or of a switch's.
    pub fn literal_declaration(&self, instruction: Instruction<'_>) -> Option<Instruction<'_>> {
        let is_switch = instruction.op() == Op::Switch;
        self.definition(if is_switch { self.definition(instruction.arg(0))?.type_id() } else { instruction.type_id() })
    }

    /// The error for the first opcode, extended instruction or enumerant that the grammar lacks.
    pub fn first_unknown(&self) -> Option<&Diagnostic> {
        self.first_unknown.as_ref()
    }

    /// Whether any result id may be at or past the header's bound.
    pub fn may_exceed_bound(&self) -> bool {
        !self.definitions.sparse.is_empty()
    }

    pub fn check_id_bound(&self, limit: u32) -> Result<(), Error> {
        let bound = self.header.bound;
        if bound > limit {
            let message = format!("the header's id bound is {bound}, past the limit of {limit}");
            return Err(Diagnostic::error("binary.id-bound", message).into());
        }
        Ok(())
    }
}

pub fn in_native_order(mut words: Vec<u32>) -> Vec<u32> {
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    words
}

/// Where each instruction starts, going by the word counts alone.
pub fn instruction_offsets(words: &[u32]) -> impl Iterator<Item = u32> {
    let next = |&at: &u32| Some(words.get(at as usize)? >> 16).filter(|&count| count > 0).map(|count| at + count);
    std::iter::successors(Some(HEADER_WORDS as u32), next).take_while(|&at| (at as usize) < words.len())
}

/// Ids to instruction indices. The table is never longer than the module, whatever bound the header claims.
struct Definitions {
    dense: Vec<u32>,
    sparse: FxHashMap<u32, u32>,
}

impl Definitions {
    #[inline]
    fn get(&self, id: u32) -> Option<usize> {
        match self.dense.get(id as usize) {
            Some(&slot) => (slot as usize).checked_sub(1),
            None => self.get_sparse(id),
        }
    }

    #[cold]
    fn get_sparse(&self, id: u32) -> Option<usize> {
        self.sparse.get(&id).map(|&index| index as usize)
    }

    /// Whether the id is new. If not, its first definition stays.
    #[inline(always)]
    fn insert(&mut self, id: u32, index: usize) -> bool {
        match self.dense.get_mut(id as usize) {
            Some(slot @ 0) => {
                *slot = index as u32 + 1;
                true
            }
            Some(_) => false,
            None => self.insert_sparse(id, index as u32),
        }
    }

    #[cold]
    fn insert_sparse(&mut self, id: u32, index: u32) -> bool {
        *self.sparse.entry(id).or_insert(index) == index
    }
}
