//! What each instruction does to memory, as far as that decides whether it can be read in another place.

use rustc_hash::FxHashMap;

use super::places::is_chain;
use super::{Role, View};
use crate::binary::Instruction;
use crate::grammar::{Class, Decoration, ExtSet, MemoryAccess, Op, StorageClass};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Access {
    /// A path to a part of something that never changes, or an address: it reads as a name does.
    Path,
    Pure,
    Read,
    /// It writes, or involves other invocations, or is not known.
    #[default]
    Effect,
}

/// What a pointer points into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Memory {
    ReadOnly,
    /// A variable of the function itself.
    Local,
    /// A `BufferBlock`, which can be written though its storage class is `Uniform`. Types have this too.
    Buffer,
    #[default]
    Other,
}

/// Whether these memory operands ask for more than an alignment.
pub fn is_qualified(operands: u32) -> bool {
    operands & !MemoryAccess::Aligned.0 != 0
}

impl View<'_> {
    pub(super) fn classify_accesses(&mut self) {
        for inst in self.module.instructions() {
            self.nodes[inst.index()].memory = self.memory_of(inst);
            self.nodes[inst.index()].access = self.access_of(inst);
            self.follow_pointers(inst);
        }
        self.find_calls_with_effects();
    }

    fn follow_pointers(&mut self, inst: Instruction<'_>) {
        match inst.op() {
            Op::Variable | Op::FunctionParameter => self.nodes[inst.index()].root = Some(inst.index()),
            op if is_chain(op) => self.nodes[inst.index()].root = self.root(inst.arg(0)),
            op if op == Op::Load || self.nodes[inst.index()].role == Role::Hidden => {}
            _ => {
                for id in inst.used_ids() {
                    self.root(id).into_iter().for_each(|root| self.nodes[root].may_be_written = true);
                }
            }
        }
    }

    pub(super) fn root(&self, pointer: u32) -> Option<usize> {
        self.node(pointer)?.root
    }

    fn memory(&self, id: u32) -> Memory {
        self.node(id).map_or(Memory::Other, |node| node.memory)
    }

    fn memory_of(&self, inst: Instruction<'_>) -> Memory {
        match inst.op() {
            Op::TypeStruct if self.is_decorated(inst.result_id(), Decoration::BufferBlock) => Memory::Buffer,
            Op::TypeArray | Op::TypeRuntimeArray | Op::CopyObject => self.memory(inst.arg(0)),
            Op::TypePointer => self.memory(inst.arg(1)),
            op if is_chain(op) => self.memory(inst.arg(0)),
            Op::Variable if !self.is_decorated(inst.result_id(), Decoration::Volatile) => {
                match StorageClass(inst.arg(0)) {
                    StorageClass::Function => Memory::Local,
                    StorageClass::Uniform if self.memory(inst.type_id()) == Memory::Buffer => Memory::Buffer,
                    StorageClass::Uniform
                    | StorageClass::UniformConstant
                    | StorageClass::Input
                    | StorageClass::PushConstant => Memory::ReadOnly,
                    _ => Memory::Other,
                }
            }
            _ => Memory::Other,
        }
    }

    fn access_of(&self, inst: Instruction<'_>) -> Access {
        let is_pointer =
            |id| self.type_of(id).is_some_and(|ty| matches!(ty.op(), Op::TypePointer | Op::TypeUntypedPointerKHR));
        match (inst.op(), inst.op().class()) {
            (Op::Load, _) if is_qualified(inst.arg(1)) => Access::Effect,
            (Op::Load, _) if self.memory(inst.arg(0)) == Memory::ReadOnly => Access::Path,
            (Op::Load | Op::FunctionCall, _) => Access::Read,
            (Op::VectorShuffle, _) if inst.arg(0) == inst.arg(1) => Access::Path,
            (Op::CompositeExtract | Op::CopyObject | Op::Image | Op::String, _) => Access::Path,
            (op, _) if is_chain(op) || op.is_constant() => Access::Path,
            (Op::ExtInst, _) => match inst.ext_set() {
                Some(ExtSet::Glsl | ExtSet::OpenCl) if !inst.used_ids().any(is_pointer) => Access::Pure,
                _ => Access::Effect,
            },
            (
                Op::Variable | Op::Undef | Op::ArrayLength | Op::FunctionParameter | Op::Function | Op::FunctionEnd,
                _,
            ) => Access::Pure,
            (op, Some(Class::ControlFlow)) if !op.is_abort() || op == Op::Unreachable => Access::Pure,
            (Op::SampledImage | Op::ImageTexelPointer, _) => Access::Pure,
            (_, Some(Class::Image)) if inst.result_id() != 0 => Access::Read,
            (_, Some(Class::Arithmetic | Class::Bit | Class::RelationalAndLogical)) => Access::Pure,
            (_, Some(Class::Conversion | Class::Composite | Class::Derivative)) => Access::Pure,
            _ => Access::Effect,
        }
    }

    /// A call only reads, unless its function has no body or does more than write its own variables.
    fn find_calls_with_effects(&mut self) {
        // For each function, its calls and the functions that they are in.
        let mut calls: FxHashMap<u32, Vec<(usize, u32)>> = FxHashMap::default();
        let (mut with_effects, mut function, mut has_body) = (Vec::new(), 0, false);
        for inst in self.module.instructions().skip(self.code_start) {
            let node = &self.nodes[inst.index()];
            match inst.op() {
                Op::Function => (function, has_body) = (inst.result_id(), false),
                Op::Label => has_body = true,
                Op::FunctionEnd if !has_body => with_effects.push(function),
                Op::FunctionCall => calls.entry(inst.arg(0)).or_default().push((inst.index(), function)),
                Op::Store if self.memory(inst.arg(0)) == Memory::Local => {}
                _ if node.access == Access::Effect && node.role != Role::Hidden => with_effects.push(function),
                _ => {}
            }
        }
        while let Some(function) = with_effects.pop() {
            for (call, caller) in calls.remove(&function).unwrap_or_default() {
                self.nodes[call].access = Access::Effect;
                with_effects.push(caller);
            }
        }
    }
}
