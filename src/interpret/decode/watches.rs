//! Puts a [`Watch`] after each instruction that makes a promise or may be an event. All others run at full speed.

use super::decoder::Decoder;
use crate::analysis::is_atomic;
use crate::binary::Instruction;
use crate::grammar::{Decoration, ImageOperands, MemoryAccess, Op, OperandKind, Scope, StorageClass};
use crate::interpret::program::{
    Company, ImageAction, ImageStep, Lanes, Mode, Qualifiers, Reach, Slot, Step, Touch, Watch, ZERO,
};

impl Decoder<'_> {
    fn watch(&mut self, watch: Watch) -> Option<()> {
        self.program.compares_invocations |= matches!(watch, Watch::Uniform { .. } | Watch::Descriptor { .. });
        self.emit(Step::Watch(Box::new(watch)))
    }

    /// Watches an instruction whose steps, from `first` on, have just been emitted.
    pub fn watch_instruction(&mut self, instruction: Instruction<'_>, first: usize) -> Option<()> {
        let (op, arg) = (instruction.op(), |index| instruction.arg(index));
        match op {
            Op::Variable | Op::UntypedVariableKHR => return Some(()),
            Op::MemoryBarrier => self.watch_barrier(op, [0, arg(0), arg(1)])?,
            Op::ControlBarrier => self.watch_barrier(op, [arg(0), arg(1), arg(2)])?,
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => self.watch_barrier(op, [0; 3])?,
            Op::ArrayLength | Op::TraceRayKHR | Op::TraceNV => self.watch_descriptor(arg(0))?,
            Op::UntypedArrayLengthKHR | Op::RayQueryInitializeKHR => self.watch_descriptor(arg(1))?,
            Op::BitwiseFunctionINTEL if self.globals.number(arg(3)).is_none() => self.watch(Watch::NotConstant)?,
            _ => self.watch_accesses(instruction, first)?,
        }
        self.watch_no_wrap(instruction)?;
        self.watch_uniform(instruction.result_id())
    }

    fn watch_barrier(&mut self, op: Op, ids: [u32; 3]) -> Option<()> {
        let operands = [self.slot_or_zero(ids[0])?, self.slot_or_zero(ids[1])?, self.slot_or_zero(ids[2])?];
        self.watch(Watch::Barrier { op, operands })
    }

    fn watch_no_wrap(&mut self, instruction: Instruction<'_>) -> Option<()> {
        for (promise, signed) in [(Decoration::NoSignedWrap, true), (Decoration::NoUnsignedWrap, false)] {
            if !self.globals.notes.has(instruction.result_id(), promise) {
                continue;
            }
            let (op, operands) = match instruction.op() {
                op @ (Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical) => {
                    (op, [self.lanes(instruction.arg(0))?, self.lanes(instruction.arg(1))?])
                }
                Op::SNegate => {
                    let value = self.lanes(instruction.arg(0))?;
                    let zeros = self.constant(&vec![Some(0); value.shape.lanes()])?;
                    (Op::ISub, [Lanes { slot: zeros, ..value }, value])
                }
                _ => continue,
            };
            self.watch(Watch::NoWrap { op, signed, operands })?;
        }
        Some(())
    }

    pub fn watch_uniform(&mut self, id: u32) -> Option<()> {
        let notes = &self.globals.notes;
        let scope = match notes.get(id, Decoration::UniformId) {
            Some(scope) => Scope(self.globals.number(scope)? as u32),
            None if notes.has(id, Decoration::Uniform) => Scope::Subgroup,
            None => return Some(()),
        };
        let company = match scope {
            Scope::Invocation | Scope::ShaderCallKHR => return Some(()),
            Scope::Subgroup => Company::Subgroup,
            _ => Company::Workgroup,
        };
        let value = self.value(id)?;
        self.watch(Watch::Uniform { value: value.slot, lanes: self.types[value.ty].lanes, company })
    }

    /// The storage class of what a pointer or a handle leads to.
    fn storage(&self, id: u32) -> Option<StorageClass> {
        let storage = self.types.pointer(self.globals.type_of(id)?).map(|pointer| pointer.storage);
        Some(storage.filter(|&storage| storage != StorageClass::Image).unwrap_or(StorageClass::UniformConstant))
    }

    fn watch_descriptor(&mut self, id: u32) -> Option<()> {
        let bound = [StorageClass::UniformConstant, StorageClass::Uniform, StorageClass::StorageBuffer];
        let is_exempt = self.globals.is_kernel || self.globals.notes.has(id, Decoration::NonUniform);
        if is_exempt || !bound.contains(&self.storage(id)?) {
            return Some(());
        }
        let (provenance, value) = (self.provenance(id)?, self.value(id)?);
        let lanes = if provenance.may_vary { self.types[value.ty].lanes } else { 0 };
        (value.slot..value.slot + lanes)
            .try_for_each(|address| self.watch(Watch::Descriptor { address, is_marked_earlier: provenance.is_marked }))
    }

    /// The steps tell what is accessed, and the instruction through which operand and with which qualifiers.
    fn watch_accesses(&mut self, instruction: Instruction<'_>, first: usize) -> Option<()> {
        let order = match is_atomic(instruction.op()) {
            true => Some([self.slot(instruction.arg(1))?, self.slot(instruction.arg(2))?]),
            false => None,
        };
        for step in first..self.program.steps.len() {
            if matches!(self.program.steps[step], Step::Image(_)) && instruction.op() != Op::ImageTexelPointer {
                self.watch_descriptor(instruction.arg(0))?;
            }
            for (mode, address, reach) in self.accesses(step)? {
                let Some(id) = self.accessed_operand(instruction, mode) else { continue };
                if matches!(reach, Reach::Bytes(_)) {
                    self.watch_descriptor(id)?;
                }
                let qualifiers = stated_qualifiers(instruction, mode);
                self.watch_touch(id, Touch { mode, address, reach, qualifiers, variable: None, order })?;
            }
        }
        Some(())
    }

    fn accesses(&mut self, step: usize) -> Option<Vec<(Mode, Slot, Reach)>> {
        let (mode, address, bytes) = match &self.program.steps[step] {
            Step::Load(access) => (Mode::Read, access.pointer, access.extent),
            Step::Store(access) => (Mode::Write, access.pointer, access.extent),
            Step::Atomic { to, pointer, .. } => (Mode::Update, *pointer, to.shape.scalar.bits() / 8),
            &Step::CopyBytes { to, from, size } => {
                return Some(vec![(Mode::Read, from, Reach::Bytes(size)), (Mode::Write, to, Reach::Bytes(size))]);
            }
            Step::Image(step) => return Some(texel_access(step).into_iter().collect()),
            _ => return Some(Vec::new()),
        };
        Some(vec![(mode, address, Reach::Bytes(self.size_register(bytes)?))])
    }

    /// One register for each size, however many accesses have it.
    fn size_register(&mut self, bytes: u32) -> Option<Slot> {
        if let Some(&slot) = self.sizes.get(&bytes) {
            return Some(slot);
        }
        let slot = if bytes == 0 { ZERO } else { self.constant(&[Some(bytes.into())])? };
        self.sizes.insert(bytes, slot);
        Some(slot)
    }

    /// `None` for the accesses that a call out of the shader makes for itself.
    fn accessed_operand(&self, instruction: Instruction<'_>, mode: Mode) -> Option<u32> {
        let is_pointer = |id: &u32| self.globals.type_of(*id).is_some_and(|ty| self.types.pointer(ty).is_some());
        match instruction.op() {
            Op::CopyMemory | Op::CopyMemorySized if mode == Mode::Read => Some(instruction.arg(1)),
            Op::ExtInst => instruction.used_ids().find(is_pointer),
            op if super::calls::is_call(op) => None,
            _ => Some(instruction.arg(0)),
        }
    }

    fn watch_touch(&mut self, id: u32, mut touch: Touch) -> Option<()> {
        let provenance = self.provenance(id)?;
        (touch.variable, touch.qualifiers) = (provenance.variable, touch.qualifiers | provenance.qualifiers);
        let mut possible = touch.qualifiers
            | match touch.variable {
                Some(declared) => self.types.possible_qualifiers(declared),
                None => self.globals.qualifiers_in(self.storage(id)?),
            };
        if touch.mode == Mode::Read {
            possible.remove(Qualifiers::READ_ONLY);
        }
        if possible.is_empty() && touch.order.is_none() { Some(()) } else { self.watch(Watch::Touch(touch)) }
    }
}

