//! One instruction of a parsed module.

use super::{Module, decode_string};
use crate::grammar::{ExtSet, Op, OperandKind};

#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    words: &'m [u32],
    kinds: &'m [OperandKind],
    index: u32,
    offset: u32,
    first_operand: u8,
    set: Option<ExtSet>,
}

/// One logical operand: a word, or the several words of a string or a wide number. A pair is two operands.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'m> {
    pub kind: OperandKind,
    pub words: &'m [u32],
}

impl<'m> Instruction<'m> {
    #[inline]
    pub(super) fn new(module: &'m Module<'_>, index: usize) -> Self {
        let record = module.records[index];
        let start = record.offset as usize;
        let span = start..start + (module.words[start] >> 16) as usize;
        Self {
            words: &module.words[span.clone()],
            kinds: &module.kinds[span],
            index: index as u32,
            offset: record.offset,
            first_operand: record.first_operand,
            set: record.set,
        }
    }

    /// The position in the module, from zero.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The position of the first word in the module.
    pub fn word_offset(self) -> usize {
        self.offset as usize
    }

    #[inline]
    pub fn op(self) -> Op {
        Op(self.words[0] as u16)
    }

    /// The result type's id, or zero.
    #[inline]
    pub fn type_id(self) -> u32 {
        if self.first_operand == 3 { self.words[1] } else { 0 }
    }

    /// The result id, or zero.
    #[inline]
    pub fn result_id(self) -> u32 {
        if self.first_operand > 1 { self.words[usize::from(self.first_operand) - 1] } else { 0 }
    }

    /// All the words, from the opcode on.
    #[inline]
    pub fn words(self) -> &'m [u32] {
        self.words
    }

    /// The kind of each of [`Self::words`].
    #[inline]
    pub fn kinds(self) -> &'m [OperandKind] {
        self.kinds
    }

    /// The words after the result type and the result.
    #[inline]
    pub fn args(self) -> &'m [u32] {
        &self.words[usize::from(self.first_operand)..]
    }

    /// The kind of each of [`Self::args`].
    #[inline]
    pub fn arg_kinds(self) -> &'m [OperandKind] {
        &self.kinds[usize::from(self.first_operand)..]
    }

    /// One of [`Self::args`], or zero past their end.
    #[inline]
    pub fn arg(self, index: usize) -> u32 {
        self.args().get(index).copied().unwrap_or(0)
    }

    /// The string that starts at this one of [`Self::args`].
    pub fn string(self, index: usize) -> String {
        decode_string(self.args().get(index..).unwrap_or_default())
    }

    /// The logical operands after the result type and the result.
    pub fn operands(self) -> impl Iterator<Item = Operand<'m>> + Clone {
        let (mut words, mut kinds) = (self.args(), self.arg_kinds());
        std::iter::from_fn(move || {
            let (&kind, later) = kinds.split_first()?;
            let length = 1 + later.iter().take_while(|&&kind| kind == OperandKind::Continuation).count();
            let operand = Operand { kind, words: &words[..length] };
            (words, kinds) = (&words[length..], &kinds[length..]);
            Some(operand)
        })
    }

    /// The ids that the operands refer to; the result type is not among them.
    #[inline]
    pub fn used_ids(self) -> impl Iterator<Item = u32> + Clone + 'm {
        self.args().iter().zip(self.arg_kinds()).filter(|(_, kind)| kind.is_id_use()).map(|(&id, _)| id)
    }

    /// The set of an extended instruction, or the one that an `OpExtInstImport` brings.
    #[inline]
    pub fn ext_set(self) -> Option<ExtSet> {
        self.set
    }
}
