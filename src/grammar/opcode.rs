//! Opcodes, and the families of them that the specification names.

use std::fmt;

use super::generated::tables::INSTRUCTIONS;
use super::{Class, InstructionSpec};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub u16);

const OPCODE_LIMIT: usize = INSTRUCTIONS[INSTRUCTIONS.len() - 1].number as usize + 1;

/// Each opcode's row in `INSTRUCTIONS`, or a row past its end.
static ROWS: [u16; OPCODE_LIMIT] = {
    let mut rows = [u16::MAX; OPCODE_LIMIT];
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        rows[INSTRUCTIONS[row].number as usize] = row as u16;
        row += 1;
    }
    rows
};

bitflags::bitflags! {
    /// The facts about an opcode that are asked of nearly every instruction.
    #[derive(Clone, Copy)]
    struct Traits: u8 {
        const KNOWN = 1;
        const HAS_RESULT = 1 << 1;
        const TYPE = 1 << 2;
        const CONSTANT = 1 << 3;
    }
}

impl Traits {
    const fn of(spec: &InstructionSpec) -> Self {
        let is_constant_by_name = matches!(
            Op(spec.number),
            Op::ConstantStringAMDX | Op::SpecConstantStringAMDX | Op::ConstantFunctionPointerINTEL
        );
        Self::KNOWN.union(match spec.class {
            _ if !spec.has_result => Self::empty(),
            _ if is_constant_by_name => Self::HAS_RESULT.union(Self::CONSTANT),
            Class::ConstantCreation => Self::HAS_RESULT.union(Self::CONSTANT),
            Class::TypeDeclaration => Self::HAS_RESULT.union(Self::TYPE),
            _ => Self::HAS_RESULT,
        })
    }
}

/// By opcode. It stays in the cache, where `INSTRUCTIONS` does not.
static TRAITS: [Traits; OPCODE_LIMIT] = {
    let mut traits = [Traits::empty(); OPCODE_LIMIT];
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        traits[INSTRUCTIONS[row].number as usize] = Traits::of(&INSTRUCTIONS[row]);
        row += 1;
    }
    traits
};

impl Op {
    /// Every core instruction, by rising opcode.
    pub fn all() -> &'static [InstructionSpec] {
        &INSTRUCTIONS
    }

    #[inline]
    pub fn spec(self) -> Option<&'static InstructionSpec> {
        INSTRUCTIONS.get(self.row())
    }

    /// The position in [`Self::all`], or a position past its end.
    #[inline(always)]
    pub(super) fn row(self) -> usize {
        if (self.0 as usize) < OPCODE_LIMIT { ROWS[self.0 as usize] as usize } else { usize::MAX }
    }

    pub fn class(self) -> Option<Class> {
        self.spec().map(|spec| spec.class)
    }

    #[inline]
    fn has(self, wanted: Traits) -> bool {
        TRAITS.get(usize::from(self.0)).is_some_and(|traits| traits.intersects(wanted))
    }

    /// Whether the grammar has this opcode.
    #[inline]
    pub fn is_known(self) -> bool {
        self.has(Traits::KNOWN)
    }

    #[inline]
    pub fn has_result(self) -> bool {
        self.has(Traits::HAS_RESULT)
    }

    /// Whether this defines a type; `OpTypeForwardPointer` does not.
    #[inline]
    pub fn is_type(self) -> bool {
        self.has(Traits::TYPE)
    }

    /// Whether this defines a constant, specialization constants included.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.has(Traits::CONSTANT)
    }

    pub fn is_spec_constant(self) -> bool {
        self.is_constant() && self.spec().is_some_and(|spec| spec.name.starts_with("OpSpec"))
    }

    pub fn is_ext_inst(self) -> bool {
        matches!(self, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    pub fn is_branch(self) -> bool {
        matches!(self, Op::Branch | Op::BranchConditional | Op::Switch)
    }

    pub fn is_return(self) -> bool {
        matches!(self, Op::Return | Op::ReturnValue)
    }

    /// Whether this ends a block with neither a branch nor a return.
    pub fn is_abort(self) -> bool {
        matches!(
            self,
            Op::Kill
                | Op::Unreachable
                | Op::TerminateInvocation
                | Op::IgnoreIntersectionKHR
                | Op::TerminateRayKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
    }

    pub fn is_terminator(self) -> bool {
        self.is_branch() || self.is_return() || self.is_abort()
    }

    /// Whether some capability lets `OpSpecConstantOp` name this opcode.
    #[rustfmt::skip]
    pub fn is_spec_constant_operation(self) -> bool {
        matches!(
            self,
            Op::SConvert | Op::UConvert | Op::FConvert | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU
                | Op::ConvertUToF | Op::ConvertPtrToU | Op::ConvertUToPtr | Op::GenericCastToPtr
                | Op::PtrCastToGeneric | Op::Bitcast | Op::QuantizeToF16 | Op::SNegate | Op::Not | Op::IAdd
                | Op::ISub | Op::IMul | Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod
                | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical | Op::BitwiseOr
                | Op::BitwiseAnd | Op::BitwiseXor | Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv
                | Op::FRem | Op::FMod | Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert
                | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot | Op::LogicalEqual | Op::LogicalNotEqual
                | Op::Select | Op::IEqual | Op::INotEqual | Op::ULessThan | Op::SLessThan | Op::UGreaterThan
                | Op::SGreaterThan | Op::ULessThanEqual | Op::SLessThanEqual | Op::UGreaterThanEqual
                | Op::SGreaterThanEqual | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain
                | Op::InBoundsPtrAccessChain | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR
                | Op::CooperativeMatrixLengthNV | Op::CooperativeMatrixLengthKHR
        )
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spec() {
            Some(spec) => f.write_str(spec.name),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
