//! Names and decorations hang on their target, and follow it by one rule each for a copy, a replacement, a
//! rewrite and a merge.

use super::{Flags, Id, Module, Operand, Operands, Section};
use crate::grammar::{BuiltIn, Decoration, FPFastMathMode, LinkageType, Op};

/// The flags that mirror a decoration of a value.
const VALUE_FLAGS: Flags = Flags::NO_CONTRACTION.union(Flags::RELAXED_PRECISION).union(Flags::NON_UNIFORM);

fn is_member_decoration(op: Op) -> bool {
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
        let target = self.arg(annotation, 0);
        let next = std::mem::replace(&mut self.inst_mut(target).annotations, annotation);
        let inst = self.inst_mut(annotation);
        (inst.parent, inst.next) = (target, next);
        let Some(decoration) = self.decoration_kind(annotation) else { return };
        let on_member = is_member_decoration(self.op(annotation));
        let flag = match decoration {
            Decoration::Volatile => Flags::VOLATILE,
            Decoration::Coherent => Flags::COHERENT,
            _ if on_member => Flags::empty(),
            Decoration::BuiltIn => match BuiltIn(self.lit(annotation, 2)) {
                BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR => Flags::COHERENT,
                _ => Flags::empty(),
            },
            Decoration::NoContraction => Flags::NO_CONTRACTION,
            Decoration::RelaxedPrecision => Flags::RELAXED_PRECISION,
            Decoration::NonUniform => Flags::NON_UNIFORM,
            Decoration::NoSignedWrap
            | Decoration::NoUnsignedWrap
            | Decoration::FPFastMathMode
            | Decoration::Uniform
            | Decoration::UniformId
            | Decoration::Alignment
            | Decoration::AlignmentId
            | Decoration::MaxByteOffset
            | Decoration::MaxByteOffsetId
            | Decoration::Restrict
            | Decoration::Aliased
            | Decoration::RestrictPointer
            | Decoration::AliasedPointer
            | Decoration::NonWritable
            | Decoration::NonReadable
            | Decoration::Constant => Flags::empty(),
            _ => Flags::ALTERED,
        };
        self.mark(target, Flags::DECORATED | flag);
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
        self.annotations(id).find(|&found| is_own(self.op(found)) && self.lit(found, 1) == kind.0)
    }

    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, kind).is_some()
    }

    /// The first operand of a decoration, such as the number of a `Binding`.
    pub fn decoration_value(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decoration(id, kind).map(|found| self.lit(found, 2))
    }

    /// The indices of a struct's members that are decorated with `kind`.
    pub fn members_decorated(&self, ty: Id, kind: Decoration) -> impl Iterator<Item = u32> + '_ {
        let found = self
            .decorations(ty)
            .filter(move |&found| is_member_decoration(self.op(found)) && self.lit(found, 2) == kind.0);
        found.map(|found| self.lit(found, 1))
    }

    pub fn linkage(&self, id: Id) -> Option<LinkageType> {
        self.decoration(id, Decoration::LinkageAttributes)
            .map(|found| LinkageType(self.lit(found, self.operand_count(found) - 1)))
    }

    pub fn name(&self, id: Id) -> Option<String> {
        self.annotations(id).find(|&found| self.op(found) == Op::Name).map(|found| self.string(found, 1))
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
            self.inst_mut(id).flags -= Flags::DECORATED | Flags::ALTERED;
        }
    }

    /// The rule for a copy: it has all the decorations of the original.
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

    /// Gives a new instruction that computes a part of `from` its precision and non-uniformity.
    pub fn copy_value_decorations(&mut self, from: Id, to: Id) {
        for (flag, kind) in
            [(Flags::RELAXED_PRECISION, Decoration::RelaxedPrecision), (Flags::NON_UNIFORM, Decoration::NonUniform)]
        {
            if self.has(from, flag) {
                self.decorate(to, kind, &[]);
            }
        }
    }

    /// The rule for a replacement: NonUniform describes the value, so it moves. The rest describe the operation
    /// that is going.
    #[inline]
    pub fn hand_over_decorations(&mut self, old: Id, new: Id) {
        if self.has(old, Flags::NON_UNIFORM) && !self.is_global(new) && self.op(new) != Op::Variable {
            self.decorate(new, Decoration::NonUniform, &[]);
        }
    }

    /// The rule for a rewrite: promises about the old operation's overflow do not hold for the new one, and
    /// fast-math flags may only sit on a float operation.
    #[inline]
    pub(super) fn drop_operation_decorations(&mut self, id: Id) {
        if self.has(id, Flags::DECORATED) {
            self.drop_overflow_promises(id);
            let takes_fast_math = match self.op(id) {
                Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => true,
                Op::ExtInst if self.header.version >= crate::grammar::Version::V1_6 => true,
                _ => self.fast_math_narrows(),
            };
            if !takes_fast_math {
                self.undecorate(id, Decoration::FPFastMathMode);
            }
        }
    }

    /// An instruction that now runs where the program would not have run it may overflow.
    pub fn drop_overflow_promises(&mut self, id: Id) {
        if self.has(id, Flags::DECORATED) {
            self.undecorate(id, Decoration::NoSignedWrap);
            self.undecorate(id, Decoration::NoUnsignedWrap);
        }
    }

    /// In a shader, fast-math flags take permissions away, and may sit on any instruction. In a kernel they give them.
    fn fast_math_narrows(&self) -> bool {
        !self.is_kernel()
    }

    /// The rule for a merge, when `keep` takes over the work of `absorbed`: it is left with the permissions that
    /// both had, so RelaxedPrecision never spreads and NoContraction is never lost.
    pub fn merge_decorations(&mut self, keep: Id, absorbed: Id) {
        if !self.has(keep, Flags::DECORATED) && !self.has(absorbed, Flags::DECORATED) {
            return;
        }
        if !self.has(absorbed, Flags::RELAXED_PRECISION) {
            self.undecorate(keep, Decoration::RelaxedPrecision);
        }
        if self.has(absorbed, Flags::NO_CONTRACTION) {
            self.decorate(keep, Decoration::NoContraction, &[]);
        }
        match (
            self.decoration(keep, Decoration::FPFastMathMode),
            self.decoration_value(absorbed, Decoration::FPFastMathMode),
        ) {
            (Some(own), Some(other)) if other & FPFastMathMode::Fast.0 == 0 => {
                let own_bits = self.lit(own, 2);
                let both = if own_bits & FPFastMathMode::Fast.0 != 0 { other } else { own_bits & other };
                self.set_operand(own, 2, Operand::Lit(both));
            }
            (Some(_), None) if !self.fast_math_narrows() => self.undecorate(keep, Decoration::FPFastMathMode),
            (None, Some(other)) if self.fast_math_narrows() => {
                self.decorate(keep, Decoration::FPFastMathMode, &[other])
            }
            _ => {}
        }
    }

    /// Whether one may stand for the other without a decoration being lost or spread.
    #[inline]
    pub fn same_decorations(&self, a: Id, b: Id) -> bool {
        let (first, second) = (self.inst(a).flags, self.inst(b).flags);
        if (first ^ second).intersects(VALUE_FLAGS | Flags::EXACT) {
            return false;
        }
        let covers = |a, b| {
            self.decorations(a).all(|x| {
                self.decorations(b)
                    .any(|y| self.op(x) == self.op(y) && self.operands(x).skip(1).eq(self.operands(y).skip(1)))
            })
        };
        !(first | second).contains(Flags::DECORATED) || (covers(a, b) && covers(b, a))
    }
}
