//! The uses of ids that some rule may have to look at.
//!
//! Walking the operands is the dearest part of a pass, so it is done once, here. Nearly every use is of a value from
//! the same block, or of a type, and concerns no rule. Each id has the concerns that it raises, and each opcode those
//! that it heeds: a use is listed only with those that both have. A list may hold more than its rule needs.

use std::ops::Range;

use super::{Context, Lists, NONE};
use crate::binary::{Instruction, Module};
use crate::grammar::{Class, ExtSet, InstructionSpec, Op, OpTable, OperandKind as Kind, StorageClass};

bitflags::bitflags! {
    /// An id raises them all until it is defined.
    #[derive(Clone, Copy)]
    pub struct Concerns: u8 {
        const NO_VALUE = 1;
        const NO_TYPE = 1 << 1;
        const NO_VALUE_OR_TYPE = 1 << 2;
        /// Not a value, an import or a string.
        const NO_EXTENDED_OPERAND = 1 << 3;
        /// None of those, and not the result of a non-semantic instruction.
        const NO_NON_SEMANTIC_OPERAND = 1 << 4;
        /// A pointer, or the type of one, that is not taken or made in the usual ways.
        const POINTER = 1 << 5;
        /// Defined in another function, or in a block that is neither this one nor the function's first.
        const DISTANT = 1 << 6;
        /// Something whose users are all wanted: a global variable, a type that one may have, or a sampled image.
        const FOLLOWED = 1 << 7;

        const WRONG_SORT = 0b1_1111;
    }
}

/// Instructions are given by their indices.
#[derive(Clone, Copy)]
pub struct Use {
    /// `NONE` if the id is not defined.
    pub def: u32,
    pub user: u32,
    /// Which of the user's words it is.
    pub word: u16,
    pub is_result_type: bool,
    concerns: Concerns,
}

/// What an opcode does with ids.
struct Habits {
    /// The concerns that it heeds.
    of_result_type: Concerns,
    of_operands: Concerns,
    /// Those that its result raises, unless the instruction is special.
    of_result: Concerns,
    /// Whether it bounds a scope, or the concerns depend on more than the opcode.
    is_special: bool,
    /// Whether every module may use the opcode.
    is_universal: bool,
    /// How many operands are ids for sure, and whether those after them are all literals.
    ids: usize,
    ends_in_literals: bool,
}

static HABITS: OpTable<Habits> = OpTable::new(|op| {
    let always = Concerns::DISTANT | Concerns::FOLLOWED;
    let pointer = |is_usual| if is_usual { Concerns::empty() } else { Concerns::POINTER };
    let takes_pointers = (Op::Load..=Op::AccessChain).contains(&op)
        || matches!(op, Op::FunctionCall | Op::ExtInst | Op::EntryPoint)
        || matches!(op.class(), Some(Class::Debug | Class::Annotation));
    let sort = match op {
        Op::ExtInst => Concerns::NO_EXTENDED_OPERAND,
        _ if (Op::TypeVector..=Op::TypeFunction).contains(&op) => Concerns::NO_VALUE_OR_TYPE,
        _ => Concerns::NO_VALUE,
    };
    let (ids, rest) = op.spec().map_or((0, &[][..]), InstructionSpec::split_ids);
    let is_literal =
        |kind| matches!(kind, Kind::LiteralInteger | Kind::LiteralString | Kind::LiteralContextDependentNumber);
    Habits {
        of_result_type: always | Concerns::NO_TYPE | pointer(matches!(op, Op::Variable | Op::AccessChain)),
        of_operands: always | sort | pointer(takes_pointers),
        of_result: of_result(op),
        is_special: op.is_ext_inst() || matches!(op, Op::Function | Op::Label | Op::FunctionEnd | Op::TypePointer),
        is_universal: op.spec().is_none_or(|spec| spec.availability.is_universal()),
        ids: if rest.iter().all(|it| it.kind == Kind::IdRef) { usize::MAX } else { ids },
        ends_in_literals: rest.iter().all(|it| is_literal(it.kind)),
    }
});

