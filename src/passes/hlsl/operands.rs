//! Operands that must be of a certain sort: an offset a constant, and an interpolant an input variable.

use crate::analysis::pointers;
use crate::analysis::resources::{is_own_memory, lacks_input_variable, offset_operand};
use crate::diagnostic::Error;
use crate::grammar::{ImageOperands, Op, StorageClass};
use crate::ir::{Id, Module, Operand, Operands};
use crate::passes::Context;

/// How many instructions one interpolation is traced through.
const MAX_STEPS: usize = 256;

pub fn offsets(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    m.for_each_editable_instruction(|m, id| {
        if let Some((mask, offset)) = offset_operand(m, id)
            && m.op(m.arg(id, offset)).is_constant()
        {
            cx.remarks.fired("hlsl.offset", &[id], "its Offset is a constant");
            let bits = m.lit(id, mask) ^ ImageOperands::Offset.0 ^ ImageOperands::ConstOffset.0;
            m.set_operand(id, mask, Operand::Lit(bits));
        }
    });
    Ok(())
}

pub fn interpolants(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    m.for_each_editable_instruction(|m, id| {
        if !lacks_input_variable(m, id) {
            return;
        }
        let (edits, mut pending) = (m.edits(), vec![id]);
        for _ in 0..MAX_STEPS {
            let Some(interpolation) = pending.pop() else { break };
            step_back(m, interpolation, &mut pending);
        }
        if m.edits() != edits {
            cx.remarks.fired("hlsl.interpolant", &[id], "it is given the input that its operand was copied from");
        }
    });
    Ok(())
}

/// Moves an interpolation one instruction towards its input. Those that may have further to go are put in `pending`.
fn step_back(m: &mut Module, interpolation: Id, pending: &mut Vec<Id>) {
    let value = m.arg(interpolation, 2);
    let source = m.arg(value, 0);
    let operand = match m.op(value) {
        // Promotion will find what the local holds.
        _ if is_own_memory(m, value) && m.op(pointers::root(m, value)) == Op::Variable => {
            m.insert_before(interpolation, Op::Load, m.pointee(value), &[value.into()])
        }
        op if op.is_constant() => return m.replace(interpolation, value),
        _ if is_loaded_input(m, value) => source,
        Op::CompositeExtract if is_loaded_input(m, source) => {
            m.insert_member_chain(interpolation, m.pointer(source), &m.lits(value).collect::<Vec<_>>())
        }
        _ if rearranges_lanes(m, value) => return distribute(m, interpolation, value, pending),
        _ => return,
    };
    m.set_operand(interpolation, 2, operand);
}

fn is_loaded_input(m: &Module, value: Id) -> bool {
    m.op(value) == Op::Load && m.storage_class(m.pointer(value)) == Some(StorageClass::Input)
}

#[rustfmt::skip]
fn rearranges_lanes(m: &Module, value: Id) -> bool {
    matches!(
        m.op(value),
        Op::CopyObject | Op::VectorShuffle | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert
            | Op::VectorExtractDynamic | Op::VectorInsertDynamic
    ) && m.args(value).all(|part| m.shape(m.ty(part)).is_some())
}

/// Each lane is interpolated by itself, so the lanes may be rearranged afterwards. A constant is the same everywhere.
fn distribute(m: &mut Module, interpolation: Id, value: Id, pending: &mut Vec<Id>) {
    let mut operands: Operands = m.operands(value).collect();
    for operand in &mut operands {
        if let Operand::Id(part) = *operand
            && !m.is_global(part)
            && m.shape(m.ty(part)).is_some_and(|shape| shape.scalar.is_float())
        {
            let copy = m.duplicate(interpolation, |arg| arg);
            m.set_operand(copy, 2, part);
            m.set_type(copy, m.ty(part));
            m.link_before(interpolation, copy);
            pending.push(copy);
            *operand = copy.into();
        }
    }
    m.rewrite(interpolation, m.op(value), &operands);
}
