//! What each edit does to each decoration. A decoration that is not listed here blocks every edit.

use super::{Flags, Id, Ids, Module, Operand};
use crate::grammar::{BuiltIn, Decoration as D, FPFastMathMode, FunctionParameterAttribute, Op, Version};

/// What a pass does to a decorated instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Makes a second one, as inlining and unrolling do.
    Copy,
    /// Computes the same value in another way.
    Rewrite,
    /// Sends its uses elsewhere. For a variable or a parameter, does without the declaration.
    Replace,
    /// Lets one of two equal instructions do the work of both.
    Merge,
    /// Runs it where the program did not, or with other invocations.
    Move,
    /// Leaves undefined the lanes of it that nothing reads.
    Undefine,
    /// Adds a store to the variable.
    Store,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Stays,
    Goes,
    Blocks,
}

/// Decorations that fare alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// Holds of the value, or of the memory, however that is computed or reached.
    Trait,
    /// The float permissions of this operation.
    FastMath,
    /// Promises that this operation does not overflow.
    NoWrap,
    /// Promises something of the value, but only where the program computes it.
    LocalPromise,
    /// Promises that this module does not write the variable.
    ReadOnly,
    /// Asks something of each access through this declaration.
    Duty,
    /// Changes what the instruction computes, or makes it a part of the module's interface.
    Defining,
    Unknown,
}

impl Sort {
    #[rustfmt::skip]
    fn fate(self, edit: Edit) -> Fate {
        use Fate::*;
        let row = match self {
            //                     Copy    Rewrite Replace Merge   Move    Undefine Store
            Sort::Trait =>        [Stays,  Stays,  Goes,   Stays,  Stays,  Stays,   Stays],
            Sort::FastMath =>     [Stays,  Stays,  Goes,   Stays,  Stays,  Blocks,  Stays],
            Sort::NoWrap =>       [Stays,  Goes,   Goes,   Stays,  Goes,   Blocks,  Stays],
            Sort::LocalPromise => [Stays,  Stays,  Goes,   Stays,  Goes,   Blocks,  Stays],
            Sort::ReadOnly =>     [Stays,  Stays,  Goes,   Stays,  Stays,  Stays,   Goes],
            Sort::Duty =>         [Stays,  Blocks, Blocks, Blocks, Stays,  Blocks,  Stays],
            Sort::Defining =>     [Stays,  Blocks, Blocks, Stays,  Stays,  Blocks,  Stays],
            Sort::Unknown =>      [Blocks, Blocks, Blocks, Blocks, Blocks, Blocks,  Blocks],
        };
        row[edit as usize]
    }

    /// `value` is the decoration's first operand.
    #[rustfmt::skip]
    fn of(decoration: D, value: u32) -> Self {
        match decoration {
            D::FuncParamAttr if value == FunctionParameterAttribute::ByVal.0 => Sort::Defining,
            D::RelaxedPrecision | D::NonUniform | D::NoContraction | D::Restrict | D::Aliased | D::RestrictPointer
            | D::AliasedPointer | D::NonReadable | D::FuncParamAttr | D::UserSemantic | D::UserTypeGOOGLE => Sort::Trait,
            D::FPFastMathMode => Sort::FastMath,
            D::NoSignedWrap | D::NoUnsignedWrap => Sort::NoWrap,
            D::Uniform | D::UniformId | D::Alignment | D::AlignmentId | D::MaxByteOffset | D::MaxByteOffsetId => {
                Sort::LocalPromise
            }
            D::NonWritable | D::Constant => Sort::ReadOnly,
            D::Volatile | D::Coherent => Sort::Duty,
            D::FPRoundingMode | D::SaturatedConversion | D::SaturatedToLargestFloat8NormalConversionEXT
            | D::FPMaxErrorDecorationINTEL | D::CooperativeMatrixTransposeEXT
            // The layout of types.
            | D::Block | D::BufferBlock | D::RowMajor | D::ColMajor | D::ArrayStride | D::MatrixStride | D::Offset
            | D::GLSLShared | D::GLSLPacked | D::CPacked | D::ArrayStrideIdEXT | D::OffsetIdEXT
            // The interface.
            | D::SpecId | D::BuiltIn | D::LinkageAttributes | D::Binding | D::DescriptorSet | D::InputAttachmentIndex
            | D::CounterBuffer | D::Location | D::Component | D::Index | D::NoPerspective | D::Flat | D::Patch
            | D::Centroid | D::Sample | D::Invariant | D::Stream | D::XfbBuffer | D::XfbStride | D::ExplicitInterpAMD
            | D::PerPrimitiveEXT | D::PerViewNV | D::PerTaskNV | D::PerVertexKHR | D::PassthroughNV
            | D::OverrideCoverageNV | D::ViewportRelativeNV | D::SecondaryViewportRelativeNV | D::WeightTextureQCOM
            | D::BlockMatchTextureQCOM | D::BlockMatchSamplerQCOM | D::BindlessSamplerNV | D::BindlessImageNV
            | D::BoundSamplerNV | D::BoundImageNV => Sort::Defining,
            _ => Sort::Unknown,
        }
    }
}

