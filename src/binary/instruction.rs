//! One instruction of a parsed module.

use super::{Module, Record, decode_string};
use crate::grammar::{ExtSet, Op, OperandKind};

/// Two pointers, so that it is passed in registers.
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    pub(super) module: &'m Module<'m>,
    pub(super) record: &'m Record<'m>,
}

/// One logical operand: a word, or the several words of a string or a wide number. A pair is two operands.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'m> {
    pub kind: OperandKind,
    pub words: &'m [u32],
}

impl<'m> Instruction<'m> {
    /// The position in the module, from zero.
    #[inline]
    pub fn index(self) -> usize {
        self.record.index as usize
    }

    /// The position of the first word in the module.
    #[inline]
    pub fn word_offset(self) -> usize {
        self.arg_offset() - self.first_arg()
    }

    /// Which of the instruction's words is the first of its `args`.
    #[inline]
    pub fn first_arg(self) -> usize {
        self.record.first_operand.into()
    }

    #[inline]
    pub fn op(self) -> Op {
        self.record.op
    }

    /// The result type's id, or zero.
    #[inline]
    pub fn type_id(self) -> u32 {
        self.record.type_id
    }

    /// The result id, or zero.
    #[inline]
    pub fn result_id(self) -> u32 {
        self.record.result_id
    }

    /// All the words, from the opcode on.
    #[inline]
    pub fn words(self) -> &'m [u32] {
        self.module.words.get(self.word_offset()..self.arg_offset() + self.args().len()).unwrap_or_default()
    }

    #[inline]
    fn arg_offset(self) -> usize {
        (self.record.args.as_ptr().addr() - self.module.words.as_ptr().addr()) / size_of::<u32>()
    }

    /// The words after the result type and the result.
    #[inline]
    pub fn args(self) -> &'m [u32] {
        self.record.args
    }

    /// The kind of each of [`Self::args`].
    #[inline]
    pub fn arg_kinds(self) -> &'m [OperandKind] {
        let first = self.arg_offset();
        self.module.kinds.get(first..first + self.args().len()).unwrap_or_default()
    }

    /// One of [`Self::args`], or zero past their end.
    #[inline]
    pub fn arg(self, index: usize) -> u32 {
        self.record.args.get(index).copied().unwrap_or(0)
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
        self.record.set
    }
}
