//! Whether two accesses may touch the same memory.

use super::memory::{descriptor_depth, element_type, is_read_only};
use super::pointer_uses::{self, Role};
use super::pointers::{self, is_local_variable};
use super::{Behaviour, Effects, Memory};
use crate::grammar::{Decoration, Op};
use crate::ir::{Flags, Func, Id, IdMap, Ids, Module, StructPart};

/// A pointer, taken apart.
#[derive(Clone, Debug)]
pub struct Access {
    /// The variable, parameter or unknown pointer that it derives from.
    pub root: Id,
    /// The pointer that `path` starts from: the root, or the last cast of it or offset from it.
    pub base: Id,
    pub path: Ids,
    /// Empty when nothing can write it.
    pub memory: Memory,
    /// The root is a local whose address never leaves the accesses that derive from it.
    pub is_private: bool,
    /// It may reach past what the pointer points to.
    is_unbounded: bool,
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
        for user in m.instructions(func) {
            pointer_uses::for_each_pointer(m, user, |found| {
                if is_local_variable(m, found.root) && matches!(found.with_role(m).role, Role::Argument | Role::Escape)
                {
                    self.escaped.insert(found.root, ());
                }
            });
        }
    }

    /// What a load or a store through `pointer` touches.
    pub fn access(&self, m: &Module, pointer: Id) -> Access {
        let (root, (base, path)) = (pointers::root(m, pointer), pointers::path(m, pointer));
        let is_private = is_local_variable(m, root) && !self.escaped.contains(root);
        let from_root = if base == root { &path[..] } else { &[] };
        let is_constant = m.op(root) == Op::Variable && is_read_only(m, root, from_root);
        let memory = if is_constant { Memory::empty() } else { Memory::of_pointer(m, root) };
        Access { root, base, path, memory, is_private, is_unbounded: false }
    }

    /// What `id`, which has these effects, reads through a pointer.
    pub fn read_by(&self, m: &Module, id: Id, effects: Effects) -> Option<Access> {
        Some(self.access_by(m, m.arg(id, effects.reads_through?.into()), effects))
    }

    pub fn written_by(&self, m: &Module, id: Id, effects: Effects) -> Option<Access> {
        Some(self.access_by(m, m.arg(id, effects.writes_through?.into()), effects))
    }

    fn access_by(&self, m: &Module, pointer: Id, effects: Effects) -> Access {
        Access { is_unbounded: effects.is(Behaviour::UNBOUNDED), ..self.access(m, pointer) }
    }
}

impl Access {
    /// Whether an instruction that touches all of `memory`, without naming a pointer, may touch this.
    #[inline]
    pub fn is_in(&self, memory: Memory) -> bool {
        !self.is_private && self.memory.intersects(memory)
    }

    /// Whether further indices choose within a buffer, and not among buffers.
    pub fn is_within_one_descriptor(&self, m: &Module) -> bool {
        self.base == self.root && self.path.len() > descriptor_depth(m, self.root)
    }

    pub fn overlap(&self, m: &Module, other: &Access) -> Overlap {
        if m.resolve(self.root) != m.resolve(other.root) {
            return if self.may_share_object(m, other) { Overlap::Maybe } else { Overlap::None };
        }
        if m.resolve(self.base) != m.resolve(other.base) || self.is_unbounded || other.is_unbounded {
            return Overlap::Maybe;
        }
        let mut same = true;
        for (depth, (&a, &b)) in self.path.iter().zip(&other.path).enumerate() {
            let (a, b) = (m.resolve(a), m.resolve(b));
            match (m.constant_bits(a), m.constant_bits(b)) {
                _ if a == b => {}
                (Some(a), Some(b)) if a == b => {}
                // Two descriptors may be bound to one buffer.
                _ if depth < descriptor_depth(m, self.root) => return Overlap::Maybe,
                // With real addresses, an index may run past its array into the next.
                _ if !same && !m.has_logical_pointers() => return Overlap::Maybe,
                _ if are_distinct(m, a, b) && self.stays_inside(m, depth + 1) && other.stays_inside(m, depth + 1) => {
                    return Overlap::None;
                }
                _ => same = false,
            }
        }
        // Through an untyped pointer, one address may be accessed with two sizes.
        if same
            && self.path.len() >= other.path.len()
            && !m.pointee(self.base).is_none()
            && self.stays_inside(m, other.path.len())
        {
            Overlap::Within
        } else {
            Overlap::Maybe
        }
    }

    /// Whether this lies within what its first `depth` indices lead to. With real addresses, an index may run past
    /// its array.
    fn stays_inside(&self, m: &Module, depth: usize) -> bool {
        let mut ty = m.pointee(self.base);
        m.has_logical_pointers()
            || self.path.iter().enumerate().all(|(at, &index)| {
                let index = m.index_in_range(ty, m.resolve(index));
                ty = m.member_type(ty, index.unwrap_or(0));
                at < depth || index.is_some()
            })
    }

    fn may_share_object(&self, m: &Module, other: &Access) -> bool {
        let (a, b) = (self.root, other.root);
        if self.is_private || other.is_private || !self.memory.intersects(other.memory) {
            return false;
        }
        let is_declaration = |root| matches!(m.op(root), Op::Variable | Op::FunctionParameter);
        match (m.op(a), m.op(b)) {
            (Op::Variable, Op::Variable)
                if self.memory.intersects(Memory::STACK | Memory::PRIVATE | Memory::OUTPUT) && !m.may_bind_twice() =>
            {
                false
            }
            (Op::Variable, Op::Variable) => {
                let is_laid_out = |root| {
                    self.memory == Memory::WORKGROUP
                        && m.is_part_decorated(m.pointee(root), StructPart::Whole, Decoration::Block)
                };
                is_aliased(m, a)
                    || is_aliased(m, b)
                    || self.memory == Memory::OTHER
                    || (is_laid_out(a) && is_laid_out(b))
                    || (m.has(a, Flags::SHARES_BINDING) && m.has(b, Flags::SHARES_BINDING))
            }
            // A caller cannot name this call's locals.
            _ if is_declaration(a) && is_declaration(b) => {
                !(is_local_variable(m, a)
                    || is_local_variable(m, b)
                    || (m.is_decorated(a, Decoration::Restrict) && m.is_decorated(b, Decoration::Restrict)))
            }
            _ => true,
        }
    }
}

fn is_aliased(m: &Module, variable: Id) -> bool {
    m.is_decorated(variable, Decoration::Aliased)
        || m.is_part_decorated(element_type(m, variable).0, StructPart::AnyMember, Decoration::Aliased)
}

/// Whether two indices differ whatever the input: two constants, or one value plus two constants.
fn are_distinct(m: &Module, a: Id, b: Id) -> bool {
    let split = |index: Id| match m.constant_bits(index) {
        Some(bits) => (Id::NONE, bits),
        None if m.op(index) == Op::IAdd => {
            m.constant_bits(m.right(index)).map_or((index, 0), |bits| (m.left(index), bits))
        }
        None => (index, 0),
    };
    let ((a_base, a_offset), (b_base, b_offset)) = (split(a), split(b));
    // Small offsets only: a huge one is negative, or wraps once it is scaled to bytes.
    a_base == b_base && a_offset != b_offset && a_offset.max(b_offset) < 1 << 15
}