/// The permissions of a float operation that has no `FPFastMathMode`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum DefaultFastMath {
    /// As in a shader.
    #[default]
    All,
    /// As in a kernel.
    None,
    /// `FPFastMathDefault` may give any.
    Declared,
}

impl Module {
    fn sort(&self, decoration: Id) -> Sort {
        Sort::of(self.own_decoration(decoration), self.decoration_literal(decoration))
    }

    /// The flags by which a decoration of `target` itself shows without a search.
    pub(super) fn flags_for(&self, target: Id, decoration: Id) -> Flags {
        let changes_by_itself = |built_in| matches!(built_in, BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR);
        let is_variable = matches!(self.op(target), Op::Variable | Op::UntypedVariableKHR);
        match (self.own_decoration(decoration), self.sort(decoration)) {
            (D::Volatile, _) => Flags::VOLATILE,
            (D::Coherent, _) => Flags::COHERENT,
            (D::BuiltIn, _) if changes_by_itself(BuiltIn(self.decoration_literal(decoration))) => Flags::COHERENT,
            (D::NoContraction, _) => Flags::NO_CONTRACTION,
            (D::RelaxedPrecision, _) => Flags::RELAXED_PRECISION,
            (D::NonUniform, _) => Flags::NON_UNIFORM,
            (_, Sort::Defining) => Flags::ALTERED,
            // It may say that the memory changes, so no access to it is merged or moved.
            (_, Sort::Unknown) if is_variable => Flags::ALTERED | Flags::UNKNOWN_DECORATION | Flags::COHERENT,
            (_, Sort::Unknown) => Flags::ALTERED | Flags::UNKNOWN_DECORATION,
            _ => Flags::empty(),
        }
    }

    /// Whether the decorations of a value, a variable, a parameter or a function allow this edit.
    #[inline]
    pub fn allows(&self, id: Id, edit: Edit) -> bool {
        !self.has(id, Flags::DECORATED) || self.decorations_allow(id, edit)
    }

    fn decorations_allow(&self, id: Id, edit: Edit) -> bool {
        self.decorations(id).all(|found| self.sort(found).fate(edit) != Fate::Blocks)
    }

    /// Removes the decorations that do not hold after this edit.
    #[inline]
    pub(super) fn follow_edit(&mut self, id: Id, edit: Edit) {
        if self.has(id, Flags::DECORATED) {
            let lost: Ids = self.decorations(id).filter(|&found| self.sort(found).fate(edit) == Fate::Goes).collect();
            lost.into_iter().for_each(|found| self.undecorate(id, self.own_decoration(found)));
            if edit == Edit::Rewrite && !self.takes_fast_math(id) {
                self.undecorate(id, D::FPFastMathMode);
            }
        }
    }

