//! One view of the name and the decorations of a variable, or of a member of a struct.

use smallvec::SmallVec;

use crate::grammar::{Decoration, Op};
use crate::ir::{Id, Module};

#[derive(Clone, Default)]
pub struct Annotated {
    /// Empty if it has none.
    pub name: String,
    /// In the order of the module: each kind, its instruction, and the index of its first value.
    decorations: SmallVec<[(Decoration, Id, usize); 4]>,
}

impl Annotated {
    pub fn of(m: &Module, id: Id) -> Self {
        let mut own = Self::default();
        m.annotations(id).filter(|&found| !is_of_member(m, found)).for_each(|found| own.add(m, found, 1));
        own
    }

    /// One for each member of a struct, and none for any other type.
    pub fn members(m: &Module, ty: Id) -> Vec<Self> {
        let mut members = vec![Self::default(); if m.op(ty) == Op::TypeStruct { m.operand_count(ty) } else { 0 }];
        for found in m.annotations(ty).filter(|&found| is_of_member(m, found)) {
            members.get_mut(m.annotated_index(found) as usize).into_iter().for_each(|member| member.add(m, found, 2));
        }
        members
    }

    fn add(&mut self, m: &Module, annotation: Id, after_target: usize) {
        match m.decoration_kind(annotation) {
            Some(kind) => self.decorations.insert(0, (kind, annotation, after_target + 1)),
            None => self.name = m.string(annotation, after_target),
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = Decoration> + '_ {
        self.decorations.iter().map(|&(kind, ..)| kind)
    }

    pub fn has(&self, kind: Decoration) -> bool {
        self.find(kind).is_some()
    }

    /// The decorations that have no value.
    pub fn qualifiers<'a>(&'a self, m: &'a Module) -> impl Iterator<Item = Decoration> + 'a {
        self.decorations.iter().filter(|&&(_, id, first)| m.operand_count(id) == first).map(|&(kind, ..)| kind)
    }

    pub fn value(&self, m: &Module, kind: Decoration) -> Option<u32> {
        self.find(kind).map(|(id, first)| m.lit(id, first))
    }

    pub fn string(&self, m: &Module, kind: Decoration) -> Option<String> {
        self.find(kind).map(|(id, first)| m.string(id, first))
    }

    fn find(&self, wanted: Decoration) -> Option<(Id, usize)> {
        self.decorations.iter().find(|&&(kind, ..)| kind == wanted).map(|&(_, id, first)| (id, first))
    }
}

fn is_of_member(m: &Module, annotation: Id) -> bool {
    matches!(m.op(annotation), Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
}
