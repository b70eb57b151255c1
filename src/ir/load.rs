//! Builds the IR from a parsed binary.
//!
//! It does not validate, but it refuses what no pass could survive: undefined ids, uses before definitions, and
//! functions that are not made of terminated blocks.

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use super::decorations::is_annotation;
use super::types::has_shape;
use super::{Flags, Func, Function, Id, Inst, Module, Operand, Section};
use crate::binary::{self, Instruction};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::{Class, Op, OperandKind};

fn fault(code: &'static str, id: Id, message: String) -> Error {
    Diagnostic::error(code, message).at(Place::instruction(id.index() - 1)).into()
}

#[cold]
fn undefined(user: Id, op: Op, number: u32) -> Error {
    fault("load.undefined-id", user, format!("{op} uses %{number}, which nothing defines"))
}

fn id_at(index: usize) -> Id {
    Id(index as u32 + 1)
}

impl Module {
    pub fn load(input: &binary::Module<'_>) -> Result<Self, Error> {
        let mut m = Module {
            header: input.header,
            compact_ids: false,
            chosen_ids: None,
            insts: Vec::with_capacity(input.len() * 3 / 2 + 16),
            pool: Vec::with_capacity(input.words().len()),
            numbers: Vec::with_capacity(input.len() + 1),
            sections: [4, 0, 2, 4, 4, 32, 0, 32, 64, 0].map(Vec::with_capacity),
            functions: Vec::new(),
            interned: HashTable::with_capacity(input.len().min(128)),
            shapes: Vec::with_capacity(16),
            part_index: Default::default(),
            locations: vec![Default::default()],
            imports: Vec::new(),
            features: Default::default(),
            changes: Default::default(),
        };
        m.insts.push(Inst::new(Op::Nop, Flags::empty(), Id::NONE, 0, 0));
        m.numbers.push(0);
        let ids = Ids::new(input);
        for instruction in input.instructions() {
            m.load_instruction(instruction, &ids)?;
        }
        Layout {
            m: &mut m,
            section: Section::Capabilities,
            function: None,
            block: Id::NONE,
            location: 0,
            between: Vec::new(),
        }
        .place_all()?;
        m.read_features();
        m.check_references()?;
        m.changes = Default::default();
        m.functions.iter_mut().for_each(|function| function.version = 0);
        Ok(m)
    }

    fn load_instruction(&mut self, instruction: Instruction<'_>, ids: &Ids<'_>) -> Result<(), Error> {
        let (id, op, start) = (id_at(instruction.index()), instruction.op(), self.pool.len());
        let find = |number: u32| ids.get(number).ok_or_else(|| undefined(id, op, number));
        let (type_number, result, skipped) = ids.signature(instruction);
        let mut flags = if result == 0 { Flags::empty() } else { Flags::HAS_RESULT };
        let words = &instruction.args()[skipped..];
        let mut missing = None;
        self.pool.extend(words.iter().zip(&instruction.arg_kinds()[skipped..]).map(|(&word, &kind)| {
            if kind.is_id_use() {
                Operand::Id(ids.get(word).unwrap_or_else(|| {
                    missing.get_or_insert(word);
                    Id::NONE
                }))
            } else if kind == OperandKind::Unknown {
                flags |= Flags::OPAQUE;
                ids.get(word).map_or(Operand::Lit(word), Operand::MaybeId)
            } else {
                Operand::Lit(word)
            }
        }));
        if let Some(number) = missing {
            return Err(undefined(id, op, number));
        }
        if result >= self.header.bound {
            return Err(fault(
                "load.id-bound",
                id,
                format!("{op} defines %{result}, but the header's id bound is {}", self.header.bound),
            ));
        }
        if ids.has_unknown && (op.spec().is_none() || flags.contains(Flags::OPAQUE)) {
            flags |= Flags::OPAQUE;
            self.features.has_opaque = true;
        }
        match op {
            Op::ExtInstImport => self.imports.extend(instruction.ext_set().map(|set| (id, set))),
            Op::CopyMemory | Op::LifetimeStart | Op::LifetimeStop => self.features.has_memory_copies = true,
            Op::SampledImage => self.features.has_sampled_images = true,
            Op::TypeStructContinuedINTEL
            | Op::ConstantCompositeContinuedINTEL
            | Op::SpecConstantCompositeContinuedINTEL
            | Op::CompositeConstructContinuedINTEL => {
                // The instruction before holds only some of its operands.
                self.insts
                    .last_mut()
                    .into_iter()
                    .for_each(|continued| continued.flags |= Flags::OPAQUE | Flags::PINNED);
                flags |= Flags::OPAQUE;
                self.features.has_continued = true;
            }
            _ => {}
        }
        let ty = if type_number == 0 { Id::NONE } else { find(type_number)? };
        self.insts.push(Inst::new(op, flags, ty, start, self.pool.len() - start));
        self.numbers.push(result);
        if has_shape(op) {
            self.record_shape(id);
        }
        Ok(())
    }