fn texel_access(step: &ImageStep) -> Option<(Mode, Slot, Reach)> {
    let mode = match step.action {
        ImageAction::Write => Mode::Write,
        ImageAction::Look(op) if op != Op::ImageQueryLod => Mode::Read,
        _ => return None,
    };
    Some((mode, step.image, Reach::Texel(step.coordinate)))
}

/// Of two sets of memory operands, the second is the source's.
fn stated_qualifiers(instruction: Instruction<'_>, mode: Mode) -> Qualifiers {
    let masks = |wanted: OperandKind| {
        let operands = instruction.args().iter().zip(instruction.arg_kinds());
        operands.filter(move |(_, kind)| **kind == wanted).map(|(&mask, _)| mask)
    };
    let mut memory = masks(OperandKind::MemoryAccess);
    let memory = if mode == Mode::Read { memory.next_back() } else { memory.next() }.unwrap_or(0);
    let image = masks(OperandKind::ImageOperands).next().unwrap_or(0);
    let mut qualifiers = Qualifiers::empty();
    qualifiers
        .set(Qualifiers::VOLATILE, memory & MemoryAccess::Volatile.0 | image & ImageOperands::VolatileTexel.0 != 0);
    qualifiers.set(Qualifiers::COHERENT, memory & MemoryAccess::NonPrivatePointer.0 != 0);
    qualifiers
}
