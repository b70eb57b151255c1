//! Converts between two types of one structure, such as a struct with a buffer's layout and the same without.

use crate::grammar::Op;
use crate::ir::{Id, Module, Operand, Operands, Scalar};

/// The most members, at all depths, that a conversion is spelled out for.
const MAX_MEMBERS: usize = 60_000;

pub fn is_convertible(m: &Module, from: Id, to: Id) -> bool {
    let (mut pending, mut members) = (vec![(from, to)], 0);
    while let Some((from, to)) = pending.pop() {
        if from == to || leaf_conversion(m, from, to).is_some() {
            continue;
        }
        let is_alike = m.op(from) == m.op(to) && m.member_count(from) == m.member_count(to);
        let Some(count) = m.member_count(to).filter(|_| is_alike) else { return false };
        members += count as usize;
        if members > MAX_MEMBERS {
            return false;
        }
        pending.extend((0..count).map(|index| (m.member_type(from, index), m.member_type(to, index))));
    }
    true
}

/// A buffer holds a boolean as an integer.
fn leaf_conversion(m: &Module, from: Id, to: Id) -> Option<Op> {
    let (from, to) = (m.shape(from)?, m.shape(to)?);
    match (from.scalar, to.scalar) {
        _ if from.lanes != to.lanes => None,
        (Scalar::Bool, Scalar::Int(_)) => Some(Op::Select),
        (Scalar::Int(_), Scalar::Bool) => Some(Op::INotEqual),
        (Scalar::Int(from), Scalar::Int(to)) if from == to => Some(Op::Bitcast),
        _ => None,
    }
}

/// Makes `id` the conversion of `value`, member by member. The types must be [convertible](is_convertible).
pub fn spell_out(m: &mut Module, id: Id, value: Id) {
    let mut pending = vec![(id, value)];
    while let Some((id, value)) = pending.pop() {
        let (from, to) = (m.ty(value), m.ty(id));
        let op = leaf_conversion(m, from, to).unwrap_or(Op::CompositeConstruct);
        let mut operands = Operands::from_slice(&[value.into()]);
        match op {
            Op::Select => operands.extend([m.constant(to, &[1]).into(), m.null(to).into()]),
            Op::INotEqual => operands.push(m.null(from).into()),
            Op::CompositeConstruct => {
                let members = 0..m.member_count(to).unwrap_or(0);
                operands = members.map(|index| convert_member(m, id, value, index, &mut pending).into()).collect();
            }
            _ => {}
        }
        m.rewrite(id, op, &operands);
    }
}

/// The member of `value` with the type that `whole` wants. A conversion that it needs is left in `pending`.
fn convert_member(m: &mut Module, whole: Id, value: Id, index: u32, pending: &mut Vec<(Id, Id)>) -> Id {
    let (from, to) = (m.member_type(m.ty(value), index), m.member_type(m.ty(whole), index));
    let member = m.insert_before(whole, Op::CompositeExtract, from, &[value.into(), Operand::Lit(index)]);
    if from == to {
        return member;
    }
    let converted = m.insert_before(whole, Op::CopyLogical, to, &[member.into()]);
    pending.push((converted, member));
    converted
}