    /// The `OpFunction` around `id`, or none.
    fn owner(&self, id: Id) -> Id {
        let parent = self.inst(id).parent;
        if self.op(parent) == Op::Label { self.inst(parent).parent } else { parent }
    }

    fn check_references(&mut self) -> Result<(), Error> {
        for id in (1..self.insts.len() as u32).map(Id) {
            let (op, ty) = (self.op(id), self.ty(id));
            if self.has(id, Flags::OPAQUE) {
                self.pin_possible_uses(id);
            }
            if is_annotation(op) {
                continue;
            }
            let is_type = |op: Op| (Op::TypeVoid.0..=Op::TypePipe.0).contains(&op.0) || op.is_type();
            if !ty.is_none()
                && !(ty < id && (is_type(self.op(ty)) || (self.has(ty, Flags::OPAQUE) && self.is_global(ty))))
            {
                return Err(fault(
                    "load.not-a-type",
                    id,
                    format!("the result type of {op} is not a type that is defined before it"),
                ));
            }
            let owner = self.owner(id);
            if owner.is_none() && op.is_ext_inst() {
                self.freeze_functions_seen_by(id);
            }
            let (block, takes_labels) =
                (self.inst(id).parent, (Op::Phi.0..=Op::Switch.0).contains(&op.0) || op == Op::FunctionCall);
            // Nearly every operand is an earlier value of the same block, or an earlier global.
            let is_plain =
                |arg: Id| arg < id && !takes_labels && (self.inst(arg).parent == block || self.is_global(arg));
            for (index, &operand) in self.raw_operands(id).iter().enumerate() {
                if let Operand::Id(arg) = operand
                    && !is_plain(arg)
                    && let Some(problem) = self.reference_problem(id, owner, index, arg)
                {
                    let number = self.numbers[arg.index()];
                    return Err(fault("load.reference", id, format!("{op} uses %{number}, which {problem}")));
                }
            }
            if let Some(callee) = self.callee(id)
                && self.function(callee).params.len() + 1 != self.operand_count(id)
            {
                return Err(fault("load.call", id, "the call does not have one argument for each parameter".into()));
            }
        }
        Ok(())
    }

    #[inline]
    fn reference_problem(&self, id: Id, owner: Id, index: usize, arg: Id) -> Option<&'static str> {
        let op = self.op(id);
        if owner.is_none() {
            let needs_earlier = (op.is_type() || op.is_constant() || op == Op::Variable) && !self.is_pointer_type(arg);
            return (arg >= id && needs_earlier && self.op(arg) != Op::Function).then_some("is defined after it");
        }
        let wants_label = match op {
            Op::Branch | Op::SelectionMerge | Op::LoopMerge => true,
            Op::BranchConditional | Op::Switch => index > 0,
            Op::Phi => index % 2 == 1,
            _ => false,
        };
        if wants_label != (self.op(arg) == Op::Label) {
            Some(if wants_label { "is not a label" } else { "is a label" })
        } else if op == Op::FunctionCall && index == 0 && self.op(arg) != Op::Function {
            Some("is not a function")
        } else if self.is_global(arg) {
            None
        } else if self.owner(arg) != owner {
            Some("belongs to another function")
        } else if wants_label {
            let is_entry = self.position(arg) == 0;
            (is_entry && op != Op::Phi).then_some("is the function's first block")
        } else {
            (arg >= id && op != Op::Phi && !self.has(id, Flags::NOTE)).then_some("is defined after it")
        }
    }

    /// A module-level instruction of a non-semantic set may name anything, even a block.
    fn freeze_functions_seen_by(&mut self, id: Id) {
        for index in 0..self.operand_count(id) {
            if let Some(func) = self.as_function(self.owner(self.arg(id, index))) {
                self.function_mut(func).frozen = true;
                self.mark(self.function(func).def, Flags::PINNED);
            }
        }
    }

    /// A word that equals an id which this instruction could not use is a literal.
    fn pin_possible_uses(&mut self, id: Id) {
        let Inst { start, len, .. } = *self.inst(id);
        for at in start as usize..(start + len) as usize {
            let Operand::MaybeId(arg) = self.pool[at] else { continue };
            let owner = self.owner(id);
            let in_body = self.as_function(owner).is_some();
            let is_frozen = self.as_function(owner).is_some_and(|func| self.function(func).frozen);
            let is_earlier_value = self.owner(arg) == owner && arg < id && self.op(arg) != Op::Label;
            if self.is_global(arg) || is_earlier_value || is_frozen || !in_body {
                self.mark(arg, Flags::PINNED);
            } else {
                self.pool[at] = Operand::Lit(self.numbers[arg.index()]);
            }
        }
    }
}