    /// Where the decoration can only give permissions, few operations may have it, and the rest lose nothing.
    fn takes_fast_math(&self, id: Id) -> bool {
        match self.op(id) {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => true,
            Op::ExtInst if self.header.version >= Version::V1_6 => true,
            _ => self.fast_math_may_narrow(),
        }
    }

    /// Whether an operation may have more permissions without its `FPFastMathMode` than with it.
    pub fn fast_math_may_narrow(&self) -> bool {
        self.features.default_fast_math != DefaultFastMath::None
    }

    /// NonUniform describes the value, so it goes to the instruction that now gives that value.
    #[inline]
    pub fn hand_over_decorations(&mut self, old: Id, new: Id) {
        if self.has(old, Flags::NON_UNIFORM) && !self.is_global(new) && self.op(new) != Op::Variable {
            self.decorate(new, D::NonUniform, &[]);
        }
    }

    /// Gives a new instruction that computes a part of `from` its precision and non-uniformity.
    pub fn copy_value_decorations(&mut self, from: Id, to: Id) {
        for (flag, kind) in [(Flags::RELAXED_PRECISION, D::RelaxedPrecision), (Flags::NON_UNIFORM, D::NonUniform)] {
            if self.has(from, flag) {
                self.decorate(to, kind, &[]);
            }
        }
    }

    /// When `keep` takes over the work of `absorbed`, it is left with the permissions that both had: RelaxedPrecision
    /// never spreads, and NoContraction is never lost.
    pub fn merge_decorations(&mut self, keep: Id, absorbed: Id) {
        if !self.has(keep, Flags::DECORATED) && !self.has(absorbed, Flags::DECORATED) {
            return;
        }
        if !self.has(absorbed, Flags::RELAXED_PRECISION) {
            self.undecorate(keep, D::RelaxedPrecision);
        }
        if self.has(absorbed, Flags::NO_CONTRACTION) {
            self.decorate(keep, D::NoContraction, &[]);
        }
        let [own, other] = [keep, absorbed].map(|id| self.decoration_value(id, D::FPFastMathMode));
        let is_fast = |bits: u32| bits & FPFastMathMode::Fast.0 != 0;
        let common = match (own, other, self.features.default_fast_math) {
            (None, None, _) => return,
            (Some(own), Some(other), _) if is_fast(own) || is_fast(other) => {
                Some(if is_fast(own) { other } else { own })
            }
            (Some(own), Some(other), _) => Some(own & other),
            (_, _, DefaultFastMath::All) => own.or(other),
            (_, _, DefaultFastMath::None) => None,
            (_, _, DefaultFastMath::Declared) => Some(0),
        };
        match (self.decoration(keep, D::FPFastMathMode), common) {
            (Some(found), Some(bits)) if own != common => self.set_operand(found, 2, Operand::Lit(bits)),
            (None, Some(bits)) => self.decorate(keep, D::FPFastMathMode, &[bits]),
            (_, None) => self.undecorate(keep, D::FPFastMathMode),
            _ => {}
        }
    }

    /// Whether one may stand for the other without a decoration being lost or spread.
    #[inline]
    pub fn same_decorations(&self, a: Id, b: Id) -> bool {
        let (first, second) = (self.inst(a).flags, self.inst(b).flags);
        let mirrored = Flags::NO_CONTRACTION | Flags::RELAXED_PRECISION | Flags::NON_UNIFORM | Flags::EXACT;
        if (first ^ second).intersects(mirrored) {
            return false;
        }
        let is_same = |x, y| self.op(x) == self.op(y) && self.operands(x).skip(1).eq(self.operands(y).skip(1));
        let covers = |a, b| self.decorations(a).all(|x| self.decorations(b).any(|y| is_same(x, y)));
        !(first | second).contains(Flags::DECORATED) || (covers(a, b) && covers(b, a))
    }
}
