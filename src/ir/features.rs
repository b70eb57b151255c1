//! What the module declares, and so what a pass may create.

use super::decoration_table::DefaultFastMath;
use super::{Flags, Id, Module, Operand, Operands, Section};
use crate::binary::encode_string;
use crate::grammar::{AddressingModel, Capability, ExecutionMode, ExtSet, Op, OperandKind};

/// How freely float arithmetic may be rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum FpMode {
    /// As the module and its client API allow.
    #[default]
    Module,
    /// Only rewrites that keep every bit.
    Strict,
    /// Every rewrite, except on a shader's `NoContraction` results.
    Fast,
}

#[derive(Default)]
pub(super) struct Features {
    /// Declared or implied.
    capabilities: Vec<Capability>,
    shader: bool,
    kernel: bool,
    logical: bool,
    pub default_fast_math: DefaultFastMath,
    pub has_opaque: bool,
    pub has_shapeless_numbers: bool,
    pub memory_qualifiers: Flags,
    pub has_aliased: bool,
    pub has_memory_copies: bool,
    pub has_continued: bool,
    pub has_function_values: bool,
}

impl Module {
    pub(super) fn read_features(&mut self) {
        let mut capabilities: Vec<Capability> = Vec::with_capacity(16);
        let mut pending: Vec<Capability> = self.declared_capabilities().map(|(_, capability)| capability).collect();
        while let Some(capability) = pending.pop() {
            if let Some(enumerant) = OperandKind::Capability.enumerant(capability.0)
                && !capabilities.contains(&capability)
            {
                capabilities.push(capability);
                pending.extend(enumerant.availability.capabilities);
            }
        }
        let addressing = self.addressing_model(self.memory_model());
        let default_fast_math =
            if self.execution_modes().any(|id| self.execution_mode(id) == ExecutionMode::FPFastMathDefault) {
                DefaultFastMath::Declared
            } else if capabilities.contains(&Capability::Kernel) {
                DefaultFastMath::None
            } else {
                DefaultFastMath::All
            };
        self.features = Features {
            default_fast_math,
            shader: capabilities.contains(&Capability::Shader),
            kernel: capabilities.contains(&Capability::Kernel),
            logical: !matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64),
            capabilities,
            ..self.features
        };
    }

    /// Each `OpCapability`, with its capability.
    pub fn declared_capabilities(&self) -> impl Iterator<Item = (Id, Capability)> + '_ {
        let declarations = self.section(Section::Capabilities).filter(|&id| self.op(id) == Op::Capability);
        declarations.map(|id| (id, Capability(self.lit(id, 0))))
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.features.capabilities.contains(&capability)
    }

    /// Declares a capability, unless the module has it.
    pub fn add_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.add_to_section(Section::Capabilities, Op::Capability, Id::NONE, &[Operand::Lit(capability.0)]);
            self.read_features();
        }
    }

    /// The `OpExtension` of this name.
    pub fn extension(&self, name: &str) -> Option<Id> {
        self.section(Section::Extensions).find(|&id| self.op(id) == Op::Extension && self.string(id, 0) == name)
    }

    /// Declares an extension, unless the module has it.
    pub fn add_extension(&mut self, name: &str) {
        if self.extension(name).is_none() {
            let name: Operands = encode_string(name.as_bytes()).map(Operand::Lit).collect();
            self.add_to_section(Section::Extensions, Op::Extension, Id::NONE, &name);
        }
    }

    pub fn remove_extension(&mut self, name: &str) {
        while let Some(id) = self.extension(name) {
            self.remove(id);
        }
    }

    /// The `OpMemoryModel`: the addressing model, then the memory model.
    pub fn memory_model(&self) -> Id {
        self.section(Section::Modes).find(|&id| self.op(id) == Op::MemoryModel).unwrap_or_default()
    }

    pub fn remove_capability(&mut self, capability: Capability) {
        let declarations = self.declared_capabilities().filter(|&(_, declared)| declared == capability);
        for id in declarations.map(|(id, _)| id).collect::<Vec<_>>() {
            self.remove(id);
        }
        self.read_features();
    }

    /// Whether control flow must follow the structured rules, as in a shader.
    #[inline]
    pub fn is_structured(&self) -> bool {
        self.features.shader
    }

    #[inline]
    pub fn is_kernel(&self) -> bool {
        self.features.kernel
    }

    /// Whether pointers, device addresses aside, have no bits.
    pub fn has_logical_pointers(&self) -> bool {
        self.features.logical
    }

    /// Whether any instruction has words that the grammar does not explain.
    pub fn has_opaque(&self) -> bool {
        self.features.has_opaque
    }

    /// False if no instruction [takes a function as a value](Module::takes_function_as_value).
    pub fn may_have_function_values(&self) -> bool {
        self.features.has_function_values || self.features.has_opaque
    }

    /// Whether a long type or constant may run on into the next instruction.
    pub fn has_continued_instructions(&self) -> bool {
        self.features.has_continued
    }

    /// Whether any instruction copies memory or marks a lifetime.
    pub fn has_memory_copies(&self) -> bool {
        self.features.has_memory_copies
    }

    /// Which of [`Flags::VOLATILE`] and [`Flags::COHERENT`] anything in the module has.
    #[inline]
    pub fn memory_qualifiers(&self) -> Flags {
        self.features.memory_qualifiers
    }

    /// Whether the module says that one buffer may be reached in two ways, so that a read-only view may change.
    pub fn may_bind_twice(&self) -> bool {
        self.features.has_aliased
    }

    #[inline]
    pub fn imported_set(&self, import: Id) -> ExtSet {
        self.imports.iter().find(|(id, _)| *id == import).map_or(ExtSet::Unknown, |&(_, set)| set)
    }

    /// The import of `set`, which is added if the module lacks it.
    pub fn import(&mut self, set: ExtSet) -> Id {
        if let Some(&(id, _)) = self.imports.iter().find(|&&(id, imported)| imported == set && !self.is_dead(id)) {
            return id;
        }
        let name: Operands = encode_string(set.import_name().as_bytes()).map(Operand::Lit).collect();
        let id = self.add_to_section(Section::Imports, Op::ExtInstImport, Id::NONE, &name);
        self.imports.push((id, set));
        id
    }

    pub fn entry_points(&self) -> impl Iterator<Item = Id> + Clone + '_ {
        self.section(Section::Modes).filter(|&id| self.op(id) == Op::EntryPoint)
    }

    /// Drops from each entry point's interface the variables for which `keep(module, entry, variable)` fails.
    pub fn retain_interfaces(&mut self, keep: impl Fn(&Module, Id, Id) -> bool) {
        for entry in self.entry_points().collect::<super::Ids>() {
            let is_kept = |&(index, operand): &(usize, Operand)| !matches!(operand, Operand::Id(variable) if index > 1 && !keep(self, entry, variable));
            let kept: Operands = self.operands(entry).enumerate().filter(is_kept).map(|(_, operand)| operand).collect();
            if kept.len() < self.operand_count(entry) {
                self.set_operands(entry, &kept);
            }
        }
    }

    /// `OpExecutionMode` and `OpExecutionModeId`: the entry point, the mode, then its operands.
    pub fn execution_modes(&self) -> impl Iterator<Item = Id> + Clone + '_ {
        self.section(Section::Modes).filter(|&id| matches!(self.op(id), Op::ExecutionMode | Op::ExecutionModeId))
    }
}
