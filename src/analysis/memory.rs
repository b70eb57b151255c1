//! Kinds of memory, and what a variable's declaration says of its own.

use super::access_operands::Strictness;
use super::pointers;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::ir::{Flags, Id, Module, StructPart};

bitflags::bitflags! {
    /// Kinds of memory that can change while a module runs. Read-only memory is none of them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Memory: u8 {
        /// Function variables whose address has escaped, here or in a caller.
        const STACK = 1;
        const PRIVATE = 1 << 1;
        const WORKGROUP = 1 << 2;
        /// Buffers and storage images are one kind, since a texel buffer can be both.
        const BUFFER = 1 << 3;
        const IMAGE = Self::BUFFER.bits();
        const OUTPUT = 1 << 4;
        /// Ray payloads, hit attributes and the like.
        const OTHER = 1 << 5;
        /// What other invocations, or the pipeline, can see.
        const SHARED = Self::WORKGROUP.bits() | Self::BUFFER.bits() | Self::OUTPUT.bits() | Self::OTHER.bits();
    }
}

impl Memory {
    /// The memory that a pointer of this type may name, going by its storage class alone.
    pub fn of_pointer(m: &Module, pointer: Id) -> Self {
        match m.storage_class(pointer) {
            Some(StorageClass::Function) => Self::STACK,
            Some(StorageClass::Private) => Self::PRIVATE,
            Some(StorageClass::Workgroup) => Self::WORKGROUP,
            Some(StorageClass::Output) => Self::OUTPUT,
            Some(StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant) => Self::empty(),
            Some(
                StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::PhysicalStorageBuffer
                | StorageClass::CrossWorkgroup
                | StorageClass::Image
                | StorageClass::AtomicCounter
                | StorageClass::DeviceOnlyALTERA
                | StorageClass::HostOnlyALTERA,
            ) => Self::BUFFER,
            Some(StorageClass::Generic) | None => Self::all(),
            Some(_) => Self::OTHER,
        }
    }
}

/// By the Volatile and Coherent decorations that the memory behind a pointer or an image may have.
#[inline]
pub fn declared_strictness(m: &Module, resource: Id) -> Strictness {
    if m.memory_qualifiers().is_empty() { Strictness::Plain } else { strictness_of_declaration(m, resource) }
}

#[inline(never)]
fn strictness_of_declaration(m: &Module, resource: Id) -> Strictness {
    let declaration = declaration_of(m, resource);
    let may_be = |flag| {
        m.memory_qualifiers().contains(flag)
            && declaration.is_none_or(|id| m.has(id, flag) || m.has(m.pointee(id), flag))
    };
    if may_be(Flags::VOLATILE) {
        Strictness::Volatile
    } else if may_be(Flags::COHERENT) {
        Strictness::Ordered
    } else {
        Strictness::Plain
    }
}

/// The variable or parameter whose decorations are all that apply to a pointer or an image.
pub fn declaration_of(m: &Module, resource: Id) -> Option<Id> {
    let root = pointers::root(m, resource);
    if m.storage_class(root).is_none() {
        let variable = pointers::root(m, m.pointer(root));
        let is_bound =
            m.op(variable) == Op::Variable && m.storage_class(variable) == Some(StorageClass::UniformConstant);
        return (m.op(root) == Op::Load && is_bound).then_some(variable);
    }
    let is_own = matches!(m.storage_class(root), Some(StorageClass::Function | StorageClass::Private));
    (m.op(root) == Op::Variable || (m.op(root) == Op::FunctionParameter && is_own)).then_some(root)
}

/// A variable's type without the arrays around it, and how many of those there are.
pub fn element_type(m: &Module, variable: Id) -> (Id, usize) {
    let (mut ty, mut depth) = (m.pointee(variable), 0);
    while matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
        (ty, depth) = (m.inner_type(ty), depth + 1);
    }
    (ty, depth)
}

pub fn holds_descriptors(m: &Module, pointer: Id) -> bool {
    use StorageClass as S;
    !m.is_kernel() && matches!(m.storage_class(pointer), Some(S::Uniform | S::StorageBuffer | S::UniformConstant))
}

/// How many of the first indices into a variable choose a descriptor.
pub fn descriptor_depth(m: &Module, variable: Id) -> usize {
    if m.op(variable) == Op::Variable && holds_descriptors(m, variable) { element_type(m, variable).1 } else { 0 }
}

/// Whether nothing can write what `path` leads to from a buffer variable.
pub fn is_read_only(m: &Module, variable: Id, path: &[Id]) -> bool {
    let class = m.storage_class(variable);
    if !matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer)) {
        return false;
    }
    let (block, depth) = element_type(m, variable);
    let member = path.get(depth).and_then(|&index| m.constant_index(index));
    let is_never_written = (class == Some(StorageClass::Uniform)
        && !m.is_part_decorated(block, StructPart::Whole, Decoration::BufferBlock))
        || m.is_decorated(variable, Decoration::NonWritable)
        || member.is_some_and(|member| m.is_part_decorated(block, StructPart::Member(member), Decoration::NonWritable));
    // Compilers give one binding to several variables without saying that they alias.
    is_never_written && !m.may_bind_twice() && !m.has(variable, Flags::SHARES_BINDING)
}
