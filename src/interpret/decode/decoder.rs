//! The state of decoding one entry point, and what every kind of instruction needs from it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::annotations::Target;
use super::arithmetic::FloatRules;
use super::calls::is_call;
use super::entries::Entry;
use super::globals::{Budget, Globals};
use super::types::{Kind, TypeId, Types};
use crate::binary::Instruction;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::eval::Lane;
use crate::grammar::{Class, Decoration, ExecutionModel, ExtSet, FunctionParameterAttribute, Op, StorageClass};
use crate::interpret::program::{Key, Lanes, Link, Move, Port, Program, Slot, Space, Stage, Step, ZERO};
use crate::interpret::{cannot_execute, out_of_memory};
use crate::ir::FpMode;

#[derive(Clone, Copy)]
pub struct Value {
    pub slot: Slot,
    pub ty: TypeId,
    /// What a pointer points at, with the layout that it has there.
    pub pointee: Option<TypeId>,
}

/// Which steps are added to those that compute. The blocks are the same for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Running,
    Watching,
    Following,
}

pub struct Decoder<'g> {
    pub globals: &'g Globals<'g>,
    pub types: &'g Types,
    pub stage: Stage,
    pub float_rules: FloatRules,
    pub program: Program,
    /// The cost of the current block so far.
    pub cost: u32,
    /// Labels and functions to their blocks.
    pub blocks: FxHashMap<u32, u32>,
    pub functions_to_decode: Vec<u32>,
    /// Each type's cells and extent.
    pub layouts: FxHashMap<TypeId, (Range<u32>, u32)>,
    /// The instruction being decoded.
    pub origin: u32,
    pub budget: Budget,
    pub purpose: Purpose,
    /// The registers that hold the sizes of watched accesses.
    pub sizes: FxHashMap<u32, Slot>,
    /// The variables of the entry point's interface.
    pub listed: Vec<u32>,
    values: FxHashMap<u32, Value>,
    /// The variable that each of the first ports belongs to.
    port_variables: Vec<u32>,
}

impl<'m> Globals<'m> {
    pub fn decode(&self, entry: &Entry, fp: FpMode) -> Result<Program, Error> {
        self.decode_for(Purpose::Running, entry, fp)
    }

    pub fn decode_for(&self, purpose: Purpose, entry: &Entry, fp: FpMode) -> Result<Program, Error> {
        let declaration = self.module.instruction(entry.declaration);
        let Some(stage) = entry.stage() else {
            return Err(refusal(
                declaration,
                &format!("an entry point of the {} model", ExecutionModel(declaration.arg(0))),
            ));
        };
        let listed: Vec<u32> = declaration.used_ids().collect();
        let ports = self.ports.iter().filter(|(id, port)| match (&port.key, port.link) {
            // An intersection shader makes them.
            (Key::HitAttributes, _) => entry.model != Some(ExecutionModel::IntersectionKHR),
            (_, Link::Local(_)) => entry.model.is_none() || listed.contains(id),
            _ => true,
        });
        let mut variables = self.variables.clone();
        for variable in variables.iter_mut().filter(|variable| variable.is_output && stage.shares_outputs()) {
            variable.space = Space::Outputs;
        }
        let mut decoder = Decoder {
            globals: self,
            types: &self.types,
            stage,
            float_rules: FloatRules::new(self, entry, fp),
            program: Program {
                registers: vec![Some(0), None, Some(1)],
                stage,
                variables,
                invocation_bytes: self.initial[Space::Invocation as usize].len(),
                ports: ports.clone().map(|(_, port)| Port { used: port.key.is_output(), ..port.clone() }).collect(),
                ..Program::default()
            },
            cost: 0,
            blocks: FxHashMap::default(),
            functions_to_decode: Vec::new(),
            layouts: FxHashMap::default(),
            origin: entry.declaration as u32,
            values: FxHashMap::default(),
            port_variables: ports.map(|(id, _)| *id).collect(),
            budget: self.budget,
            purpose,
            sizes: FxHashMap::default(),
            listed,
        };
        match decoder.entry(entry.function) {
            Some(()) => Ok(decoder.program),
            None if decoder.budget.overflowed => Err(out_of_memory()),
            None => Err(decoder.refuse(self.module.instruction(decoder.origin as usize))),
        }
    }
}

