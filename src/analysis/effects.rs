//! What an instruction does. One that is not listed here may do anything.

use super::Memory;
use crate::grammar::{Class, ExtSet, GlslOp, ImageOperands, MemoryAccess, MemorySemantics, Op, OpenClOp, StorageClass};
use crate::ir::{Ext, Flags, Id, Module};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Behaviour: u8 {
        /// Must run even if nothing uses its result or what it writes.
        const REQUIRED = 1;
        /// Its result depends on which other invocations run it, so it may not move to another block.
        const CONVERGENT = 1 << 1;
        /// Running it again, with the same operands and memory, may give another result.
        const UNREPEATABLE = 1 << 2;
        /// Harmless and cheap to run where the program would not have.
        const SPECULATABLE = 1 << 3;
        /// May end the invocation, or stop its later writes.
        const TERMINATES = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(8))] // Returned in one register.
pub struct Effects {
    pub behaviour: Behaviour,
    /// Memory that it touches other than through the two operands below.
    pub reads: Memory,
    pub writes: Memory,
    /// The indices of pointer operands.
    pub reads_through: Option<u8>,
    pub writes_through: Option<u8>,
}

impl Effects {
    /// A function of its operands alone, which may still be undefined behaviour, or slow.
    pub const NONE: Self = Self {
        behaviour: Behaviour::empty(),
        reads: Memory::empty(),
        writes: Memory::empty(),
        reads_through: None,
        writes_through: None,
    };
    const PURE: Self = Self::NONE.with(Behaviour::SPECULATABLE);
    const DERIVATIVE: Self = Self::NONE.with(Behaviour::CONVERGENT);
    const SUBGROUP: Self = Self::DERIVATIVE.with(Behaviour::UNREPEATABLE);
    const REQUIRED: Self = Self::NONE.with(Behaviour::REQUIRED).with(Behaviour::UNREPEATABLE);
    /// Others' writes become visible here, and ours to them.
    const FENCE: Self = Self { reads: Memory::SHARED, writes: Memory::SHARED, ..Self::REQUIRED };
    pub const ANYTHING: Self = Self {
        behaviour: Behaviour::SPECULATABLE.complement(),
        reads: Memory::all(),
        writes: Memory::all(),
        ..Self::NONE
    };

    const fn with(self, behaviour: Behaviour) -> Self {
        Self { behaviour: self.behaviour.union(behaviour), ..self }
    }

    const fn reading(self, operand: u8) -> Self {
        Self { reads_through: Some(operand), ..self }
    }

    const fn writing(self, operand: u8) -> Self {
        Self { writes_through: Some(operand), ..self }
    }

    #[inline]
    pub fn is(self, behaviour: Behaviour) -> bool {
        self.behaviour.intersects(behaviour)
    }

    #[inline]
    pub fn writes_memory(self) -> bool {
        self.writes_through.is_some() || !self.writes.is_empty()
    }

    #[inline]
    pub fn reads_memory(self) -> bool {
        self.reads_through.is_some() || !self.reads.is_empty()
    }

    /// Whether it can go once nothing uses its result.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.is(Behaviour::REQUIRED) && !self.writes_memory()
    }
}

/// A call is taken to do anything: [`CallGraph::effects`](super::CallGraph::effects) knows better.
#[inline(always)]
pub fn effects(m: &Module, id: Id) -> Effects {
    let op = m.op(id);
    if is_always_pure(op) && !m.has(id, Flags::OPAQUE) { Effects::PURE } else { look_up_effects(m, id, op) }
}

/// The commonest pure instructions, which lie in a few runs of opcodes.
#[inline(always)]
fn is_always_pure(op: Op) -> bool {
    is_computation(op) && !(Op::UDiv.0..=Op::SMod.0).contains(&op.0) || super::is_access_chain(op)
}

/// Whether this is one of the common instructions that take no pointer.
#[inline(always)]
pub fn is_computation(op: Op) -> bool {
    (Op::SNegate.0..Op::Select.0).contains(&op.0)
        || (Op::IEqual.0..=Op::BitCount.0).contains(&op.0)
        || (Op::ConvertFToU.0..=Op::QuantizeToF16.0).contains(&op.0)
        || matches!(op, Op::VectorShuffle | Op::CompositeExtract)
}

