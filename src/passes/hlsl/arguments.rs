//! Two repairs of calls that are not inlined.

use crate::analysis::is_access_chain;
use crate::analysis::resources::is_resource;
use crate::diagnostic::Error;
use crate::grammar::{FunctionControl, StorageClass};
use crate::ir::{Module, Operand};
use crate::passes::Context;
use crate::passes::resources::paths::copy_pointee;

/// A logical pointer that is passed must be a whole variable. A part of one is copied to a local before the call and
/// back after it, which is what HLSL's `inout` means.
pub fn copy_members(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    m.for_each_editable_instruction(|m, call| {
        let Some(callee) = m.callee(call) else { return };
        // From the last, so that the copies back come in the order of the arguments.
        for (index, param) in m.function(callee).params.clone().into_iter().enumerate().rev() {
            let (member, ty) = (m.arg(call, index + 1), m.pointee(param));
            if is_access_chain(m.op(member))
                && m.storage_class(param) == Some(StorageClass::Function)
                && is_resource(m, m.ty(param))
                && m.pointee(member) == ty
                && let Some(next) = m.following(call)
            {
                cx.remarks.fired("hlsl.argument", &[call, member], "the member is passed through a local");
                let local = m.add_variable(m.function_of(call), ty);
                copy_pointee(m, call, member, local);
                m.set_operand(call, index + 1, local);
                copy_pointee(m, next, local, member);
            }
        }
    });
    Ok(())
}

pub fn allow_inlining(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    for def in m.functions().map(|func| m.function(func).def).collect::<Vec<_>>() {
        if m.function_control(def) & FunctionControl::DontInline.0 != 0 {
            cx.remarks.fired("hlsl.dont-inline", &[def], "it may now be inlined");
            m.set_operand(def, 0, Operand::Lit(m.function_control(def) & !FunctionControl::DontInline.0));
        }
    }
    Ok(())
}
