//! The first step: gives each instruction its slot, with [`Id`]s in place of the numbers among its operands.

use super::definitions::{Definitions, Signature};
use super::{fault, id_at};
use crate::binary::{self, Instruction};
use crate::diagnostic::Error;
use crate::grammar::{Op, OperandKind};
use crate::ir::types::has_shape;
use crate::ir::{Flags, Id, Inst, Module, Operand};

pub fn instructions(m: &mut Module, input: &binary::Module<'_>) -> Result<(), Error> {
    let definitions = Definitions::new(input);
    input.instructions().try_for_each(|instruction| decode(m, &definitions, instruction))
}

#[inline]
fn decode(m: &mut Module, definitions: &Definitions<'_>, instruction: Instruction<'_>) -> Result<(), Error> {
    let (id, op, start) = (id_at(instruction.index()), instruction.op(), m.pool.len());
    let undefined = |number| fault("load.undefined-id", id, format!("{op} uses %{number}, which nothing defines"));
    let Signature { ty, result, guessed_words } = definitions.signature(instruction);

    let (words, kinds) = (&instruction.args()[guessed_words..], &instruction.arg_kinds()[guessed_words..]);
    let has_unexplained_words = push_operands(&mut m.pool, definitions, words, kinds).map_err(undefined)?;
    if result >= m.header.bound {
        let message = format!("{op} defines %{result}, but the header's id bound is {}", m.header.bound);
        return Err(fault("load.id-bound", id, message));
    }
    let ty = if ty == 0 { Id::NONE } else { definitions.get(ty).ok_or_else(|| undefined(ty))? };
    let flags = if result == 0 { Flags::empty() } else { Flags::HAS_RESULT };
    m.insts.push(Inst::new(op, flags, ty, start, m.pool.len() - start));
    m.numbers.push(result);

    if has_unexplained_words || !op.is_known() {
        m.mark(id, Flags::OPAQUE);
        m.features.has_opaque = true;
    }
    note_features(m, id, instruction);
    Ok(())
}

/// Returns whether the grammar leaves any word unexplained. The error is the first number that nothing defines.
#[inline]
fn push_operands(
    pool: &mut Vec<Operand>,
    definitions: &Definitions<'_>,
    words: &[u32],
    kinds: &[OperandKind],
) -> Result<bool, u32> {
    let mut outcome = Ok(false);
    pool.extend(words.iter().zip(kinds).map(|(&word, &kind)| {
        if kind.is_id_use() {
            Operand::Id(definitions.get(word).unwrap_or_else(|| {
                outcome = outcome.and(Err(word));
                Id::NONE
            }))
        } else if kind == OperandKind::Unknown {
            outcome = outcome.and(Ok(true));
            definitions.get(word).map_or(Operand::Lit(word), Operand::MaybeId)
        } else {
            Operand::Lit(word)
        }
    }));
    outcome
}

/// Records what an instruction says of the whole module.
#[inline]
fn note_features(m: &mut Module, id: Id, instruction: Instruction<'_>) {
    match instruction.op() {
        Op::ExtInstImport => m.imports.extend(instruction.ext_set().map(|set| (id, set))),
        Op::TypeStructContinuedINTEL
        | Op::ConstantCompositeContinuedINTEL
        | Op::SpecConstantCompositeContinuedINTEL
        | Op::CompositeConstructContinuedINTEL => {
            // The instruction before holds only some of its operands.
            m.mark(Id(id.0 - 1), Flags::OPAQUE | Flags::PINNED);
            m.mark(id, Flags::OPAQUE);
            m.features.has_continued = true;
        }
        Op::CopyMemory | Op::LifetimeStart | Op::LifetimeStop => m.features.has_memory_copies = true,
        op if has_shape(op) => m.record_shape(id),
        _ => {}
    }
}
