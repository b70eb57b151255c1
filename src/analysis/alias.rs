//! Whether two accesses may touch the same memory.

use smallvec::SmallVec;

use super::effects;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::ir::{Flags, Func, Id, IdMap, Module};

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

/// How many derived pointers are followed back before the base counts as unknown.
const MAX_CHAIN: usize = 32;

#[inline]
pub fn is_access_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// The pointer that `pointer` is an offset or a cast of.
#[inline]
fn derived_from(m: &Module, pointer: Id) -> Option<Id> {
    match m.op(pointer) {
        Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::CopyObject
        | Op::PtrAccessChain
        | Op::InBoundsPtrAccessChain => Some(m.arg(pointer, 0)),
        Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr if m.is_pointer_type(m.ty(m.arg(pointer, 0))) => {
            Some(m.arg(pointer, 0))
        }
        _ => None,
    }
}

/// Whether the memory behind `pointer` may be [`Flags::VOLATILE`] or [`Flags::COHERENT`].
#[inline]
pub(super) fn qualifiers(m: &Module, pointer: Id) -> Flags {
    let declared = m.memory_qualifiers();
    if declared.is_empty() { declared } else { find_qualifiers(m, pointer) & declared }
}

fn find_qualifiers(m: &Module, pointer: Id) -> Flags {
    let own =
        |id: Id| [Flags::VOLATILE, Flags::COHERENT].into_iter().filter(|&flag| m.has(id, flag)).collect::<Flags>();
    let root =
        std::iter::successors(Some(pointer), |&at| derived_from(m, at)).take(MAX_CHAIN).last().unwrap_or(pointer);
    match (m.op(root), m.storage_class(root)) {
        (Op::Variable, _) | (_, Some(StorageClass::Function | StorageClass::Private)) => {
            own(root) | own(m.pointee(root))
        }
        _ => Flags::all(),
    }
}

/// A pointer, taken apart.
#[derive(Clone, Debug)]
pub struct Access {
    /// The variable, parameter or unknown pointer that it derives from.
    pub root: Id,
    /// The pointer that `path` starts from: the root, or the last cast of it or offset from it.
    pub base: Id,
    pub path: SmallVec<[Id; 4]>,
    /// Empty when nothing can write it.
    pub memory: Memory,
    /// The root is a local whose address never leaves the accesses that derive from it.
    pub is_private: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    Maybe,
    /// The first is the second, or a part of it.
    Within,
}

/// The alias analysis of one function.
#[derive(Default)]
pub struct Aliases {
    escaped: IdMap<()>,
}

impl Aliases {
    /// Finds the locals whose address escapes.
    pub fn compute(&mut self, m: &Module, func: Func) {
        self.escaped.clear();
        if !matches!(m.body(m.entry_block(func)).next().map(|id| m.op(id)), Some(Op::Variable | Op::UntypedVariableKHR))
        {
            return;
        }
        for id in m.instructions(func) {
            if m.op(id) == Op::Load || super::is_computation(m.op(id)) {
                continue;
            }
            for (index, arg) in m.operands(id).enumerate() {
                if let crate::ir::Operand::Id(arg) | crate::ir::Operand::MaybeId(arg) = arg
                    && matches!(m.storage_class(arg), Some(StorageClass::Function | StorageClass::Generic))
                    && !Self::stays_private(m, id, index, arg)
                {
                    let root = std::iter::successors(Some(arg), |&at| derived_from(m, at)).take(MAX_CHAIN).last();
                    self.escaped.insert(root.unwrap_or(arg), ());
                }
            }
        }
    }

    /// Whether `user` only accesses the pointer at `index`, or derives one that can be traced back.
    fn stays_private(m: &Module, user: Id, index: usize, pointer: Id) -> bool {
        if index == 0 && m.is_pointer_type(m.ty(user)) && derived_from(m, user).is_some() {
            return std::iter::successors(Some(pointer), |&at| derived_from(m, at)).nth(MAX_CHAIN - 2).is_none();
        }
        let effects = effects(m, user);
        [effects.reads_through, effects.writes_through]
            .into_iter()
            .flatten()
            .any(|operand| usize::from(operand) == index)
    }

    pub fn access(&self, m: &Module, pointer: Id) -> Access {
        let (mut root, mut base, mut path) = (pointer, Id::NONE, SmallVec::new());
        for _ in 1..MAX_CHAIN {
            let Some(source) = derived_from(m, root) else { break };
            if base.is_none() && is_access_chain(m.op(root)) {
                path.extend((1..m.operand_count(root)).rev().map(|index| m.arg(root, index)));
            } else if base.is_none() && m.op(root) != Op::CopyObject {
                base = root;
            }
            root = source;
        }
        path.reverse();
        let is_variable = m.op(root) == Op::Variable;
        let is_private = is_variable && !m.is_global(root) && !self.escaped.contains(root);
        let memory =
            if is_variable && is_read_only(m, root, &path) { Memory::empty() } else { Memory::of_pointer(m, root) };
        Access { root, base: base.some().unwrap_or(root), path, memory, is_private }
    }
}

impl Access {
    /// Whether an instruction that touches all of `memory`, without naming a pointer, may touch this.
    #[inline]
    pub fn is_in(&self, memory: Memory) -> bool {
        !self.is_private && self.memory.intersects(memory)
    }

