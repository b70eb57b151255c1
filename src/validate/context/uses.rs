//! Every use of an id, in one flat list.
//!
//! Walking an instruction's operands is the dearest part of a pass, so it is done once, here. The rules about
//! uses then scan this list, and look at an instruction only where one of them might apply.

use super::{Context, Lists, NONE};
use crate::binary::{Instruction, Module};
use crate::grammar::OperandKind;

/// Instructions are given by their indices.
#[derive(Clone, Copy)]
pub struct Use {
    /// `NONE` if the id is not defined.
    pub def: u32,
    pub user: u32,
    /// Which of the user's words it is.
    pub word: u16,
    pub is_result_type: bool,
}

pub struct Operands {
    uses: Vec<Use>,
    /// The opcodes, and the operands that are neither ids nor literals, with their instructions' indices.
    enumerants: Vec<(u32, OperandKind, u32)>,
}

impl Operands {
    pub fn new(module: &Module) -> Self {
        Self {
            uses: Vec::with_capacity(module.words().len() * 5 / 8),
            enumerants: Vec::with_capacity(module.len() * 3 / 2),
        }
    }

    #[inline]
    pub fn visit(&mut self, module: &Module, inst: Instruction) {
        use OperandKind as K;
        let user = inst.index() as u32;
        let mut add = |id, word: usize, is_result_type| {
            let def = module.definition_index(id).map_or(NONE, |index| index as u32);
            self.uses.push(Use { def, user, word: word as u16, is_result_type });
        };
        self.enumerants.push((user, K::Opcode, inst.op().0.into()));
        if inst.type_id() != 0 {
            add(inst.type_id(), 1, true);
        }
        let first = inst.words().len() - inst.args().len();
        for (position, (&word, &kind)) in inst.args().iter().zip(inst.arg_kinds()).enumerate() {
            match kind {
                K::IdRef | K::IdScope | K::IdMemorySemantics => add(word, first + position, false),
                K::Continuation | K::LiteralInteger | K::LiteralString | K::LiteralContextDependentNumber => {}
                _ => self.enumerants.push((user, kind, word)),
            }
        }
    }
}

impl<'m> Context<'m> {
    /// In the order of the users.
    pub fn uses(&self) -> &[Use] {
        &self.operands.uses
    }

    /// The id that is used.
    pub fn used_id(&self, it: &Use) -> u32 {
        self.at(it.user as usize).words()[usize::from(it.word)]
    }

    /// Each opcode, enumerant and mask: its instruction's index, its kind and its value.
    pub fn enumerants(&self) -> &[(u32, OperandKind, u32)] {
        &self.operands.enumerants
    }

    /// The instructions that use `id`, as an operand or a result type, once for each use and in module order.
    /// The first call indexes the whole module.
    pub fn users(&self, id: u32) -> impl Iterator<Item = Instruction<'m>> + Clone + '_ {
        let users = self.users.get_or_init(|| {
            Lists::group(self.module.len(), self.uses(), |it| ((it.def as usize).min(self.module.len()), it.user))
        });
        let list = self.module.definition_index(id).map_or(&[][..], |index| users.get(index));
        list.iter().map(|&user| self.at(user as usize))
    }
}