/// Finds the instruction that defines an id, even when the grammar does not know its opcode.
struct Ids<'a> {
    input: &'a binary::Module<'a>,
    has_unknown: bool,
    guessed: FxHashMap<u32, Id>,
}

impl<'a> Ids<'a> {
    fn new(input: &'a binary::Module<'a>) -> Self {
        let mut ids = Self { input, has_unknown: input.first_unknown().is_some(), guessed: FxHashMap::default() };
        for instruction in input
            .instructions()
            .take(if ids.has_unknown { input.len() } else { 0 })
            .filter(|instruction| instruction.op().spec().is_none())
        {
            let is_type = |id: Id| {
                let op = input.instruction(id.index() - 1).op();
                op.is_type() || op.spec().is_none()
            };
            let result = instruction.arg(usize::from(ids.get(instruction.arg(0)).is_some_and(is_type)));
            if (1..input.header.bound).contains(&result) && ids.get(result).is_none() {
                ids.guessed.insert(result, id_at(instruction.index()));
            }
        }
        ids
    }

    #[inline(always)]
    fn get(&self, number: u32) -> Option<Id> {
        self.input.definition_index(number).map(id_at).or_else(|| self.guess(number))
    }

    #[cold]
    fn guess(&self, number: u32) -> Option<Id> {
        self.guessed.get(&number).copied()
    }

    /// The result type's number and the result's, and how many of the operand words they take.
    #[inline]
    fn signature(&self, instruction: Instruction<'_>) -> (u32, u32, usize) {
        let defines = |index| self.guess(instruction.arg(index)) == Some(id_at(instruction.index()));
        if self.has_unknown && defines(0) {
            (0, instruction.arg(0), 1)
        } else if self.has_unknown && defines(1) {
            (instruction.arg(0), instruction.arg(1), 2)
        } else {
            (instruction.type_id(), instruction.result_id(), 0)
        }
    }
}

/// Puts each instruction in its section, function and block.
struct Layout<'m> {
    m: &'m mut Module,
    section: Section,
    function: Option<Func>,
    /// The block that has no terminator yet.
    block: Id,
    location: u32,
    /// What has come since the last function ended, or the notes since the last block did.
    between: Vec<Id>,
}

