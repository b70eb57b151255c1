//! Instructions that involve several invocations: barriers, group operations and derivatives.

use super::decoder::Decoder;
use crate::binary::Instruction;
use crate::eval::{Code, Lanewise, Operation, Scalar, Shape};
use crate::grammar::{GlslOp, GroupOperation, Op, OperandKind, Scope};
use crate::interpret::program::{Collective, Company, Lanes, Stage, Step, ZERO};

const NOTHING: Lanes = Lanes { slot: ZERO, shape: Shape::vector(Scalar::Bool, 0) };

impl Decoder<'_> {
    fn together(&mut self, collective: Collective) -> Option<()> {
        self.program.company = self.program.company.max(collective.company);
        self.emit(Step::Together(Box::new(collective)))
    }

    /// `op` is one of the four derivatives that say whether they are fine or coarse.
    pub fn slope(&mut self, op: Op, to: Lanes, value: Lanes) -> Option<()> {
        (self.stage == Stage::Fragment || self.stage == Stage::Function).then_some(())?;
        let subtract = Lanewise::new(Operation::core(Op::FSub), to.shape, &[to.shape; 2])?;
        let (company, scan) = (Company::Subgroup, GroupOperation::Reduce);
        self.together(Collective { op, company, to, value, argument: ZERO, scan, combine: Some((subtract, 0)) })
    }

    pub fn derivative(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (id, op) = (instruction.result_id(), instruction.op());
        let (to, value) = (self.lanes(id)?, self.lanes(instruction.arg(0))?);
        let directions = match op {
            Op::DPdx => return self.slope(Op::DPdxCoarse, to, value),
            Op::DPdy => return self.slope(Op::DPdyCoarse, to, value),
            Op::Fwidth | Op::FwidthCoarse => [Op::DPdxCoarse, Op::DPdyCoarse],
            Op::FwidthFine => [Op::DPdxFine, Op::DPdyFine],
            _ => return self.slope(op, to, value),
        };
        let slopes = [self.temporary(to.shape)?, self.temporary(to.shape)?];
        for (direction, slope) in directions.into_iter().zip(slopes) {
            self.slope(direction, slope, value)?;
            self.compute(id, Operation::new(Code::Glsl(GlslOp::FAbs)), slope, &[slope])?;
        }
        self.compute(id, Operation::core(Op::FAdd), to, &slopes)
    }

    pub fn collective(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (mut company, mut scan, mut operands) = (None, GroupOperation::Reduce, Vec::new());
        for (&word, kind) in instruction.args().iter().zip(instruction.arg_kinds()) {
            match kind {
                OperandKind::IdScope if company.is_none() => {
                    let is_subgroup = Scope(self.globals.number(word)? as u32) == Scope::Subgroup;
                    company = Some(if is_subgroup { Company::Subgroup } else { Company::Workgroup });
                }
                OperandKind::GroupOperation => scan = GroupOperation(word),
                OperandKind::IdRef => operands.push(self.lanes(word)?),
                _ => {}
            }
        }
        let to = if instruction.result_id() == 0 { NOTHING } else { self.lanes(instruction.result_id())? };
        let (value, argument) = (operands.first().copied().unwrap_or(NOTHING), operands.get(1).unwrap_or(&NOTHING));
        (scan <= GroupOperation::ClusteredReduce && operands.len() <= 2 && argument.shape.lanes() <= 1).then_some(())?;
        let op = plainest(instruction.op());
        let combine = match reduction(op, value.shape.scalar) {
            Some((code, identity)) => {
                Some((Lanewise::new(Operation::new(code), value.shape, &[value.shape; 2])?, identity))
            }
            None if op == Op::GroupNonUniformAllEqual => {
                let equal = Operation::core(if value.shape.scalar.is_float() { Op::FOrdEqual } else { Op::IEqual });
                Some((Lanewise::new(equal, Shape { scalar: Scalar::Bool, ..value.shape }, &[value.shape; 2])?, 1))
            }
            None => {
                let is_known = (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op);
                (is_known || matches!(op, Op::ControlBarrier | Op::GroupNonUniformRotateKHR)).then_some(None)?
            }
        };
        let company = company.unwrap_or(Company::Subgroup);
        self.together(Collective { op, company, to, value, argument: argument.slot, scan, combine })
    }
}

/// Of the instructions that mean the same, the one that the machine knows.
fn plainest(op: Op) -> Op {
    match op {
        Op::GroupBroadcast | Op::SubgroupReadInvocationKHR | Op::GroupNonUniformBroadcast => Op::GroupNonUniformShuffle,
        Op::SubgroupFirstInvocationKHR => Op::GroupNonUniformBroadcastFirst,
        Op::SubgroupBallotKHR => Op::GroupNonUniformBallot,
        Op::SubgroupAllEqualKHR => Op::GroupNonUniformAllEqual,
        Op::GroupAll | Op::SubgroupAllKHR | Op::GroupNonUniformAll => Op::GroupNonUniformLogicalAnd,
        Op::GroupAny | Op::SubgroupAnyKHR | Op::GroupNonUniformAny => Op::GroupNonUniformLogicalOr,
        _ => op,
    }
}

/// What a reduction combines with, and that operation's identity.
fn reduction(op: Op, scalar: Scalar) -> Option<(Code, u64)> {
    let (ones, sign) = (scalar.mask(), scalar.sign_bit());
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupIAdd => (Code::Core(Op::IAdd), 0),
        Op::GroupNonUniformFAdd | Op::GroupFAdd => (Code::Core(Op::FAdd), 0),
        Op::GroupNonUniformIMul => (Code::Core(Op::IMul), 1),
        Op::GroupNonUniformFMul => (Code::Core(Op::FMul), scalar.nearest(1.0)),
        Op::GroupNonUniformSMin | Op::GroupSMin => (Code::Glsl(GlslOp::SMin), sign - 1),
        Op::GroupNonUniformSMax | Op::GroupSMax => (Code::Glsl(GlslOp::SMax), sign),
        Op::GroupNonUniformUMin | Op::GroupUMin => (Code::Glsl(GlslOp::UMin), ones),
        Op::GroupNonUniformUMax | Op::GroupUMax => (Code::Glsl(GlslOp::UMax), 0),
        Op::GroupNonUniformFMin | Op::GroupFMin => (Code::Glsl(GlslOp::NMin), scalar.infinity()),
        Op::GroupNonUniformFMax | Op::GroupFMax => (Code::Glsl(GlslOp::NMax), scalar.infinity() | sign),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (Code::Core(Op::BitwiseAnd), ones),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (Code::Core(Op::BitwiseOr), 0),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (Code::Core(Op::BitwiseXor), 0),
        _ => return None,
    })
}