fn of_result(op: Op) -> Concerns {
    let of_type = Concerns::WRONG_SORT.difference(Concerns::NO_TYPE | Concerns::NO_VALUE_OR_TYPE);
    match op {
        Op::Function | Op::TypeFunction => Concerns::all(),
        Op::Variable | Op::UntypedVariableKHR | Op::SampledImage => Concerns::NO_TYPE | Concerns::FOLLOWED,
        Op::ExtInstImport | Op::String => Concerns::NO_VALUE | Concerns::NO_TYPE | Concerns::NO_VALUE_OR_TYPE,
        Op::TypePointer | Op::TypeUntypedPointerKHR => of_type | Concerns::POINTER | Concerns::FOLLOWED,
        Op::TypeStruct | Op::TypeArray => of_type | Concerns::FOLLOWED,
        _ if op.spec().is_some_and(|spec| spec.has_type) => Concerns::NO_TYPE,
        _ if op.is_type() => of_type,
        _ => Concerns::all(),
    }
}

pub struct Operands {
    uses: Vec<Use>,
    enumerants: Vec<(u32, Kind, u32)>,
    /// By id. One past the end raises every concern.
    raised: Vec<Concerns>,
}

impl Operands {
    #[inline(never)]
    pub fn new(module: &Module) -> Self {
        let ids = module.words().len().min(module.header.bound as usize);
        let (uses, enumerants) = (Vec::with_capacity(module.len()), Vec::with_capacity(module.len() / 2));
        let mut operands = Self { uses, enumerants, raised: vec![Concerns::all(); ids] };
        let (habits, mut scopes) = (HABITS.lookup(), Scopes::default());
        for inst in module.instructions() {
            let habits = habits(inst.op());
            let (mut heeded, mut raised) = (habits.of_operands, habits.of_result);
            if habits.is_special {
                (heeded, raised) = operands.special(module, inst, habits, &mut scopes);
            }
            if !habits.is_universal {
                operands.enumerants.push((inst.index() as u32, Kind::Opcode, inst.op().0.into()));
            }
            if inst.type_id() != 0 {
                let of_type = raised_by(&operands.raised, inst.type_id());
                operands.add(module, inst, 1, of_type & habits.of_result_type);
                raised |= of_type & Concerns::POINTER;
                if inst.op() == Op::Variable && scopes.has_seen_code {
                    raised.remove(Concerns::FOLLOWED);
                }
            }
            let (args, mut position) = (inst.args(), 0);
            while position < args.len() && position < habits.ids {
                let concerns = raised_by(&operands.raised, args[position]) & heeded;
                operands.add(module, inst, inst.first_arg() + position, concerns);
                position += 1;
            }
            if position < args.len() && !habits.ends_in_literals {
                operands.add_mixed(module, inst, position, heeded);
            }
            if inst.result_id() != 0 && (inst.result_id() as usize) < ids {
                operands.raised[inst.result_id() as usize] = raised;
            }
        }
        operands
    }

    /// The concerns that the instruction heeds, and those that its result raises.
    #[inline(never)]
    fn special(
        &mut self,
        module: &Module,
        inst: Instruction,
        habits: &Habits,
        scopes: &mut Scopes,
    ) -> (Concerns, Concerns) {
        let (heeded, raised) = (habits.of_operands, habits.of_result);
        match inst.op() {
            Op::Function | Op::Label | Op::FunctionEnd => scopes.cross(inst, &mut |left| self.leave(module, left)),
            Op::TypePointer if inst.declared_class() == StorageClass::Function => {
                return (heeded, raised.difference(Concerns::FOLLOWED));
            }
            _ if inst.ext_set().is_some_and(ExtSet::is_non_semantic) => {
                let own = Concerns::NO_NON_SEMANTIC_OPERAND;
                return (heeded.difference(Concerns::WRONG_SORT) | own, Concerns::WRONG_SORT.difference(own));
            }
            _ => {}
        }
        (heeded, raised)
    }

