//! Opcodes by what they do. Each is listed by name, so that one from a newer grammar is in no list.

use crate::grammar::{GlslOp, Op, OpenClOp};

/// `$function(op)`, with the answers for the common opcodes worked out at compile time: to read a table is quicker
/// than to branch on an opcode.
macro_rules! by_opcode {
    ($function:ident, $answer:ty, $op:expr) => {{
        static ANSWERS: [$answer; 512] = {
            let (mut answers, mut number) = ([$function(Op::Nop); 512], 0);
            while number < answers.len() {
                answers[number] = $function(Op(number as u16));
                number += 1;
            }
            answers
        };
        match ANSWERS.get(usize::from($op.0)) {
            Some(&answer) => answer,
            None => $crate::analysis::opcodes::rarely($function, $op),
        }
    }};
}
pub(super) use by_opcode;

#[cold]
#[inline(never)]
pub fn rarely<Answer>(function: fn(Op) -> Answer, op: Op) -> Answer {
    function(op)
}

#[inline]
pub const fn is_access_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// A function of numbers that is harmless on any of them, and takes any value for each operand.
#[inline]
pub fn is_arithmetic(op: Op) -> bool {
    by_opcode!(is_listed_as_arithmetic, bool, op)
}

#[rustfmt::skip]
pub const fn is_listed_as_arithmetic(op: Op) -> bool {
    matches!(
        op,
        Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF | Op::UConvert | Op::SConvert
            | Op::FConvert | Op::QuantizeToF16 | Op::SatConvertSToU | Op::SatConvertUToS
            | Op::SNegate | Op::FNegate | Op::IAdd | Op::FAdd | Op::ISub | Op::FSub | Op::IMul | Op::FMul | Op::FDiv
            | Op::FRem | Op::FMod | Op::VectorTimesScalar | Op::MatrixTimesScalar | Op::VectorTimesMatrix
            | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct | Op::Dot | Op::Transpose
            | Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended
            | Op::Any | Op::All | Op::IsNan | Op::IsInf | Op::IsFinite | Op::IsNormal | Op::SignBitSet
            | Op::LessOrGreater | Op::Ordered | Op::Unordered
            | Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot
            | Op::IEqual | Op::INotEqual | Op::UGreaterThan | Op::SGreaterThan | Op::UGreaterThanEqual
            | Op::SGreaterThanEqual | Op::ULessThan | Op::SLessThan | Op::ULessThanEqual | Op::SLessThanEqual
            | Op::FOrdEqual | Op::FUnordEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::FOrdLessThan
            | Op::FUnordLessThan | Op::FOrdGreaterThan | Op::FUnordGreaterThan | Op::FOrdLessThanEqual
            | Op::FUnordLessThanEqual | Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual
            | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical | Op::BitwiseOr | Op::BitwiseXor
            | Op::BitwiseAnd | Op::Not | Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract
            | Op::BitReverse | Op::BitCount | Op::VectorShuffle
            | Op::FmaKHR | Op::SDot | Op::UDot | Op::SUDot
            | Op::ConvertFToBF16INTEL | Op::ConvertBF16ToFINTEL | Op::RoundFToTF32INTEL
    )
}

/// Harmless on any operands, which need not be numbers. It only moves their bits.
#[inline]
#[rustfmt::skip]
pub const fn is_rearrangement(op: Op) -> bool {
    matches!(
        op,
        Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert | Op::CopyObject | Op::CopyLogical
            | Op::CompositeConstructReplicateEXT | Op::Select | Op::Bitcast
    )
}

pub const fn is_pure(op: Op) -> bool {
    is_listed_as_arithmetic(op) || is_rearrangement(op) || is_access_chain(op) || is_other_pure(op)
}

/// Harmless, but each has its own rules for its operands.
#[rustfmt::skip]
const fn is_other_pure(op: Op) -> bool {
    matches!(
        op,
        Op::Undef | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::ConvertPtrToU | Op::ConvertUToPtr
            | Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::GenericCastToPtrExplicit | Op::Image
            | Op::ImageSparseTexelsResident | Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV
            | Op::SizeOf | Op::ExpectKHR | Op::ConvertUToAccelerationStructureKHR | Op::BitwiseFunctionINTEL
    )
}

#[inline]
pub const fn is_integer_division(op: Op) -> bool {
    matches!(op, Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod)
}

#[rustfmt::skip]
pub const fn is_derivative(op: Op) -> bool {
    matches!(
        op,
        Op::DPdx | Op::DPdy | Op::Fwidth | Op::DPdxFine | Op::DPdyFine | Op::FwidthFine | Op::DPdxCoarse
            | Op::DPdyCoarse | Op::FwidthCoarse
    )
}

/// Its result depends on the other invocations of the subgroup that run it, and it does nothing else.
#[rustfmt::skip]
pub const fn is_subgroup_operation(op: Op) -> bool {
    matches!(
        op,
        Op::GroupNonUniformElect | Op::GroupNonUniformAll | Op::GroupNonUniformAny | Op::GroupNonUniformAllEqual
            | Op::GroupNonUniformBroadcast | Op::GroupNonUniformBroadcastFirst | Op::GroupNonUniformBallot
            | Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract
            | Op::GroupNonUniformBallotBitCount | Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB
            | Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor | Op::GroupNonUniformShuffleUp
            | Op::GroupNonUniformShuffleDown | Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd
            | Op::GroupNonUniformIMul | Op::GroupNonUniformFMul | Op::GroupNonUniformSMin | Op::GroupNonUniformUMin
            | Op::GroupNonUniformFMin | Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax
            | Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformBitwiseXor
            | Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor
            | Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap | Op::GroupNonUniformQuadAllKHR
            | Op::GroupNonUniformQuadAnyKHR | Op::GroupNonUniformPartitionEXT | Op::GroupNonUniformRotateKHR
            | Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupAllKHR | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR | Op::SubgroupReadInvocationKHR | Op::CooperativeMatrixMulAddKHR
            | Op::CooperativeMatrixTransposeNV | Op::CooperativeMatrixConvertUseEXT
            | Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM
    )
}

/// Its operands start with a pointer, a scope and memory semantics.
#[rustfmt::skip]
pub fn is_atomic(op: Op) -> bool {
    matches!(
        op,
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange
            | Op::AtomicCompareExchangeWeak | Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicIAdd
            | Op::AtomicISub | Op::AtomicSMin | Op::AtomicUMin | Op::AtomicSMax | Op::AtomicUMax | Op::AtomicAnd
            | Op::AtomicOr | Op::AtomicXor | Op::AtomicFlagTestAndSet | Op::AtomicFlagClear | Op::AtomicFMinEXT
            | Op::AtomicFMaxEXT | Op::AtomicFAddEXT
    )
}

/// Whether GLSL.std.450 had this instruction when `effects.rs` listed those of the set that are not pure.
pub fn is_known_glsl(op: GlslOp) -> bool {
    (GlslOp::Round.0..=GlslOp::NClamp.0).contains(&op.0)
}

/// Likewise for OpenCL.std, whose numbers have gaps.
pub fn is_known_opencl(op: OpenClOp) -> bool {
    let runs = [
        (OpenClOp::acos, OpenClOp::fast_normalize),
        (OpenClOp::s_abs, OpenClOp::select),
        (OpenClOp::u_abs, OpenClOp::u_mad_hi),
    ];
    runs.iter().any(|(first, last)| (first.0..=last.0).contains(&op.0))
}
