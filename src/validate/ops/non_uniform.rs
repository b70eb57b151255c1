//! Subgroup operations.

use super::scopes;
use super::signature::*;
use crate::grammar::GroupOperation;
use crate::validate::prelude::*;

rules! {
    TYPES = "subgroup.type", "The result and operands of a subgroup operation have the types it takes.";
    CLUSTER = "subgroup.cluster", "A clustered or partitioned operation has its cluster size or ballot.";
    BIT_COUNT = "subgroup.bit-count" ["OpGroupNonUniformBallotBitCount-04685"],
        "In Vulkan, counting a ballot's bits is a Reduce, InclusiveScan or ExclusiveScan.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const BALLOT: Want = UINT.vector(4);
    let mut is_reduction = false;
    let mut reduction = |signature| {
        is_reduction = true;
        signature
    };
    let signature = match inst.op() {
        Op::GroupNonUniformElect | Op::GroupNonUniformAll | Op::GroupNonUniformAny => sig![BOOL, ANY, BOOL],
        Op::GroupNonUniformAllEqual => sig![BOOL, ANY, VALUES],
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast if cx.version >= Version::V1_5 => {
            sig![VALUES, ANY, SAME, UINT]
        }
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap => {
            sig![VALUES, ANY, SAME, UINT.constant()]
        }
        Op::GroupNonUniformBroadcastFirst
        | Op::GroupNonUniformShuffle
        | Op::GroupNonUniformShuffleXor
        | Op::GroupNonUniformShuffleUp
        | Op::GroupNonUniformShuffleDown => sig![VALUES, ANY, SAME, UINT],
        Op::GroupNonUniformRotateKHR => sig![VALUES.or_encoded(), ANY, SAME, UINT, UINT.constant()],
        Op::GroupNonUniformBallot => sig![BALLOT, ANY, BOOL],
        Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => sig![BOOL, ANY, BALLOT, UINT],
        Op::GroupNonUniformBallotBitCount => sig![UINT, ANY, ANY, BALLOT],
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => sig![UINT, ANY, BALLOT],
        Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul | Op::GroupNonUniformFMin => {
            reduction(sig![FLOATS, ANY, ANY, SAME])
        }
        Op::GroupNonUniformFMax => reduction(sig![FLOATS.or_encoded(), ANY, ANY, SAME]),
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => reduction(sig![UINTS, ANY, ANY, SAME]),
        Op::GroupNonUniformIAdd
        | Op::GroupNonUniformIMul
        | Op::GroupNonUniformSMin
        | Op::GroupNonUniformSMax
        | Op::GroupNonUniformBitwiseAnd
        | Op::GroupNonUniformBitwiseOr
        | Op::GroupNonUniformBitwiseXor => reduction(sig![INTS, ANY, ANY, SAME]),
        Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor => {
            reduction(sig![BOOLS, ANY, ANY, SAME])
        }
        _ => return Ok(()),
    };
    scopes::execution(cx, inst, inst.arg(0))?;
    check_signature(cx, inst, TYPES, signature)?;
    let operation = GroupOperation(inst.arg(1));
    match inst.op() {
        Op::GroupNonUniformBallotBitCount if cx.is_vulkan() && operation > GroupOperation::ExclusiveScan => {
            let template = "in Vulkan, {op} must be a Reduce, InclusiveScan or ExclusiveScan, but is a {}";
            fail!(cx, inst, BIT_COUNT, template, operation)
        }
        Op::GroupNonUniformRotateKHR => match cx.constant(inst.arg(3)).filter(|size| !size.is_power_of_two()) {
            Some(size) => fail!(cx, inst, CLUSTER, "the ClusterSize of {op} must be a power of two, but is {}", size),
            None => Ok(()),
        },
        _ if is_reduction => check_cluster(cx, inst, operation),
        _ => Ok(()),
    }
}

fn check_cluster(cx: &Context, inst: Instruction, operation: GroupOperation) -> Check {
    let is_partitioned = operation >= GroupOperation::PartitionedReduceEXT;
    let (name, want) = if is_partitioned { ("Ballot", INT.vector(4)) } else { ("ClusterSize", UINT.constant()) };
    if inst.args().len() > 3 {
        return check_named(cx, inst, TYPES, 3, name, &want);
    }
    let is_needed = is_partitioned || operation == GroupOperation::ClusteredReduce;
    require!(cx, inst, !is_needed, CLUSTER, "{op} is a {}, so it needs a {} operand", operation, name);
    Ok(())
}
