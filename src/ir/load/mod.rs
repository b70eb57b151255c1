//! Builds the IR from a parsed binary, in three steps. Each may rely on what the one before has done for the whole
//! module, since an operand can name a later instruction.
//!
//! It does not validate, but it refuses what no pass could survive: undefined ids, uses before definitions, and
//! functions that are not made of terminated blocks.

mod decode;
mod definitions;
mod layout;
mod references;

use hashbrown::HashTable;

use super::{Flags, Id, Inst, Module, Section};
use crate::binary;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::Op;

impl Module {
    pub fn load(input: &binary::Module<'_>) -> Result<Self, Error> {
        let mut m = Self::with_room_for(input);
        decode::instructions(&mut m, input)?;
        layout::place_all(&mut m)?;
        m.read_features();
        references::check_all(&mut m)?;
        m.forget_edits();
        Ok(m)
    }

    /// A module that holds only [`Id::NONE`].
    fn with_room_for(input: &binary::Module<'_>) -> Self {
        let mut m = Module {
            header: input.header,
            compact_ids: false,
            chosen_ids: None,
            insts: Vec::with_capacity(input.len() * 3 / 2 + 16),
            pool: Vec::with_capacity(input.words().len()),
            numbers: Vec::with_capacity(input.len() + 1),
            sections: Default::default(),
            functions: Vec::new(),
            interned: HashTable::with_capacity(input.len().min(128)),
            shapes: Vec::with_capacity(16),
            part_index: Default::default(),
            locations: vec![Default::default()],
            imports: Vec::new(),
            features: Default::default(),
            changes: Default::default(),
        };
        for section in [Section::Names, Section::Decorations, Section::Globals] {
            m.sections[section as usize].reserve(input.len().min(256));
        }
        m.insts.push(Inst::new(Op::Nop, Flags::BOUNDARY, Id::NONE, 0, 0));
        m.numbers.push(0);
        m
    }

    /// Every instruction of the input, in its order. It does not borrow the module.
    fn loaded(&self) -> impl Iterator<Item = Id> + use<> {
        (1..self.numbers.len() as u32).map(Id)
    }
}

/// The id of the instruction at this index of the input.
fn id_at(index: usize) -> Id {
    Id(index as u32 + 1)
}

#[cold]
fn fault(code: &'static str, at: Id, message: String) -> Error {
    Diagnostic::error(code, message).at(Place::instruction(at.index() - 1)).into()
}