/// The rare cases are kept out of line, so that the common ones need no stack frame.
#[rustfmt::skip]
fn look_up_effects(m: &Module, id: Id, op: Op) -> Effects {
    if m.has(id, Flags::OPAQUE) {
        return Effects::ANYTHING;
    }
    match op {
        Op::Load => memory_access(m, id, 0, 1, Effects::NONE.reading(0)),
        Op::Store => memory_access(m, id, 0, 2, Effects::NONE.writing(0)),
        Op::Phi | Op::Nop | Op::SampledImage | Op::ImageTexelPointer | Op::ArrayLength => Effects::NONE,
        Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter => Effects::NONE.with(Behaviour::UNREPEATABLE),
        Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => Effects::REQUIRED,
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => {
            Effects { reads: Memory::SHARED, ..Effects::REQUIRED.with(Behaviour::TERMINATES) }
        }
        Op::Undef | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR
        | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::Image | Op::ImageSparseTexelsResident
        | Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV | Op::SizeOf | Op::ExpectKHR
        | Op::ConvertUToAccelerationStructureKHR => Effects::PURE,
        Op::CompositeConstruct | Op::CompositeInsert | Op::Select => Effects::PURE,
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => division(m, id),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => Effects::NONE,
        Op::CopyMemory => copy(m, id, 2),
        Op::CopyMemorySized => copy(m, id, 3),
        Op::LifetimeStart | Op::LifetimeStop => Effects::NONE.writing(0),
        Op::ExtInst => extended(m, id),

        Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageQueryLod | Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather
        | Op::ImageSparseDrefGather => Effects::DERIVATIVE,
        Op::ImageSampleExplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjExplicitLod
        | Op::ImageSampleProjDrefExplicitLod | Op::ImageSparseSampleExplicitLod | Op::ImageSparseSampleDrefExplicitLod
        | Op::ImageFetch | Op::ImageSparseFetch | Op::ImageQueryFormat | Op::ImageQueryOrder | Op::ImageQuerySizeLod
        | Op::ImageQuerySize | Op::ImageQueryLevels | Op::ImageQuerySamples => Effects::NONE,
        Op::ImageRead | Op::ImageSparseRead => image_read(m, id),
        Op::ImageWrite => Effects { writes: Memory::IMAGE, ..Effects::REQUIRED },

        Op::ControlBarrier => Effects::FENCE.with(Behaviour::CONVERGENT),
        Op::MemoryBarrier => Effects::FENCE,
        Op::IsHelperInvocationEXT => Effects::NONE.with(Behaviour::UNREPEATABLE),
        Op::ReadClockKHR | Op::AssumeTrueKHR => Effects::REQUIRED,
        Op::EmitVertex | Op::EmitStreamVertex | Op::EndPrimitive | Op::EndStreamPrimitive | Op::SetMeshOutputsEXT => {
            Effects { reads: Memory::OUTPUT, writes: Memory::OUTPUT, ..Effects::REQUIRED }
        }
        Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupAllKHR | Op::SubgroupAnyKHR
        | Op::SubgroupAllEqualKHR | Op::SubgroupReadInvocationKHR | Op::GroupNonUniformRotateKHR
        | Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixTransposeNV | Op::CooperativeMatrixConvertUseEXT
        | Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM => Effects::SUBGROUP,
        Op::CompositeConstructContinuedINTEL | Op::ConditionalCopyObjectINTEL => Effects::ANYTHING,

        _ => by_class(m, id, op),
    }
}

#[inline(never)]
fn by_class(m: &Module, id: Id, op: Op) -> Effects {
    match op.class() {
        Some(Class::Arithmetic | Class::Bit | Class::RelationalAndLogical | Class::Conversion | Class::Composite) => {
            Effects::PURE
        }
        Some(Class::Derivative) => Effects::DERIVATIVE,
        Some(Class::NonUniform) => Effects::SUBGROUP,
        Some(Class::Atomic) => atomic(m, id),
        _ => Effects::ANYTHING,
    }
}

/// Narrows a load's or a store's effects by its memory operands, and by Volatile and Coherent.
#[inline(always)]
fn memory_access(m: &Module, id: Id, pointer: usize, mask: usize, plain: Effects) -> Effects {
    if m.operand_count(id) <= mask && m.memory_qualifiers().is_empty() {
        plain
    } else {
        qualified_access(m, id, pointer, mask, plain)
    }
}

#[inline(never)]
fn qualified_access(m: &Module, id: Id, pointer: usize, mask: usize, plain: Effects) -> Effects {
    const HINTS: u32 = MemoryAccess::Aligned.0 | MemoryAccess::Nontemporal.0 | MemoryAccess::NonPrivatePointer.0;
    const SYNCHRONIZED: u32 = MemoryAccess::MakePointerAvailable.0 | MemoryAccess::MakePointerVisible.0;
    let (mask, flags) = (m.lit(id, mask), super::alias::qualifiers(m, m.arg(id, pointer)));
    if mask & !(HINTS | SYNCHRONIZED) != 0 || flags.contains(Flags::VOLATILE) {
        plain.with(Effects::REQUIRED.behaviour)
    } else if mask & SYNCHRONIZED != 0 || flags.contains(Flags::COHERENT) {
        plain.with(Behaviour::UNREPEATABLE)
    } else {
        plain
    }
}

