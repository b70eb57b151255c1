//! Passes that fit a shader to what a device offers or asks for.

pub mod amd;
pub mod memory_model;
pub mod reconvergence;
pub mod robust;
pub mod stage_opcodes;
pub mod volatile;

use super::Context;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{ExtSet, GlslOp, Op, Version};
use crate::ir::{Id, Module, Operand, Operands};

/// Raises the module's version to 1.3 for `what`, if it is lower and the target environment allows.
fn require_1_3(m: &mut Module, cx: &Context, what: &str) -> Result<(), Error> {
    let env = cx.options.target_env;
    if m.header.version < Version::V1_3 && env.spirv_version() < Version::V1_3 {
        let message = format!("{what} needs SPIR-V 1.3, which the target environment {env} does not have");
        return Err(Diagnostic::error("pass.unsuitable", message).into());
    }
    m.header.version = m.header.version.max(Version::V1_3);
    Ok(())
}

/// A new instruction of GLSL.std.450 before `anchor`, with the type of its first argument.
fn glsl(m: &mut Module, anchor: Id, op: GlslOp, arguments: &[Id]) -> Id {
    let mut operands = Operands::from_slice(&[m.import(ExtSet::Glsl).into(), Operand::Lit(op.0)]);
    operands.extend(arguments.iter().copied().map(Operand::Id));
    m.insert_before(anchor, Op::ExtInst, m.ty(arguments[0]), &operands)
}
