//! Decorates a shader's operations on 32-bit floats with RelaxedPrecision. Variables and types stay as they are.

use super::{computes_at_any_width, is_single, moves_lanes};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op};
use crate::ir::{Flags, Id, Module};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if !m.is_structured() {
        return Ok(());
    }
    cx.each_function(m, |m, cx, func| {
        m.for_each_instruction(func, |m, id| {
            if !m.has(id, Flags::RELAXED_PRECISION) && is_float_operation(m, id) {
                cx.remarks.fired("precision.relax", &[id], "it works on 32-bit floats");
                m.decorate(id, Decoration::RelaxedPrecision, &[]);
            }
        });
    });
    Ok(())
}

fn is_float_operation(m: &Module, id: Id) -> bool {
    let op = m.op(id);
    if (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&op) {
        return is_single(m, m.ty(m.left(id)));
    }
    let reads = op == Op::Load || (Op::ImageSampleImplicitLod..=Op::ImageRead).contains(&op);
    is_single(m, m.ty(id)) && (reads || op == Op::FConvert || moves_lanes(op) || computes_at_any_width(m, id))
}