#[inline(never)]
fn copy(m: &Module, id: Id, first_mask: usize) -> Effects {
    let effects =
        memory_access(m, id, 1, first_mask, memory_access(m, id, 0, first_mask, Effects::NONE.writing(0).reading(1)));
    // A second set of memory operands is rare, and not worth decoding.
    if m.operand_count(id) > first_mask + 2 { effects.with(Effects::REQUIRED.behaviour) } else { effects }
}

#[inline(never)]
fn division(m: &Module, id: Id) -> Effects {
    let all_ones = m.shape(m.ty(id)).map_or(0, |shape| shape.scalar.mask());
    match m.constant_lanes(m.arg(id, 1)) {
        Some(lanes) if lanes.iter().all(|&lane| lane != 0 && lane != all_ones) => Effects::PURE,
        _ => Effects::NONE,
    }
}

#[inline(never)]
fn image_read(m: &Module, id: Id) -> Effects {
    let (image, mask) = (m.arg(id, 0), m.lit(id, 2));
    let source = if m.op(image) == Op::Load { m.arg(image, 0) } else { image };
    let (flags, plain) = (super::alias::qualifiers(m, source), Effects { reads: Memory::IMAGE, ..Effects::NONE });
    if mask & ImageOperands::VolatileTexel.0 != 0 || flags.contains(Flags::VOLATILE) {
        plain.with(Effects::REQUIRED.behaviour)
    } else if mask & ImageOperands::MakeTexelVisible.0 != 0 || flags.contains(Flags::COHERENT) {
        plain.with(Behaviour::UNREPEATABLE)
    } else {
        plain
    }
}

/// A relaxed atomic touches only its own location. Any other orders all shared memory.
fn atomic(m: &Module, id: Id) -> Effects {
    const ORDERED: u32 = MemorySemantics::Acquire.0
        | MemorySemantics::Release.0
        | MemorySemantics::AcquireRelease.0
        | MemorySemantics::SequentiallyConsistent.0;
    let is_relaxed = m.constant_bits(m.arg(id, 2)).is_some_and(|bits| bits as u32 & ORDERED == 0);
    // Older shaders order other accesses with relaxed atomics, as a lock, so only the newer model is taken at its word.
    let stands_alone = is_relaxed
        && m.has_capability(crate::grammar::Capability::VulkanMemoryModel)
        && m.storage_class(m.arg(id, 0)) != Some(StorageClass::Image);
    if stands_alone { Effects::REQUIRED } else { Effects::FENCE }.reading(0).writing(0)
}

#[inline(never)]
#[rustfmt::skip]
fn extended(m: &Module, id: Id) -> Effects {
    // An extended instruction's own operands start at index 2.
    match m.ext(id) {
        Some(Ext::Glsl(op)) => match op {
            GlslOp::Modf | GlslOp::Frexp => Effects::NONE.writing(3),
            GlslOp::InterpolateAtCentroid | GlslOp::InterpolateAtSample | GlslOp::InterpolateAtOffset => {
                Effects::DERIVATIVE.reading(2)
            }
            _ => Effects::PURE,
        },
        Some(Ext::OpenCl(op)) => match op {
            OpenClOp::sincos | OpenClOp::modf | OpenClOp::frexp | OpenClOp::fract | OpenClOp::lgamma_r => Effects::NONE.writing(3),
            OpenClOp::remquo => Effects::NONE.writing(4),
            // These reach past the element that the pointer names.
            OpenClOp::vloadn | OpenClOp::vload_half | OpenClOp::vload_halfn | OpenClOp::vloada_halfn => {
                Effects { reads: Memory::of_pointer(m, m.arg(id, 3)), ..Effects::NONE }
            }
            OpenClOp::vstoren | OpenClOp::vstore_half | OpenClOp::vstore_half_r | OpenClOp::vstore_halfn
            | OpenClOp::vstore_halfn_r | OpenClOp::vstorea_halfn | OpenClOp::vstorea_halfn_r => {
                Effects { writes: Memory::of_pointer(m, m.arg(id, 4)), ..Effects::NONE }
            }
            OpenClOp::printf | OpenClOp::prefetch => Effects { reads: Memory::all(), ..Effects::REQUIRED },
            _ => Effects::PURE,
        },
        Some(Ext::Other(ExtSet::AmdTrinaryMinMax, _)) => Effects::PURE,
        Some(Ext::Other(ExtSet::AmdBallot, _)) => Effects::SUBGROUP,
        Some(Ext::Other(set, _)) if set.is_non_semantic() => Effects { reads: Memory::all(), ..Effects::REQUIRED },
        _ => Effects::ANYTHING,
    }
}