    /// The operands from `first` on, whose kinds the opcode does not tell.
    #[inline(never)]
    fn add_mixed(&mut self, module: &Module, inst: Instruction, first: usize, heeded: Concerns) {
        let (args, kinds) = (inst.args(), inst.arg_kinds());
        for position in first..args.len().min(kinds.len()) {
            let (word, kind) = (args[position], kinds[position]);
            if kind.is_id_use() {
                self.add(module, inst, inst.first_arg() + position, raised_by(&self.raised, word) & heeded);
            } else if kind.is_enumeration() {
                self.enumerants.push((inst.index() as u32, kind, word));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, module: &Module, user: Instruction, word: usize, concerns: Concerns) {
        if !concerns.is_empty() {
            self.list(module, user, word, concerns);
        }
    }

    #[inline(never)]
    fn list(&mut self, module: &Module, user: Instruction, word: usize, concerns: Concerns) {
        let position = word.checked_sub(user.first_arg());
        let id = position.map_or(user.type_id(), |position| user.arg(position));
        let def = module.definition_index(id).map_or(NONE, |index| index as u32);
        let (user, word) = (user.index() as u32, word as u16);
        self.uses.push(Use { def, user, word, is_result_type: position.is_none(), concerns });
    }

    fn leave(&mut self, module: &Module, code: Range<usize>) {
        for index in code {
            if let Some(slot) = self.raised.get_mut(module.instruction(index).result_id() as usize) {
                *slot |= Concerns::DISTANT;
            }
        }
    }
}

#[inline(always)]
fn raised_by(raised: &[Concerns], id: u32) -> Concerns {
    if (id as usize) < raised.len() { raised[id as usize] } else { Concerns::all() }
}

/// The code whose results are near.
#[derive(Default)]
struct Scopes {
    has_seen_code: bool,
    /// The labels so far in the open function.
    labels: usize,
    /// Its parameters and first block, once another block has started.
    head: Range<usize>,
    /// Where the rest starts.
    start: Option<usize>,
}

impl Scopes {
    /// Passes a label, or a function's start or end, and says which instructions are left behind.
    fn cross(&mut self, inst: Instruction, leave: &mut dyn FnMut(Range<usize>)) {
        let (index, is_label) = (inst.index(), inst.op() == Op::Label);
        let passed = self.start.unwrap_or(index)..index;
        self.has_seen_code |= inst.op() == Op::Function;
        self.labels = if is_label { self.labels + 1 } else { 0 };
        match self.labels {
            0 => [std::mem::take(&mut self.head), passed].into_iter().for_each(leave),
            1 => return,
            2 => self.head = passed,
            _ => leave(passed),
        }
        self.start = Some(index);
    }
}

impl<'m> Context<'m> {
    /// The uses with any of these concerns, in the order of the users.
    #[inline]
    pub fn uses(&self, concerns: Concerns) -> impl Iterator<Item = &Use> {
        with_concerns(&self.operands.uses, concerns)
    }

    /// As [`Self::uses`], from the first function on.
    #[inline]
    pub fn uses_in_code(&self, concerns: Concerns) -> impl Iterator<Item = &Use> {
        let (uses, code) = (&self.operands.uses, self.code_start());
        with_concerns(&uses[uses.partition_point(|it| (it.user as usize) < code)..], concerns)
    }

    /// The id that is used.
    pub fn used_id(&self, it: &Use) -> u32 {
        self.at(it.user as usize).words()[usize::from(it.word)]
    }

    /// Each enumerant and mask, and each opcode that not every module may use: its instruction's index, its kind and
    /// its value.
    pub fn enumerants(&self) -> &[(u32, Kind, u32)] {
        &self.operands.enumerants
    }

    /// The instructions that use `id`, as an operand or a result type, once for each use and in module order.
    /// Unless the id is followed, the first call walks the whole module.
    pub fn users(&self, id: u32) -> impl Iterator<Item = Instruction<'m>> + Clone + '_ {
        let is_followed = raised_by(&self.operands.raised, id).contains(Concerns::FOLLOWED);
        let users = self.users[usize::from(is_followed)].get_or_init(|| self.index_users(is_followed));
        let list = self.module.definition_index(id).map_or(&[][..], |index| users.get(index));
        list.iter().map(|&user| self.at(user as usize))
    }

    fn index_users(&self, only_followed: bool) -> Lists<u32> {
        let mut uses = Vec::new();
        if only_followed {
            uses.extend(self.uses(Concerns::FOLLOWED).filter(|it| it.def != NONE).map(|it| (it.def, it.user)));
        } else {
            for user in self.module.instructions() {
                let defs = user.used_ids().chain([user.type_id()]).filter_map(|id| self.module.definition_index(id));
                uses.extend(defs.map(|def| (def as u32, user.index() as u32)));
            }
        }
        Lists::new(self.module.len(), &uses)
    }
}

#[inline]
fn with_concerns(uses: &[Use], concerns: Concerns) -> impl Iterator<Item = &Use> {
    uses.iter().filter(move |it| it.concerns.intersects(concerns))
}
