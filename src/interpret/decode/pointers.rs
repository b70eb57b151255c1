//! Variables, access chains, loads, stores and atomics.

use super::decoder::{Decoder, Value};
use super::types::{Form, Kind, TypeId};
use crate::binary::Instruction;
use crate::eval::{Code, Lanewise, Operation, Scalar, Shape};
use crate::grammar::{FPRoundingMode, GlslOp, Op, OpenClOp, StorageClass};
use crate::interpret::memory::Owner;
use crate::interpret::program::{Access, Declared, Index, Lanes, ONE, Slot, Space, Step, Variable, ZERO};

impl Decoder<'_> {
    pub fn memory(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let args = instruction.args();
        match instruction.op() {
            Op::Variable | Op::UntypedVariableKHR => self.variable(instruction),
            Op::Load => self.load(instruction, args[0]),
            Op::Store => self.store(args[0], args[1]),
            Op::CopyMemory => {
                let (to, from) = (self.value(args[0])?, self.value(args[1])?);
                let ty = from.pointee.or(to.pointee)?;
                let value = self.allocate(self.types[ty].lanes)?;
                let load = self.access(value, from.slot, ty)?;
                let store = self.access(value, to.slot, to.pointee.unwrap_or(ty))?;
                self.emit(Step::Load(load));
                self.emit(Step::Store(store))
            }
            Op::CopyMemorySized => {
                let (to, from, size) = (self.slot(args[0])?, self.slot(args[1])?, self.slot(args[2])?);
                self.emit(Step::CopyBytes { to, from, size })
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.chain(instruction, None, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.chain(instruction, None, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => {
                self.chain(instruction, Some(self.types.of(args[0])?), false)
            }
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => {
                self.chain(instruction, Some(self.types.of(args[0])?), true)
            }
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let &[block, member] = args.last_chunk()?;
                let block = self.value(block)?;
                let stated = args.len() == 3;
                let part =
                    self.types.part(if stated { self.types.of(args[0])? } else { block.pointee? }, member.into())?;
                let (to, stride) = (self.result(instruction)?.slot, self.types[part.ty].tail_stride);
                self.emit(Step::Chain { to, base: block.slot, offset: part.offset as i64, indices: 0..0 });
                self.emit(Step::ArrayLength { to, array: to, stride })
            }
            op @ (Op::PtrEqual | Op::PtrNotEqual) => {
                let (to, from) = (self.lanes(instruction.result_id())?, self.operands(args)?);
                self.compute(0, Operation::core(if op == Op::PtrEqual { Op::IEqual } else { Op::INotEqual }), to, &from)
            }
            Op::PtrDiff => {
                let (to, from, first) =
                    (self.lanes(instruction.result_id())?, self.operands(args)?, self.value(args[0])?);
                let stride = Lanes { slot: self.constant(&[Some(self.stride(first, first.pointee)?)])?, ..from[0] };
                let distance = self.temporary(from[0].shape)?;
                self.compute(0, Operation::core(Op::ISub), distance, &from)?;
                self.compute(0, Operation::core(Op::SDiv), distance, &[distance, stride])?;
                self.compute(0, Operation::core(Op::SConvert), to, &[distance])
            }
            _ => None,
        }
    }

    /// The address of new bytes in each invocation's own memory.
    pub fn local_variable(&mut self, size: u64, declared: Declared) -> Option<u64> {
        let (size, start) = (self.budget.claim(size)?, self.program.invocation_bytes);
        self.program.invocation_bytes += size;
        self.program.variables.push(Variable { space: Space::Invocation, start, size, declared, is_output: false });
        self.types.addresses.address(Owner::Variable(self.program.variables.len() - 1))
    }

    fn variable(&mut self, variable: Instruction<'_>) -> Option<()> {
        let (type_id, initializer) = self.globals.contents(variable)?;
        let address = self.local_variable(self.types[self.types.of(type_id)?].size, self.globals.declared(variable))?;
        let slot = self.result(variable)?.slot;
        self.program.registers[slot as usize] = Some(address);
        if initializer == 0 { Some(()) } else { self.store(variable.result_id(), initializer) }
    }

    pub fn access(&mut self, value: Slot, pointer: Slot, ty: TypeId) -> Option<Access> {
        if !self.layouts.contains_key(&ty) {
            let (start, mut extent) = (self.program.cells.len() as u32, 0);
            self.types[ty].size.try_into().ok().filter(|&size: &i32| size >= 0)?;
            self.budget.claim(8 * u64::from(self.types[ty].lanes))?;
            for leaf in self.types.leaves(ty, 0) {
                self.program.cells.push((leaf.offset as u32, leaf.scalar));
                extent = extent.max(leaf.offset as u32 + leaf.scalar.bits().div_ceil(8));
            }
            self.layouts.insert(ty, (start..self.program.cells.len() as u32, extent));
        }
        let (cells, extent) = self.layouts[&ty].clone();
        self.charge(cells.len() as u32 * 4);
        Some(Access { value, pointer, cells, extent })
    }

    /// An untyped pointer reads and writes whatever the value's type is.
    fn typed_access(&mut self, value: Value, pointer: Value) -> Option<Access> {
        let is_typed = self.types.pointer(pointer.ty)?.pointee.is_some();
        self.access(value.slot, pointer.slot, if is_typed { pointer.pointee? } else { value.ty })
    }

    pub fn load(&mut self, instruction: Instruction<'_>, pointer: u32) -> Option<()> {
        let (to, pointer) = (self.result(instruction)?, self.value(pointer)?);
        if self.types.pointer(pointer.ty)?.storage == StorageClass::UniformConstant {
            // A handle is the address of its descriptor.
            let (descriptor, count) = self.types.descriptors(pointer.pointee.unwrap_or(to.ty));
            if self.types.is_handle(descriptor) && !self.globals.is_kernel {
                let lanes = self.types[descriptor].lanes;
                let (first, step) = (
                    Lanes { slot: pointer.slot, shape: self.types.shape(pointer.ty)? },
                    self.types.addresses.object_stride(),
                );
                return (0..count * lanes).try_for_each(|lane| {
                    let offset = Lanes { slot: self.constant(&[Some(u64::from(lane / lanes) * step)])?, ..first };
                    self.compute(
                        0,
                        Operation::core(Op::IAdd),
                        Lanes { slot: to.slot + lane, ..first },
                        &[first, offset],
                    )
                });
            }
        }
        let access = self.typed_access(to, pointer)?;
        self.emit(Step::Load(access))
    }

    fn store(&mut self, pointer: u32, value: u32) -> Option<()> {
        let (value, pointer) = (self.value(value)?, self.value(pointer)?);
        let access = self.typed_access(value, pointer)?;
        self.emit(Step::Store(access))
    }

    /// From one element to the next, for pointer arithmetic.
    fn stride(&self, pointer: Value, element: Option<TypeId>) -> Option<u64> {
        let stated = self.types.pointer(pointer.ty)?.stride.map(u64::from);
        stated.or_else(|| Some(self.types[element?].size))
    }

    pub fn add_index(&mut self, id: u32, stride: u64, bound: Option<u32>, picks_descriptor: bool) -> Option<()> {
        let (index, stride) = (self.lanes(id)?, stride.try_into().ok()?);
        self.program.indices.push(Index {
            slot: index.slot,
            scalar: index.shape.scalar,
            stride,
            bound,
            picks_descriptor,
        });
        Some(())
    }

    fn chain(&mut self, instruction: Instruction<'_>, stated: Option<TypeId>, has_element: bool) -> Option<()> {
        let (&base, mut ids) = instruction.args()[usize::from(stated.is_some())..].split_first()?;
        let (base, start) = (self.value(base)?, self.program.indices.len() as u32);
        let is_descriptor_array = |ty: &TypeId| self.types.descriptors(*ty).0 != *ty;
        let mut ty = base.pointee.filter(is_descriptor_array).or(stated).or(base.pointee)?;
        let mut offset = 0u64;
        if has_element {
            self.add_index(*ids.split_off_first()?, self.stride(base, Some(ty))?, None, false)?;
        }
        for &id in ids {
            let known = self.globals.number(id).and_then(|index| self.types.part(ty, index));
            match (&self.types[ty].kind, known) {
                (&Kind::Sequence { form, element, count, stride }, known)
                    if known.as_ref().is_none_or(|part| form == Form::Descriptors || part.offset > i32::MAX as u64) =>
                {
                    // C lets an index run on into the next row of an array of arrays.
                    let bound = (!self.globals.is_kernel).then_some(if count == 0 { i32::MAX as u32 } else { count });
                    self.add_index(id, stride, bound, form == Form::Descriptors)?;
                    ty = element;
                }
                (_, known) => {
                    (ty, offset) = known.and_then(|part| Some((part.ty, offset.checked_add(part.offset)?)))?
                }
            }
        }
        let (to, indices) = (self.result(instruction)?.slot, start..self.program.indices.len() as u32);
        if stated.is_none() {
            self.set_pointee(instruction.result_id(), Some(ty));
        }
        self.emit(Step::Chain { to, base: base.slot, offset: offset.try_into().ok()?, indices })
    }

    /// The `vload` and `vstore` families.
    pub fn vector_access(&mut self, instruction: Instruction<'_>, op: OpenClOp, operands: &[u32]) -> Option<()> {
        use OpenClOp as C;
        let is_load = matches!(op, C::vloadn | C::vload_half | C::vload_halfn | C::vloada_halfn);
        let (value, rest) = if is_load { (instruction.result_id(), operands) } else { (operands[0], &operands[1..]) };
        let (value, base) = (self.lanes(value)?, self.slot(rest[1])?);
        let is_half = !matches!(op, C::vloadn | C::vstoren);
        let stored = if is_half { self.temporary(Shape { scalar: Scalar::F16, ..value.shape })? } else { value };
        let (count, size) = (u32::from(value.shape.rows), stored.shape.scalar.bits() / 8);
        let is_aligned = matches!(op, C::vloada_halfn | C::vstorea_halfn | C::vstorea_halfn_r);
        let stride = size * if is_aligned { count.next_power_of_two() } else { count };

        let (pointer, index) = (self.allocate(1)?, self.program.indices.len() as u32);
        self.add_index(rest[0], stride.into(), None, false)?;
        self.emit(Step::Chain { to: pointer, base, offset: 0, indices: index..index + 1 });
        let first = self.program.cells.len() as u32;
        self.program.cells.extend((0..count).map(|lane| (lane * size, stored.shape.scalar)));
        let access = Access { value: stored.slot, pointer, cells: first..first + count, extent: count * size };
        let rounding = rest.get(2).filter(|_| !is_load).map(|&mode| FPRoundingMode(mode));
        let convert = Operation { rounding, ..Operation::core(Op::FConvert) };
        if is_load {
            self.emit(Step::Load(access));
            return if is_half { self.compute(0, convert, value, &[stored]) } else { Some(()) };
        }
        if is_half {
            self.compute(0, convert, stored, &[value])?;
        }
        self.emit(Step::Store(access))
    }

    pub fn atomic(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (op, arg) = (instruction.op(), |index| instruction.arg(index));
        let pointer = self.slot(arg(0))?;
        let flag = Shape::vector(Scalar::I32, 1);
        let to = match op {
            Op::AtomicLoad => return self.load(instruction, arg(0)),
            Op::AtomicStore => return self.store(arg(0), arg(3)),
            Op::AtomicFlagTestAndSet | Op::AtomicFlagClear => self.temporary(flag)?,
            _ => self.lanes(instruction.result_id()).filter(|to| to.shape.lanes() == 1)?,
        };
        let (value, comparator) = match op {
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (self.slot(arg(4))?, Some(self.slot(arg(5))?)),
            Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicFlagTestAndSet => (ONE, None),
            _ => (self.slot_or_zero(arg(3))?, None),
        };
        let combine =
            atomic_operation(op).and_then(|code| Lanewise::new(Operation::new(code), to.shape, &[to.shape; 2]));
        self.emit(Step::Atomic { to, pointer, value, comparator, combine });
        if op == Op::AtomicFlagTestAndSet {
            let was_set = self.lanes(instruction.result_id())?;
            self.compute(0, Operation::core(Op::INotEqual), was_set, &[to, Lanes { slot: ZERO, shape: flag }])?;
        }
        Some(())
    }
}

/// `None` for the instructions that exchange.
fn atomic_operation(op: Op) -> Option<Code> {
    Some(match op {
        Op::AtomicIAdd | Op::AtomicIIncrement => Code::Core(Op::IAdd),
        Op::AtomicISub | Op::AtomicIDecrement => Code::Core(Op::ISub),
        Op::AtomicAnd => Code::Core(Op::BitwiseAnd),
        Op::AtomicOr => Code::Core(Op::BitwiseOr),
        Op::AtomicXor => Code::Core(Op::BitwiseXor),
        Op::AtomicFAddEXT => Code::Core(Op::FAdd),
        Op::AtomicSMin => Code::Glsl(GlslOp::SMin),
        Op::AtomicSMax => Code::Glsl(GlslOp::SMax),
        Op::AtomicUMin => Code::Glsl(GlslOp::UMin),
        Op::AtomicUMax => Code::Glsl(GlslOp::UMax),
        Op::AtomicFMinEXT => Code::Glsl(GlslOp::NMin),
        Op::AtomicFMaxEXT => Code::Glsl(GlslOp::NMax),
        _ => return None,
    })
}