    pub fn overlap(&self, m: &Module, other: &Access) -> Overlap {
        if m.resolve(self.root) != m.resolve(other.root) {
            return if self.may_share_object(m, other) { Overlap::Maybe } else { Overlap::None };
        }
        if m.resolve(self.base) != m.resolve(other.base) {
            return Overlap::Maybe;
        }
        let mut same = true;
        for (depth, (&a, &b)) in self.path.iter().zip(&other.path).enumerate() {
            let (a, b) = (m.resolve(a), m.resolve(b));
            match (m.constant_bits(a), m.constant_bits(b)) {
                _ if a == b => {}
                (Some(a), Some(b)) if a == b => {}
                _ if depth == 0 && is_descriptor_array(m, self.root) => return Overlap::Maybe,
                // With real addresses, an index may run past its array into the next.
                _ if !same && !m.has_logical_pointers() => return Overlap::Maybe,
                _ if are_distinct(m, a, b) && (m.has_logical_pointers() || self.has_constant_tail(m, other, depth)) => {
                    return Overlap::None;
                }
                _ => same = false,
            }
        }
        // Through an untyped pointer, one address may be accessed with two sizes.
        if same && self.path.len() >= other.path.len() && !m.pointee(self.base).is_none() {
            Overlap::Within
        } else {
            Overlap::Maybe
        }
    }

    fn has_constant_tail(&self, m: &Module, other: &Access, depth: usize) -> bool {
        self.path[depth + 1..].iter().chain(&other.path[depth + 1..]).all(|&index| m.is_constant(index))
    }

    fn may_share_object(&self, m: &Module, other: &Access) -> bool {
        let (a, b) = (self.root, other.root);
        if self.is_private || other.is_private || !self.memory.intersects(other.memory) {
            return false;
        }
        let is_local = |root| m.op(root) == Op::Variable && !m.is_global(root);
        let is_declaration = |root| matches!(m.op(root), Op::Variable | Op::FunctionParameter);
        match (m.op(a), m.op(b)) {
            (Op::Variable, Op::Variable)
                if self.memory.intersects(Memory::STACK | Memory::PRIVATE | Memory::OUTPUT) && !m.may_bind_twice() =>
            {
                false
            }
            (Op::Variable, Op::Variable) => {
                let is_laid_out =
                    |root| self.memory == Memory::WORKGROUP && m.is_decorated(m.pointee(root), Decoration::Block);
                is_aliased(m, a)
                    || is_aliased(m, b)
                    || self.memory == Memory::OTHER
                    || (is_laid_out(a) && is_laid_out(b))
                    || (m.has(a, Flags::SHARES_BINDING) && m.has(b, Flags::SHARES_BINDING))
            }
            // A caller cannot name this call's locals.
            _ if is_declaration(a) && is_declaration(b) => {
                !(is_local(a)
                    || is_local(b)
                    || (m.is_decorated(a, Decoration::Restrict) && m.is_decorated(b, Decoration::Restrict)))
            }
            _ => true,
        }
    }
}

fn is_aliased(m: &Module, variable: Id) -> bool {
    m.is_decorated(variable, Decoration::Aliased)
        || m.members_decorated(block_type(m, variable), Decoration::Aliased).next().is_some()
}

/// Two elements of it may be bound to one buffer.
fn is_descriptor_array(m: &Module, root: Id) -> bool {
    matches!(m.storage_class(root), Some(StorageClass::Uniform | StorageClass::StorageBuffer))
        && m.op(root) == Op::Variable
        && block_type(m, root) != m.pointee(root)
}

fn block_type(m: &Module, variable: Id) -> Id {
    let ty = m.pointee(variable);
    if matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray) { m.arg(ty, 0) } else { ty }
}

fn is_read_only(m: &Module, variable: Id, path: &[Id]) -> bool {
    let block = block_type(m, variable);
    let never_written = match m.storage_class(variable) {
        Some(StorageClass::Uniform) if !m.is_decorated(block, Decoration::BufferBlock) => true,
        Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
            let member = path.get(usize::from(block != m.pointee(variable))).and_then(|&index| m.constant_index(index));
            m.is_decorated(variable, Decoration::NonWritable)
                || m.members_decorated(block, Decoration::NonWritable).any(|decorated| Some(decorated) == member)
        }
        _ => false,
    };
    // Compilers give one binding to several variables without saying that they alias.
    never_written && !m.may_bind_twice() && !m.has(variable, Flags::SHARES_BINDING)
}

/// Whether two indices differ whatever the input: two constants, or one value plus two constants.
fn are_distinct(m: &Module, a: Id, b: Id) -> bool {
    let split = |index: Id| match m.constant_bits(index) {
        Some(bits) => (Id::NONE, bits),
        None if m.op(index) == Op::IAdd => {
            m.constant_bits(m.arg(index, 1)).map_or((index, 0), |bits| (m.arg(index, 0), bits))
        }
        None => (index, 0),
    };
    let ((a_base, a_offset), (b_base, b_offset)) = (split(a), split(b));
    // Small offsets only: a huge one is negative, or wraps once it is scaled to bytes.
    a_base == b_base && a_offset != b_offset && a_offset.max(b_offset) < 1 << 15
}
