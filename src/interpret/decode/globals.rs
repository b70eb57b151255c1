//! What a module declares outside its functions, for one choice of specialization constants.

use rustc_hash::FxHashMap;

use super::annotations::{Annotations, Target};
use super::types::{Kind, TypeId, Types};
use crate::binary::{Instruction, Module};
use crate::eval::Lane;
use crate::grammar::{AddressingModel, Capability, Decoration, LinkageType, Op, StorageClass};
use crate::interpret::memory::{AddressSpace, Bytes, Owner};
use crate::interpret::program::{Declared, Key, Link, Port, Qualifiers, Space, Variable};

pub struct Globals<'m> {
    pub module: &'m Module<'m>,
    pub types: Types,
    pub is_kernel: bool,
    pub specializations: Vec<Specialization>,
    /// The starting contents of each [`Space`].
    pub initial: [Bytes; 3],
    pub notes: Annotations<'m>,
    /// Constants, and the addresses of the module's own variables.
    pub(super) constants: FxHashMap<u32, Vec<Lane>>,
    pub(super) variables: Vec<Variable>,
    /// With the id of the variable that each is, or is part of.
    pub ports: Vec<(u32, Port)>,
    /// Pointees that their pointers' types do not give.
    pub(super) pointees: FxHashMap<u32, TypeId>,
    pub(super) budget: Budget,
    /// Each storage class with the qualifiers that some variable in it has.
    qualified: Vec<(StorageClass, Qualifiers)>,
}

/// What is left of the memory that a run may use.
#[derive(Clone, Copy)]
pub struct Budget {
    room: u64,
    /// Something was left out for lack of room.
    pub overflowed: bool,
}

impl Budget {
    pub fn claim(&mut self, bytes: u64) -> Option<usize> {
        self.overflowed |= bytes > self.room;
        self.room = self.room.checked_sub(bytes)?;
        bytes.try_into().ok()
    }
}

#[derive(Clone)]
pub struct Specialization {
    pub id: u32,
    pub name: Option<String>,
    pub ty: TypeId,
    pub value: u64,
}

impl<'m> Globals<'m> {
    /// `specialized` gives values by SpecId. A declaration that the interpreter lacks is left out, and is only
    /// missed if something that runs uses it.
    pub fn new(module: &'m Module<'m>, specialized: &[(u32, u64)], max_bytes: u64) -> Self {
        let declarations = module.instructions().take_while(|instruction| instruction.op() != Op::Function);
        let declares = |op, word| declarations.clone().any(|it| it.op() == op && it.arg(0) == word);
        let is_narrow = declares(Op::MemoryModel, AddressingModel::Physical32.0);
        let mut globals = Self {
            module,
            types: Types::new(if is_narrow { AddressSpace::NARROW } else { AddressSpace::WIDE }),
            is_kernel: declares(Op::Capability, Capability::Kernel.0),
            specializations: Vec::new(),
            initial: Default::default(),
            notes: Annotations::new(module),
            constants: FxHashMap::default(),
            variables: Vec::new(),
            ports: Vec::new(),
            pointees: FxHashMap::default(),
            budget: Budget { room: max_bytes, overflowed: false },
            qualified: Vec::new(),
        };
        for declaration in declarations {
            globals.declare(declaration, specialized);
        }
        globals.types.resolve_pointers(globals.is_kernel);
        for variable in module.instructions().filter(|it| matches!(it.op(), Op::Variable | Op::UntypedVariableKHR)) {
            let entry = (StorageClass(variable.arg(0)), globals.types.possible_qualifiers(globals.declared(variable)));
            if !globals.qualified.contains(&entry) {
                globals.qualified.push(entry);
            }
        }
        globals
    }

    /// All that a pointer of this class may meet.
    pub(super) fn qualifiers_in(&self, storage: StorageClass) -> Qualifiers {
        let reachable =
            self.qualified.iter().filter(|(class, _)| *class == storage || storage == StorageClass::Generic);
        reachable.map(|(_, qualifiers)| *qualifiers).collect()
    }

    /// For an array of descriptors, of one of them.
    pub(super) fn declared(&self, variable: Instruction<'_>) -> Declared {
        let id = variable.result_id();
        let ty = self.pointees.get(&id).copied().or_else(|| self.types.of(self.contents(variable)?.0));
        Declared { qualifiers: self.notes.qualifiers(Target::id(id)), ty: ty.map(|ty| self.types.descriptors(ty).0) }
    }

    fn declare(&mut self, declaration: Instruction<'_>, specialized: &[(u32, u64)]) -> Option<()> {
        let number = |id: u32| *self.constants.get(&id)?.first()?;
        match declaration.op() {
            Op::TypeForwardPointer => {
                self.types.declare(self.module.definition(declaration.arg(0))?, &number, &self.notes)
            }
            Op::Variable | Op::UntypedVariableKHR => self.declare_variable(declaration),
            op if op.is_type() => self.types.declare(declaration, &number, &self.notes),
            op if op.is_constant() || op == Op::Undef => self.declare_constant(declaration, specialized),
            _ => None,
        }
    }

    /// The value of a scalar constant.
    pub(super) fn number(&self, id: u32) -> Option<u64> {
        *self.constants.get(&id)?.first()?
    }

