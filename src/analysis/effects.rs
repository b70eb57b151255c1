//! What an instruction does. One that is not listed here may do anything.

use super::access_operands::{MemoryOperands, Strictness, has_only_hints, texel_strictness};
use super::memory::{Memory, declared_strictness};
use super::opcodes::{self, by_opcode};
use crate::grammar::{Capability, ExtSet, GlslOp, MemorySemantics, Op, OpenClOp, StorageClass};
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
        /// May reach past what its pointer operands point to.
        const UNBOUNDED = 1 << 5;
        /// Of a call: something in the callee relies on the invocations that make the call together.
        const NEEDS_UNIFORMITY = 1 << 6;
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
    const UNBOUNDED: Self = Self::NONE.with(Behaviour::UNBOUNDED);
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
    fn held_to(self, strictness: Strictness) -> Self {
        match strictness {
            Strictness::Plain => self,
            Strictness::Ordered => self.with(Behaviour::UNREPEATABLE),
            Strictness::Volatile => self.with(Self::REQUIRED.behaviour),
        }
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
#[inline]
pub fn effects(m: &Module, id: Id) -> Effects {
    match by_opcode!(kind, Kind, m.op(id)) {
        _ if m.has(id, Flags::OPAQUE | Flags::UNKNOWN_DECORATION) => unexplained(m, id),
        Kind::Pure => Effects::PURE,
        Kind::Load if is_plain_access(m, id, 1) => Effects::NONE.reading(0),
        Kind::Store if is_plain_access(m, id, 2) => Effects::NONE.writing(0),
        _ => listed(m, id),
    }
}

/// The commonest instructions, whose effects are found without a call.
#[derive(Clone, Copy)]
enum Kind {
    Pure,
    Load,
    Store,
    Other,
}

const fn kind(op: Op) -> Kind {
    match op {
        Op::Load => Kind::Load,
        Op::Store => Kind::Store,
        _ if opcodes::is_pure(op) => Kind::Pure,
        _ => Kind::Other,
    }
}

/// Whether neither the memory operands that start at `mask` nor any declaration can ask anything of an access.
#[inline]
fn is_plain_access(m: &Module, id: Id, mask: usize) -> bool {
    m.memory_qualifiers().is_empty() && has_only_hints(m.lit(id, mask))
}

#[inline(never)]
fn listed(m: &Module, id: Id) -> Effects {
    by_opcode!(of_opcode, Option<Effects>, m.op(id)).unwrap_or_else(|| of_operands(m, id))
}

/// With a decoration that we do not know, an instruction may be neither merged nor moved.
#[cold]
fn unexplained(m: &Module, id: Id) -> Effects {
    if m.has(id, Flags::OPAQUE) {
        return Effects::ANYTHING;
    }
    let known = listed(m, id);
    Effects { behaviour: (known.behaviour - Behaviour::SPECULATABLE) | Behaviour::UNREPEATABLE, ..known }
}

/// The effects that an opcode has whatever its operands are.
#[rustfmt::skip]
const fn of_opcode(op: Op) -> Option<Effects> {
    Some(match op {
        Op::LifetimeStart | Op::LifetimeStop => Effects::UNBOUNDED.writing(0),
        Op::Phi | Op::Nop | Op::SampledImage | Op::ImageTexelPointer | Op::ArrayLength => Effects::NONE,
        Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter => Effects::NONE.with(Behaviour::UNREPEATABLE),
        Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => Effects::REQUIRED,
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => {
            Effects { reads: Memory::SHARED, ..Effects::REQUIRED.with(Behaviour::TERMINATES) }
        }
        // Some operands make these undefined behaviour.
        Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat
        | Op::BitcastExtractEXT | Op::BitCastArrayQCOM | Op::ExtractSubArrayQCOM => Effects::NONE,

        Op::ImageQueryFormat | Op::ImageQueryOrder | Op::ImageQuerySizeLod | Op::ImageQuerySize | Op::ImageQueryLevels
        | Op::ImageQuerySamples => Effects::NONE,
        Op::ImageWrite => Effects { writes: Memory::IMAGE, ..Effects::REQUIRED },

        Op::ControlBarrier => Effects::FENCE.with(Behaviour::CONVERGENT),
        Op::MemoryBarrier => Effects::FENCE,
        Op::IsHelperInvocationEXT => Effects::NONE.with(Behaviour::UNREPEATABLE),
        Op::ReadClockKHR | Op::AssumeTrueKHR => Effects::REQUIRED,
        Op::EmitVertex | Op::EmitStreamVertex | Op::EndPrimitive | Op::EndStreamPrimitive | Op::SetMeshOutputsEXT => {
            Effects { reads: Memory::OUTPUT, writes: Memory::OUTPUT, ..Effects::REQUIRED }
        }

        _ if opcodes::is_derivative(op) => Effects::DERIVATIVE,
        _ if opcodes::is_subgroup_operation(op) => Effects::SUBGROUP,
        _ if opcodes::is_pure(op) => Effects::PURE,
        _ => return None,
    })
}

/// For the opcodes whose effects depend on their operands, and for those that are not listed.
#[rustfmt::skip]
fn of_operands(m: &Module, id: Id) -> Effects {
    match m.op(id) {
        Op::ExtInst => extended(m, id),
        Op::Load => through(m, id, 0, Effects::NONE.reading(0)),
        Op::Store => through(m, id, 0, Effects::NONE.writing(0)),
        Op::CopyMemory => through(m, id, 1, through(m, id, 0, Effects::NONE.writing(0).reading(1))),
        Op::CopyMemorySized => through(m, id, 1, through(m, id, 0, Effects::UNBOUNDED.writing(0).reading(1))),

        Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageQueryLod | Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather
        | Op::ImageSparseDrefGather => sampling(m, id, Effects::DERIVATIVE),
        Op::ImageSampleExplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjExplicitLod
        | Op::ImageSampleProjDrefExplicitLod | Op::ImageSparseSampleExplicitLod | Op::ImageSparseSampleDrefExplicitLod
        | Op::ImageFetch | Op::ImageSparseFetch => sampling(m, id, Effects::NONE),
        Op::ImageRead | Op::ImageSparseRead => Effects { reads: Memory::IMAGE, ..Effects::NONE }
            .held_to(texel_strictness(m, id).max(declared_strictness(m, m.image(id)))),

        op if opcodes::is_integer_division(op) => division(m, id),
        op if opcodes::is_atomic(op) => atomic(m, id),
        _ => Effects::ANYTHING,
    }
}

/// Narrows the effects of an access through operand `pointer` by its memory operands, and by Volatile and Coherent.
fn through(m: &Module, id: Id, pointer: usize, plain: Effects) -> Effects {
    let written = MemoryOperands::of(m, id, pointer).strictness();
    plain.held_to(written.max(declared_strictness(m, m.arg(id, pointer))))
}

/// A sampled image does not change while a shader runs, unless the module says that it may.
fn sampling(m: &Module, id: Id, plain: Effects) -> Effects {
    let mut image = m.image(id);
    for wrapper in [Op::Image, Op::SampledImage] {
        if m.op(image) == wrapper {
            image = m.arg(image, 0);
        }
    }
    match texel_strictness(m, id).max(declared_strictness(m, image)) {
        Strictness::Plain => plain,
        strictness => Effects { reads: Memory::IMAGE, ..plain }.held_to(strictness),
    }
}

fn division(m: &Module, id: Id) -> Effects {
    let all_ones = m.shape(m.ty(id)).map_or(0, |shape| shape.scalar.mask());
    match m.constant_lanes(m.right(id)) {
        Some(lanes) if lanes.iter().all(|&lane| lane != 0 && lane != all_ones) => Effects::PURE,
        _ => Effects::NONE,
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
        && m.has_capability(Capability::VulkanMemoryModel)
        && m.storage_class(m.pointer(id)) != Some(StorageClass::Image);
    if stands_alone { Effects::REQUIRED } else { Effects::FENCE }.reading(0).writing(0)
}

#[inline]
#[rustfmt::skip]
fn extended(m: &Module, id: Id) -> Effects {
    // An extended instruction's own operands start at index 2.
    let pointer_operand = |index: usize, plain: Effects| plain.held_to(declared_strictness(m, m.arg(id, index)));
    match m.ext(id) {
        Some(Ext::Glsl(op)) if opcodes::is_known_glsl(op) => match op {
            GlslOp::Modf | GlslOp::Frexp => pointer_operand(3, Effects::NONE.writing(3)),
            GlslOp::InterpolateAtCentroid | GlslOp::InterpolateAtSample | GlslOp::InterpolateAtOffset => {
                Effects::DERIVATIVE.reading(2)
            }
            _ => Effects::PURE,
        },
        Some(Ext::OpenCl(op)) if opcodes::is_known_opencl(op) => match op {
            OpenClOp::sincos | OpenClOp::modf | OpenClOp::frexp | OpenClOp::fract | OpenClOp::lgamma_r => {
                pointer_operand(3, Effects::NONE.writing(3))
            }
            OpenClOp::remquo => pointer_operand(4, Effects::NONE.writing(4)),
            OpenClOp::vloadn | OpenClOp::vload_half | OpenClOp::vload_halfn | OpenClOp::vloada_halfn => {
                pointer_operand(3, Effects::UNBOUNDED.reading(3))
            }
            OpenClOp::vstoren | OpenClOp::vstore_half | OpenClOp::vstore_half_r | OpenClOp::vstore_halfn
            | OpenClOp::vstore_halfn_r | OpenClOp::vstorea_halfn | OpenClOp::vstorea_halfn_r => {
                pointer_operand(4, Effects::UNBOUNDED.writing(4))
            }
            OpenClOp::printf | OpenClOp::prefetch => Effects { reads: Memory::all(), ..Effects::REQUIRED },
            _ => Effects::PURE,
        },
        Some(Ext::Other(ExtSet::AmdTrinaryMinMax, 1..=9)) => Effects::PURE,
        Some(Ext::Other(ExtSet::AmdBallot, 1..=4)) => Effects::SUBGROUP,
        Some(Ext::Other(set, _)) if set.is_non_semantic() => Effects { reads: Memory::all(), ..Effects::REQUIRED },
        _ => Effects::ANYTHING,
    }
}
