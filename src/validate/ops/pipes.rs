//! OpenCL's pipes.

use super::signature::*;
use crate::grammar::{AccessQualifier, OperandKind};
use crate::validate::message::enumerant_name;
use crate::validate::prelude::*;

rules! {
    TYPES = "pipe.type", "The result and operands of a pipe instruction have the types it takes.";
    ACCESS = "pipe.access", "A pipe is read only if it is ReadOnly, and written only if it is WriteOnly.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const PIPE: Want = opaque(Op::TypePipe);
    const RESERVATION: Want = opaque(Op::TypeReserveId);
    const PACKET: Want = ANY.behind_pointer(&[StorageClass::Generic]);
    let (signature, pipe) = match inst.op() {
        Op::ReadPipe | Op::WritePipe => (sig![I32, PIPE, PACKET, I32, I32], 0),
        Op::ReservedReadPipe | Op::ReservedWritePipe => (sig![I32, PIPE, RESERVATION, I32, PACKET, I32, I32], 0),
        Op::ReserveReadPipePackets | Op::ReserveWritePipePackets => (sig![RESERVATION, PIPE, I32, I32, I32], 0),
        Op::CommitReadPipe | Op::CommitWritePipe => (sig![PIPE, RESERVATION, I32, I32], 0),
        Op::GetNumPipePackets | Op::GetMaxPipePackets => (sig![I32, PIPE, I32, I32], 0),
        Op::GroupReserveReadPipePackets | Op::GroupReserveWritePipePackets => {
            (sig![RESERVATION, ANY, PIPE, I32, I32, I32], 1)
        }
        Op::GroupCommitReadPipe | Op::GroupCommitWritePipe => (sig![ANY, PIPE, RESERVATION, I32, I32], 1),
        Op::IsValidReserveId => return check_signature(cx, inst, TYPES, sig![BOOL, RESERVATION]),
        Op::ConstantPipeStorage => return check_result(cx, inst, TYPES, &opaque(Op::TypePipeStorage)),
        Op::CreatePipeFromPipeStorage => return check_result(cx, inst, TYPES, &PIPE),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)?;
    let access = AccessQualifier(cx.arg_type(inst, pipe).arg(0));
    let name = inst.op().spec().map_or("", |spec| spec.name);
    let is_allowed = match access {
        AccessQualifier::ReadOnly => !name.contains("Write"),
        AccessQualifier::WriteOnly => !name.contains("Read"),
        _ => false,
    };
    let access = enumerant_name(OperandKind::AccessQualifier, access.0);
    require!(cx, inst, is_allowed, ACCESS, "{op} cannot use the {} pipe {def}", access, inst.arg(pipe));
    Ok(())
}