impl Layout<'_> {
    fn place_all(mut self) -> Result<(), Error> {
        for id in (1..self.m.insts.len() as u32).map(Id) {
            let marker = self.m.marker(id);
            if let Some(marker) = marker {
                let mut location = self.m.locations[self.location as usize];
                location[marker as usize] = id;
                self.location = self.m.locations.len() as u32;
                self.m.locations.push(location);
                self.m.mark(id, Flags::NOTE);
            }
            self.m.inst_mut(id).location = self.location;
            match self.function {
                Some(_) if marker.is_some() && self.block.is_none() => {}
                Some(_) if self.block.is_none() && self.m.debug_op(id).is_some() => {
                    self.m.mark(id, Flags::NOTE);
                    self.between.push(id);
                }
                Some(func) => self.place_in_function(func, id)?,
                None => self.place_in_module(id)?,
            }
        }
        if let Some(func) = self.function {
            return Err(fault("load.layout", self.m.function(func).def, "the module ends inside this function".into()));
        }
        self.m.sections[Section::Trailer as usize] = self.between;
        Ok(())
    }

    fn place_in_module(&mut self, id: Id) -> Result<(), Error> {
        let op = self.m.op(id);
        self.section = match op {
            Op::Function => {
                let position = self.m.functions.len() as u32;
                self.m.inst_mut(id).position = position;
                self.m.functions.push(Function {
                    def: id,
                    leading: std::mem::take(&mut self.between),
                    ..Function::default()
                });
                self.function = Some(Func(position));
                return Ok(());
            }
            Op::Label | Op::FunctionParameter | Op::FunctionEnd | Op::Phi => {
                return Err(fault("load.layout", id, format!("{op} is outside every function")));
            }
            Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
            Op::ExtInstImport => Section::Imports,
            Op::SamplerImageAddressingModeNV => Section::Modes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Section::Decorations,
            Op::GraphEntryPointARM | Op::GraphARM => Section::Trailer,
            _ if self.section == Section::Trailer || !self.m.functions.is_empty() => Section::Trailer,
            _ => match op.class() {
                Some(Class::ModeSetting) => Section::Modes,
                Some(Class::Annotation) => Section::Decorations,
                None => self.section,
                _ => Section::Globals,
            },
        };
        if is_annotation(op) {
            self.m.attach_annotation(id);
        }
        match self.section {
            Section::Trailer => self.between.push(id),
            section => self.m.sections[section as usize].push(id),
        }
        Ok(())
    }

    fn place_in_function(&mut self, func: Func, id: Id) -> Result<(), Error> {
        let (op, m) = (self.m.op(id), &mut *self.m);
        let misplaced = |problem: &str| Err(fault("load.layout", id, format!("{op} {problem}")));
        match op {
            Op::FunctionParameter if m.function(func).blocks.is_empty() => {
                m.inst_mut(id).parent = m.function(func).def;
                m.function_mut(func).params.push(id);
            }
            Op::Label | Op::FunctionEnd => {
                if !self.block.is_none() {
                    if m.op(m.terminator(self.block)).spec().is_some() {
                        return misplaced("follows a block that has no terminator");
                    }
                    m.function_mut(func).frozen = true;
                }
                if op == Op::Label {
                    let inst = m.inst_mut(id);
                    (inst.prev, inst.next) = (id, id);
                    m.adopt_block(func, id);
                    self.block = id;
                    self.between.drain(..).for_each(|note| m.link_before(id, note));
                } else {
                    // The validator, like spirv-val, lets a function leave out the last parameters of its type.
                    let declared = m.operand_count(m.arg(m.function(func).def, 1));
                    let is_short = m.function(func).params.len() + 1 < declared;
                    m.function_mut(func).frozen |= is_short;
                    m.function_mut(func).end = id;
                    (self.function, self.block, self.location) = (None, Id::NONE, 0);
                    self.between.clear();
                }
            }
            Op::Function | Op::FunctionParameter => return misplaced("is inside a function's body"),
            _ if is_annotation(op)
                || op == Op::ExtInstImport
                || (!(Op::Function.0..Op::TypePipeStorage.0).contains(&op.0) && (op.is_type() || op.is_constant())) =>
            {
                return misplaced("is inside a function");
            }
            _ if self.block.is_none() => return misplaced("is outside every block"),
            Op::SelectionMerge | Op::LoopMerge => {
                m.inst_mut(id).parent = self.block;
                m.inst_mut(self.block).merge = id;
            }
            _ => {
                m.link_before(self.block, id);
                if op == Op::Phi && m.preceding(id).is_some_and(|before| m.op(before) != Op::Phi) {
                    return misplaced("is not at the start of its block");
                }
                if m.has(id, Flags::OPAQUE) {
                    m.function_mut(func).has_opaque = true;
                } else if m.debug_op(id).is_some() {
                    m.mark(id, Flags::NOTE);
                }
                if op.is_terminator() {
                    (self.block, self.location) = (Id::NONE, 0);
                }
            }
        }
        Ok(())
    }
}