fn refusal(instruction: Instruction<'_>, what: &str) -> Error {
    let diagnostic = Diagnostic::error("run.unsupported", format!("cannot execute {what}"));
    cannot_execute(diagnostic.at(Place::instruction(instruction.index())))
}

impl Decoder<'_> {
    fn refuse(&self, instruction: Instruction<'_>) -> Error {
        let (op, notes) = (instruction.op(), &self.globals.notes);
        let extended = instruction.ext_set().map(|set| (set, set.instruction(instruction.arg(1))));
        let what = match (extended, notes.linkage(instruction.arg(0))) {
            (Some((set, Some(spec))), _) => format!("{op} {} of {}", spec.name, set.import_name()),
            (_, Some((name, _))) if op == Op::FunctionCall => format!("{op} of the imported function `{name}`"),
            _ => op.to_string(),
        };
        let lacking = self.lacking_type(instruction).map(|ty| format!(" with a value of an {ty}"));
        refusal(instruction, &(what + &lacking.unwrap_or_default()))
    }

    /// The instruction's type, or what that points at, if it is one that the interpreter lacks.
    fn lacking_type(&self, instruction: Instruction<'_>) -> Option<Op> {
        let mut ty = self.globals.module.definition(instruction.type_id())?;
        if ty.op() == Op::TypePointer {
            ty = self.globals.module.definition(ty.arg(1))?;
        }
        self.types.of(ty.result_id()).is_none().then_some(ty.op())
    }

    fn entry(&mut self, function: u32) -> Option<()> {
        self.function_block(function);
        for (index, parameter) in self.parameters(function)?.into_iter().enumerate() {
            self.parameter_port(index as u32, parameter)?;
        }
        let result = self.globals.type_of(function)?;
        if self.types[result].lanes > 0 {
            let slot = self.allocate(self.types[result].lanes)?;
            self.program.ports.push(Port::new(Key::Result, None, result, Link::Value(slot)));
        }
        while let Some(function) = self.functions_to_decode.pop() {
            self.function(function)?;
        }
        self.program.constants.sort_unstable_by_key(|&(scalar, lane)| (scalar as u8, lane));
        self.program.constants.dedup();
        // These have no binding or location to tell them from another entry point's.
        self.program
            .ports
            .retain(|port| port.used || !matches!(port.key, Key::Payload | Key::HitAttributes | Key::ShaderRecord));
        if matches!(self.stage, Stage::Fragment | Stage::Function) {
            let used = self.program.steps.iter().any(|step| matches!(step, Step::Kill | Step::Demote));
            self.program.ports.push(Port { used, ..Port::new(Key::Discarded, None, Types::BOOL, Link::None) });
        }
        Some(())
    }

    fn parameter_port(&mut self, index: u32, id: u32) -> Option<()> {
        let (value, notes) = (self.value(id)?, &self.globals.notes);
        let mut port = Port::new(Key::Parameter(index), notes.name(Target::id(id)), value.ty, Link::Value(value.slot));
        if let Some(pointer) = self.types.pointer(value.ty) {
            let restricted = notes.has_attribute(id, FunctionParameterAttribute::NoAlias.0)
                || notes.has(id, Decoration::Restrict)
                || self.stage == Stage::Compute && pointer.storage == StorageClass::Workgroup;
            let may_alias = notes.has(id, Decoration::Aliased) || self.globals.is_kernel && !restricted;
            port.alias_group = may_alias.then_some(pointer.storage.0);
            (port.ty, port.descriptors) = self.types.descriptors(pointer.buffer?);
        }
        if port.ty != value.ty || self.types.is_handle(value.ty) {
            // One address cannot stand for an image and a sampler.
            (self.types[value.ty].lanes == 1).then_some(())?;
            port.link = Link::Address(value.slot);
        }
        self.program.ports.push(port);
        Some(())
    }

    pub fn instruction(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let op = instruction.op();
        let is_remark = instruction.ext_set().is_some_and(|set| set.is_non_semantic() || set.is_debug_info());
        if is_remark || matches!(op, Op::Line | Op::NoLine | Op::Nop) {
            return Some(());
        }
        self.cost = self.cost.saturating_add(1);
        let first = self.program.steps.len();
        self.steps_of(instruction)?;
        if self.purpose == Purpose::Watching { self.watch_instruction(instruction, first) } else { Some(()) }
    }

    fn steps_of(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let op = instruction.op();
        match op {
            Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::MemoryBarrier | Op::AssumeTrueKHR => Some(()),
            Op::LifetimeStart | Op::LifetimeStop | Op::UntypedPrefetchKHR => Some(()),
            // Invocations take turns, so each is alone between these anyway.
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => Some(()),
            Op::Undef => self.result(instruction).map(drop),
            Op::FunctionCall => self.call(instruction),
            Op::DemoteToHelperInvocation => self.emit(Step::Demote),
            Op::IsHelperInvocationEXT => self.result(instruction).and_then(|to| self.emit(Step::IsHelper(to.slot))),
            Op::ExtInst if instruction.ext_set() == Some(ExtSet::Unknown) => None,
            Op::ExtInst => self.extended(instruction),
            Op::ImageTexelPointer => self.image(instruction),
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => self.atomic(instruction),
            Op::ConvertUToAccelerationStructureKHR => self.acceleration_structure_at(instruction),
            _ if (Op::CooperativeMatrixLoadKHR..=Op::CooperativeMatrixLengthKHR).contains(&op) => {
                self.cooperative(instruction)
            }
            _ if (Op::CooperativeMatrixLoadNV..=Op::CooperativeMatrixLengthNV).contains(&op) => {
                self.cooperative(instruction)
            }
            _ if is_call(op) => self.call_out(instruction),
            _ => match op.class()? {
                Class::Memory => self.memory(instruction),
                Class::Atomic => self.atomic(instruction),
                Class::Composite => self.composite(instruction),
                Class::Image => self.image(instruction),
                Class::Derivative => self.derivative(instruction),
                Class::Barrier | Class::Group | Class::NonUniform => self.collective(instruction),
                _ => self.arithmetic(instruction),
            },
        }
    }

    pub fn emit(&mut self, step: Step) -> Option<()> {
        if self.purpose == Purpose::Following {
            self.program.steps.push(Step::Follow);
            self.program.origins.push(self.origin);
        }
        self.program.steps.push(step);
        self.program.origins.push(self.origin);
        Some(())
    }

    /// Charges for an instruction that moves this many lanes.
    pub fn charge(&mut self, lanes: u32) {
        self.cost = self.cost.saturating_add(lanes / 32);
    }

    /// New registers, which start undefined.
    pub fn allocate(&mut self, lanes: u32) -> Option<Slot> {
        self.budget.claim(u64::from(lanes) * size_of::<Lane>() as u64)?;
        let slot = self.program.registers.len();
        self.program.registers.resize(slot + lanes as usize, None);
        slot.try_into().ok()
    }

    pub fn constant(&mut self, lanes: &[Lane]) -> Option<Slot> {
        let slot = self.allocate(lanes.len() as u32)?;
        self.program.registers[slot as usize..].copy_from_slice(lanes);
        Some(slot)
    }

    /// An id's registers, allotted when it is first mentioned.
    pub fn value(&mut self, id: u32) -> Option<Value> {
        if let Some(&value) = self.values.get(&id) {
            return Some(value);
        }
        let (definition, ty) = (self.globals.module.definition(id)?, self.globals.type_of(id)?);
        let is_variable = matches!(definition.op(), Op::Variable | Op::UntypedVariableKHR);
        let is_global = definition.op().is_constant() || is_variable && definition.arg(0) != StorageClass::Function.0;
        let constant = self.globals.constants.get(&id);
        let slot = match constant {
            Some(lanes) => self.constant(lanes)?,
            None => self.allocate(self.types[ty].lanes)?,
        };
        if let (Some(lanes), Some(scalar), false) = (constant, self.types.scalar(ty), is_variable) {
            self.program.constants.extend(lanes.iter().flatten().map(|&lane| (scalar, lane)));
        }
        let mut is_port = false;
        if is_global && is_variable {
            for (_, port) in self.port_variables.iter().zip(&mut self.program.ports).filter(|(owner, _)| **owner == id)
            {
                (port.used, is_port) = (true, true);
                if constant.is_none() {
                    port.link = Link::Address(slot);
                }
            }
        }
        if is_global && constant.is_none() && !is_port || definition.op() == Op::Function {
            return None;
        }
        let declared = || self.types.pointer(ty)?.pointee;
        let value = Value { slot, ty, pointee: self.globals.pointees.get(&id).copied().or_else(declared) };
        self.values.insert(id, value);
        Some(value)
    }

    pub fn result(&mut self, instruction: Instruction<'_>) -> Option<Value> {
        self.value(instruction.result_id())
    }

    pub fn shaped(&self, value: Value) -> Option<Lanes> {
        Some(Lanes { slot: value.slot, shape: self.types.shape(value.ty)? })
    }

    pub fn lanes(&mut self, id: u32) -> Option<Lanes> {
        let value = self.value(id)?;
        self.shaped(value)
    }

    pub fn slot(&mut self, id: u32) -> Option<Slot> {
        self.value(id).map(|value| value.slot)
    }

    pub fn set_pointee(&mut self, id: u32, pointee: Option<TypeId>) -> Option<()> {
        self.values.get_mut(&id).map(|value| value.pointee = pointee)
    }

    /// Makes the result another name for registers that already hold it. That is sound because their definition
    /// dominates the result's.
    pub fn forward(&mut self, instruction: Instruction<'_>, from: Slot) -> Option<()> {
        let ty = self.types.of(instruction.type_id())?;
        // A phi may have mentioned the result already.
        if let Some(known) = self.values.get(&instruction.result_id()) {
            return self.copy(&[Move { to: known.slot, from, lanes: self.types[ty].lanes }]);
        }
        let pointee = if let Kind::Pointer(pointer) = self.types[ty].kind { pointer.pointee } else { None };
        self.values.insert(instruction.result_id(), Value { slot: from, ty, pointee });
        Some(())
    }

    pub fn add_moves(&mut self, moves: &[Move]) -> Range<u32> {
        let start = self.program.moves.len();
        for &next in moves {
            self.charge(next.lanes);
            match self.program.moves[start..].last_mut() {
                Some(last) if last.to + last.lanes == next.to && last.from + last.lanes == next.from => {
                    last.lanes += next.lanes;
                }
                _ => self.program.moves.push(next),
            }
        }
        start as u32..self.program.moves.len() as u32
    }

    pub fn copy(&mut self, moves: &[Move]) -> Option<()> {
        let moves = self.add_moves(moves);
        self.emit(Step::Moves(moves))
    }

    /// Fills registers from single lanes.
    pub fn gather(&mut self, to: Slot, from: &[Slot]) -> Option<()> {
        self.copy(&(to..).zip(from).map(|(to, &from)| Move { to, from, lanes: 1 }).collect::<Vec<_>>())
    }

    /// An optional operand's register.
    pub fn slot_or_zero(&mut self, id: u32) -> Option<Slot> {
        if id == 0 { Some(ZERO) } else { self.slot(id) }
    }
}
