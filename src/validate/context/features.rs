//! The capabilities and extensions that a module declares.

use rustc_hash::FxHashSet;

use super::Context;
use crate::binary::Instruction;
use crate::grammar::{AddressingModel, Capability, Op, OperandKind, StorageClass};

#[derive(Default)]
pub struct Features {
    /// One bit for each capability, implied ones included.
    capabilities: Vec<u64>,
    extensions: FxHashSet<String>,
    /// The index after the last capability, extension, import or memory model.
    settings_end: usize,
}

impl Features {
    pub fn declare(&mut self, inst: Instruction) {
        self.settings_end = inst.index() + 1;
        match inst.op() {
            Op::ExtInstImport | Op::MemoryModel => {}
            Op::Capability => self.add(Capability(inst.arg(0))),
            Op::ConditionalCapabilityINTEL => self.add(Capability(inst.arg(1))),
            op => _ = self.extensions.insert(inst.string(usize::from(op != Op::Extension))),
        }
    }

    /// Recursion follows the grammar's implications, never the input.
    fn add(&mut self, capability: Capability) {
        let Some(enumerant) = OperandKind::Capability.enumerant(capability.0).filter(|_| !self.has(capability)) else {
            return;
        };
        let word = capability.0 as usize / 64;
        self.capabilities.resize(self.capabilities.len().max(word + 1), 0);
        self.capabilities[word] |= 1 << (capability.0 % 64);
        enumerant.availability.capabilities.iter().for_each(|&implied| self.add(implied));
    }

    #[inline]
    fn has(&self, capability: Capability) -> bool {
        self.capabilities.get(capability.0 as usize / 64).is_some_and(|word| word >> (capability.0 % 64) & 1 != 0)
    }
}

impl<'m> Context<'m> {
    /// The instructions up to the last capability, extension, import or memory model.
    pub fn settings(&self) -> impl Iterator<Item = Instruction<'m>> {
        self.module.instructions().take(self.features.settings_end)
    }

    /// Whether the capability is declared, or implied by one that is.
    pub fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.features.has(capability))
    }

    /// Whether pointers, other than PhysicalStorageBuffer ones, are not addresses.
    pub fn has_logical_addressing(&self) -> bool {
        matches!(self.addressing_model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
    }

    /// Whether a logical pointer to this storage may be chosen at run time.
    pub fn allows_variable_pointer(&self, storage: StorageClass) -> bool {
        match storage {
            StorageClass::StorageBuffer => self.has(Capability::VariablePointersStorageBuffer),
            storage => storage == StorageClass::Workgroup && self.has(Capability::VariablePointers),
        }
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.features.extensions.contains(name)
    }
}
