//! Which parts of a struct have a decoration. A block may have thousands of members, and each access to it asks.

use rustc_hash::FxHashSet;

use super::decorations::is_member_decoration;
use super::{Id, Module, Section};
use crate::grammar::{Decoration, Op};

/// A search of this many members' decorations is quicker than a table.
const FEW_MEMBERS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum StructPart {
    Whole,
    AnyMember,
    Member(u32),
}

/// The decorations of the structs that have many members.
pub(super) type PartIndex = FxHashSet<(Id, StructPart, Decoration)>;

impl Module {
    pub fn is_part_decorated(&self, ty: Id, part: StructPart, kind: Decoration) -> bool {
        if self.is_wide_struct(ty) {
            return self.part_index.get_or_init(|| self.index_parts()).contains(&(ty, part, kind));
        }
        self.decorations(ty).any(|found| self.decoration_kind(found) == Some(kind) && self.parts(found).contains(&part))
    }

    fn is_wide_struct(&self, ty: Id) -> bool {
        self.op(ty) == Op::TypeStruct && self.operand_count(ty) > FEW_MEMBERS
    }

    /// The parts that a decoration counts for.
    fn parts(&self, decoration: Id) -> [StructPart; 2] {
        if is_member_decoration(self.op(decoration)) {
            [StructPart::AnyMember, StructPart::Member(self.annotated_index(decoration))]
        } else {
            [StructPart::Whole; 2]
        }
    }

    fn index_parts(&self) -> PartIndex {
        let mut index = PartIndex::default();
        for ty in self.section(Section::Globals).filter(|&ty| self.is_wide_struct(ty)) {
            for found in self.decorations(ty) {
                let Some(kind) = self.decoration_kind(found) else { continue };
                self.parts(found).into_iter().for_each(|part| _ = index.insert((ty, part, kind)));
            }
        }
        index
    }

    /// Must follow any change to `id` or to its decorations.
    #[inline]
    pub(super) fn forget_parts_of(&mut self, id: Id) {
        if self.op(id) == Op::TypeStruct {
            self.part_index.take();
        }
    }
}
