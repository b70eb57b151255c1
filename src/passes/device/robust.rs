//! Clamps the indices of a shader's access chains, so that no access leaves its buffer or its variable.
//!
//! Indices count as signed. The coordinates of texels are not clamped. A module whose pointers cannot all be bounded
//! is refused.

use super::glsl;
use crate::analysis::{is_access_chain, pointers};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{AddressingModel, Capability, GlslOp, Op};
use crate::ir::{Id, Module, Operand};
use crate::passes::Context;
use crate::passes::blame::place_of;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if let Some(obstacle) = obstacle(m) {
        return Err(refusal(&obstacle).into());
    }
    let code = m.functions().flat_map(|func| m.instructions(func));
    for chain in code.filter(|&id| is_access_chain(m.op(id))).collect::<Vec<_>>() {
        let mut ty = m.pointee(m.base(chain));
        for operand in 1..m.operand_count(chain) {
            let index = m.arg(chain, operand);
            if m.index_in_range(ty, index).is_none() && m.constant_index(index) != Some(0) {
                let place = place_of(m, chain);
                let unbounded = || refusal("an index into something of unknown length").at(place);
                let clamped = clamp(m, chain, operand, ty).ok_or_else(unbounded)?;
                cx.remarks.fired("robust.clamp", &[chain, index], "the index may be out of range");
                m.hand_over_decorations(index, clamped);
                m.set_operand(chain, operand, clamped);
            }
            ty = m.indexed_type(ty, &[index]);
        }
    }
    cx.forget_facts(m);
    Ok(())
}

fn refusal(what: &str) -> Diagnostic {
    Diagnostic::error(
        "pass.unsuitable",
        format!("--graphics-robust-access cannot bound the accesses of a module with {what}"),
    )
}

fn obstacle(m: &Module) -> Option<String> {
    use Capability as C;
    let unbounded = [C::VariablePointersStorageBuffer, C::RuntimeDescriptorArray, C::UntypedPointersKHR];
    if !m.is_structured() {
        Some("no Shader capability".into())
    } else if m.addressing_model(m.memory_model()) != AddressingModel::Logical {
        Some("physical addresses".into())
    } else {
        unbounded.into_iter().find(|&capability| m.has_capability(capability)).map(|it| format!("the capability {it}"))
    }
}

/// What to put in place of the index at `operand`, which chooses a member of `ty`.
fn clamp(m: &mut Module, chain: Id, operand: usize, ty: Id) -> Option<Id> {
    let index = m.arg(chain, operand);
    let (index_type, scalar) = (m.ty(index), m.scalar(m.ty(index))?);
    let Some(count) = m.member_count(ty) else {
        let count = match m.op(ty) {
            Op::TypeArray | Op::TypeVectorIdEXT => m.array_length(ty),
            Op::TypeRuntimeArray => runtime_length(m, chain, operand)?,
            Op::TypeCooperativeMatrixKHR => ask_length(m, chain, Op::CooperativeMatrixLengthKHR, &[ty.into()]),
            Op::TypeCooperativeMatrixNV => ask_length(m, chain, Op::CooperativeMatrixLengthNV, &[ty.into()]),
            _ => return None,
        };
        return clamp_below(m, chain, index, count);
    };
    let largest = scalar.mask() >> 1;
    let last = u64::from(count.saturating_sub(1)).min(largest);
    Some(match m.constant_bits(index) {
        Some(bits) => m.constant(index_type, &[if bits > largest { 0 } else { last }]),
        None => {
            let [zero, last] = [0, last].map(|bound| m.constant(index_type, &[bound]));
            glsl(m, chain, GlslOp::SClamp, &[index, zero, last])
        }
    })
}

/// For a count that is not known until the shader runs. An empty array still gives the index 0.
fn clamp_below(m: &mut Module, chain: Id, index: Id, count: Id) -> Option<Id> {
    let width = m.scalar(m.ty(index))?.width().max(m.scalar(m.ty(count))?.width());
    let ty = m.uint_type(width);
    let [index, count] = [(index, Op::SConvert), (count, Op::UConvert)].map(|(value, widen)| match m.ty(value) {
        own if own == ty => value,
        own => m.insert_before(chain, if m.bit_width(own) < width { widen } else { Op::Bitcast }, ty, &[value.into()]),
    });
    let [zero, one, past_largest] = [0, 1, 1 << (width - 1)].map(|bits| m.constant(ty, &[bits]));
    let count = glsl(m, chain, GlslOp::UClamp, &[count, one, past_largest]);
    let last = m.insert_before(chain, Op::ISub, ty, &[count.into(), one.into()]);
    Some(glsl(m, chain, GlslOp::SClamp, &[index, zero, last]))
}

/// The length of the runtime array that the index at `operand` goes into. Earlier chains may have led to its struct.
fn runtime_length(m: &mut Module, chain: Id, operand: usize) -> Option<Id> {
    let (mut block, mut path) = pointers::path(m, chain);
    path.truncate(path.len().checked_sub(m.operand_count(chain) - operand)?);
    let member = m.constant_index(path.pop()?)?;
    if !path.is_empty() {
        block = m.insert_chain(chain, block, &path);
        m.hand_over_decorations(chain, block);
    }
    Some(ask_length(m, chain, Op::ArrayLength, &[block.into(), Operand::Lit(member)]))
}

fn ask_length(m: &mut Module, anchor: Id, op: Op, operands: &[Operand]) -> Id {
    let uint = m.uint_type(32);
    m.insert_before(anchor, op, uint, operands)
}