    pub(super) fn type_of(&self, id: u32) -> Option<TypeId> {
        self.types.of(self.module.definition(id)?.type_id())
    }

    /// What a variable holds, and its initializer's id or zero.
    pub(super) fn contents(&self, variable: Instruction<'_>) -> Option<(u32, u32)> {
        Some(match variable.op() {
            Op::Variable => (self.module.definition(variable.type_id())?.arg(1), variable.arg(1)),
            _ => (variable.arg(1), variable.arg(2)),
        })
    }

    fn declare_variable(&mut self, variable: Instruction<'_>) -> Option<()> {
        let (id, storage) = (variable.result_id(), StorageClass(variable.arg(0)));
        let (type_id, initializer) = self.contents(variable)?;
        let ty = self.types.stored_in(storage, self.types.of(type_id)?);
        self.pointees.insert(id, ty);
        let space = match storage {
            StorageClass::Input | StorageClass::Output | StorageClass::Private => Space::Invocation,
            StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR | StorageClass::HitAttributeKHR => {
                Space::Invocation
            }
            StorageClass::Workgroup => Space::Workgroup,
            _ => match self.outside_key(id, storage, ty, initializer != 0) {
                Some(key) => return self.declare_resource(id, type_id, key, ty),
                None if matches!(storage, StorageClass::UniformConstant | StorageClass::CrossWorkgroup) => {
                    Space::Module
                }
                None => return None,
            },
        };
        let size = self.budget.claim(self.types[ty].size)?;
        let memory = &mut self.initial[space as usize];
        // Workgroup blocks all lie over each other.
        let overlaid = space == Space::Workgroup && matches!(self.types[ty].kind, Kind::Struct { is_block: true, .. });
        let start = if overlaid { 0 } else { memory.len() };
        memory.resize(memory.len().max(start + size));
        if initializer != 0 {
            for (leaf, &lane) in self.types.leaves(ty, 0).iter().zip(self.constants.get(&initializer)?) {
                memory.write(start + leaf.offset, leaf.scalar, lane);
            }
        }
        if matches!(storage, StorageClass::Input | StorageClass::Output) {
            self.declare_stage_ports(id, type_id, storage == StorageClass::Input, start)?;
        }
        if storage == StorageClass::HitAttributeKHR {
            self.ports
                .push((id, Port::new(Key::HitAttributes, self.notes.name(Target::id(id)), ty, Link::Local(start))));
        }
        self.constants.insert(id, vec![Some(self.types.addresses.address(Owner::Variable(self.variables.len()))?)]);
        let (declared, is_output) = (self.declared(variable), storage == StorageClass::Output);
        self.variables.push(Variable { space, start, size, declared, is_output });
        Some(())
    }

    fn outside_key(&self, id: u32, storage: StorageClass, ty: TypeId, is_initialized: bool) -> Option<Key> {
        match storage {
            StorageClass::PushConstant => return Some(Key::PushConstants),
            StorageClass::ShaderRecordBufferKHR => return Some(Key::ShaderRecord),
            StorageClass::IncomingRayPayloadKHR
            | StorageClass::IncomingCallableDataKHR
            | StorageClass::TaskPayloadWorkgroupEXT => return Some(Key::Payload),
            _ => {}
        }
        let Some(binding) = self.notes.get(id, Decoration::Binding) else {
            let Some((name, linkage)) = self.notes.linkage(id) else {
                return self.unique_name(id, storage).filter(|_| !self.is_kernel && !is_initialized).map(Key::Linked);
            };
            let may_change = storage == StorageClass::CrossWorkgroup && !self.notes.has(id, Decoration::Constant);
            return (linkage == LinkageType::Import || may_change).then_some(Key::Linked(name));
        };
        let set = self.notes.get(id, Decoration::DescriptorSet).unwrap_or(0);
        Some(match self.types[self.types.descriptors(ty).0].kind {
            Kind::Image(_) | Kind::SampledImage(_) => Key::Image { set, binding },
            Kind::Sampler => Key::Sampler { set, binding },
            _ => Key::Buffer { set, binding },
        })
    }

    /// Outside Vulkan a variable need have no binding or location. It then goes by its name, and the first of its
    /// storage class that has none goes by the class's.
    pub(super) fn unique_name(&self, id: u32, storage: StorageClass) -> Option<String> {
        let name = self.notes.name(Target::id(id)).unwrap_or_else(|| storage.to_string());
        let key = Key::Linked(name.clone());
        self.ports.iter().all(|(_, port)| port.key != key && port.name.as_ref() != Some(&name)).then_some(name)
    }

    fn declare_resource(&mut self, id: u32, type_id: u32, key: Key, ty: TypeId) -> Option<()> {
        let name = self.notes.name(Target::id(id)).or_else(|| self.notes.name(Target::id(type_id)));
        let (ty, descriptors) = self.types.descriptors(ty);
        let alias_group =
            self.notes.get(id, Decoration::Aliased).filter(|_| descriptors == 1 && !self.types.is_handle(ty));
        let qualifiers = self.notes.qualifiers(Target::id(id));
        self.ports.push((id, Port { descriptors, alias_group, qualifiers, ..Port::new(key, name, ty, Link::None) }));
        Some(())
    }
}
