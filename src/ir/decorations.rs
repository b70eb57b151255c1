//! Names and decorations hang on their target. `decoration_table.rs` says how they follow it through an edit.

use super::{Flags, Id, Module, Operand, Operands, Section};
use crate::binary::encode_string;
use crate::grammar::{Decoration, LinkageType, Op};

pub(super) fn is_member_decoration(op: Op) -> bool {
    matches!(op, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
}

/// Whether this opcode's first operand is the one instruction that it names or decorates.
pub(super) fn is_annotation(op: Op) -> bool {
    matches!(op, Op::Name | Op::MemberName | Op::Decorate | Op::DecorateId | Op::DecorateString)
        || is_member_decoration(op)
}

impl Module {
    /// Hangs an annotation on its first operand.
    pub(super) fn attach_annotation(&mut self, annotation: Id) {
        let target = self.annotated(annotation);
        let next = std::mem::replace(&mut self.inst_mut(target).annotations, annotation);
        let inst = self.inst_mut(annotation);
        (inst.parent, inst.next) = (target, next);
        let Some(decoration) = self.decoration_kind(annotation) else { return };
        let flag = match decoration {
            _ if !is_member_decoration(self.op(annotation)) => self.flags_for(target, annotation),
            Decoration::Volatile => Flags::VOLATILE,
            Decoration::Coherent => Flags::COHERENT,
            _ => Flags::empty(),
        };
        self.mark(target, Flags::DECORATED | flag);
        self.forget_parts_of(target);
        self.features.memory_qualifiers |= flag & (Flags::VOLATILE | Flags::COHERENT);
        self.features.has_aliased |= decoration == Decoration::Aliased && self.op(target) != Op::FunctionParameter;
    }

    /// The names and decorations of `id` and of its members.
    pub fn annotations(&self, id: Id) -> impl Iterator<Item = Id> + Clone + '_ {
        std::iter::successors(self.inst(id).annotations.some(), |&annotation| self.inst(annotation).next.some())
            .filter(|&annotation| !self.is_dead(annotation))
    }

    /// The decorations of `id` and of its members.
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = Id> + Clone + '_ {
        let decorated = if self.has(id, Flags::DECORATED) { id } else { Id::NONE };
        self.annotations(decorated).filter(|&annotation| self.decoration_kind(annotation).is_some())
    }

    /// What an annotation decorates its target, or a member of it, with. A name has no kind.
    #[inline]
    pub fn decoration_kind(&self, annotation: Id) -> Option<Decoration> {
        match self.op(annotation) {
            Op::Name | Op::MemberName => None,
            op => Some(Decoration(self.lit(annotation, if is_member_decoration(op) { 2 } else { 1 }))),
        }
    }

    /// The instruction that decorates `id` itself with `kind`. Its own operands start at index 2.
    #[inline]
    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<Id> {
        if self.has(id, Flags::DECORATED) { self.find_decoration(id, kind) } else { None }
    }

    fn find_decoration(&self, id: Id, kind: Decoration) -> Option<Id> {
        let is_own = |op| matches!(op, Op::Decorate | Op::DecorateId | Op::DecorateString);
        self.annotations(id).find(|&found| is_own(self.op(found)) && self.own_decoration(found) == kind)
    }

    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, kind).is_some()
    }

    /// The first operand of a decoration, such as the number of a `Binding`.
    pub fn decoration_value(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decoration(id, kind).map(|found| self.decoration_literal(found))
    }

    pub fn linkage(&self, id: Id) -> Option<LinkageType> {
        self.decoration(id, Decoration::LinkageAttributes)
            .map(|found| LinkageType(self.lit(found, self.operand_count(found) - 1)))
    }

    pub fn name(&self, id: Id) -> Option<String> {
        self.annotations(id).find(|&found| self.op(found) == Op::Name).map(|found| self.string(found, 1))
    }

    /// Names `to` as `from` is named, followed by `suffix`.
    pub fn copy_name(&mut self, from: Id, to: Id, suffix: &str) {
        if let Some(name) = self.name(from).map(|name| name + suffix) {
            let words = encode_string(name.as_bytes()).map(Operand::Lit);
            self.annotate(Op::Name, &[to.into()].into_iter().chain(words).collect::<Operands>());
        }
    }

    /// Adds a decoration, unless `id` has one of that kind.
    pub fn decorate(&mut self, id: Id, kind: Decoration, values: &[u32]) {
        if !self.is_decorated(id, kind) {
            let literals = [kind.0].into_iter().chain(values.iter().copied()).map(Operand::Lit);
            self.annotate(Op::Decorate, &[id.into()].into_iter().chain(literals).collect::<Operands>());
        }
    }

    /// Adds a name or a decoration, whose target is the first operand.
    pub fn annotate(&mut self, op: Op, operands: &[Operand]) {
        let section = if matches!(op, Op::Name | Op::MemberName) { Section::Names } else { Section::Decorations };
        let annotation = self.add_to_section(section, op, Id::NONE, operands);
        self.attach_annotation(annotation);
        self.changed(annotation);
    }

    pub fn undecorate(&mut self, id: Id, kind: Decoration) {
        while let Some(found) = self.decoration(id, kind) {
            self.remove(found);
        }
        self.inst_mut(id).flags -= match kind {
            Decoration::NoContraction => Flags::NO_CONTRACTION,
            Decoration::RelaxedPrecision => Flags::RELAXED_PRECISION,
            Decoration::NonUniform => Flags::NON_UNIFORM,
            _ => Flags::empty(),
        };
        if self.decorations(id).next().is_none() {
            self.inst_mut(id).flags -= Flags::DECORATED | Flags::ALTERED | Flags::UNKNOWN_DECORATION;
        }
    }

    /// A copy has all the decorations of the original.
    #[inline]
    pub fn copy_decorations(&mut self, from: Id, to: Id) {
        if self.has(from, Flags::DECORATED) {
            for decoration in self.decorations(from).collect::<super::Ids>().into_iter().rev() {
                let mut operands: Operands = self.operands(decoration).collect();
                operands[0] = to.into();
                self.annotate(self.op(decoration), &operands);
            }
        }
    }
}
