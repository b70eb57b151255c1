//! The types of the instructions that passes make or edit.

use super::{Verdict, require};
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Module};

pub fn signature(m: &Module, func: Func) -> Verdict {
    let function = m.function(func);
    let types = [function.def].into_iter().chain(function.params.iter().copied()).map(|id| m.ty(id));
    require(
        m.args(m.signature(function.def)).eq(types),
        function.def,
        "its type is not that of its result and parameters",
    )
}

pub fn instruction(m: &Module, func: Func, id: Id) -> Verdict {
    require(
        m.has(id, Flags::OPAQUE) || is_well_typed(m, func, id),
        id,
        "its operands and result have types that do not agree",
    )
}

#[rustfmt::skip]
fn is_well_typed(m: &Module, func: Func, id: Id) -> bool {
    let (ty, operand) = (m.ty(id), |index| m.ty(m.arg(id, index)));
    let shape = |ty| m.shape(ty).map(|shape| (shape.scalar, shape.lanes));
    let lanes = |ty| m.shape(ty).map(|shape| shape.lanes);
    // A type whose members we cannot tell, such as a cooperative matrix, passes.
    let is = |found: Id, wanted: Id| found == wanted || found.is_none();
    let member = |whole: Id| m.lits(id).fold(whole, |ty, index| m.member_type(ty, index));
    match m.op(id) {
        Op::Phi => m.incoming(id).all(|(value, _)| m.ty(value) == ty),
        Op::Variable => m.storage_class(id) == Some(m.declared_class(id)),
        Op::Load => is(m.pointee(m.pointer(id)), ty),
        // The validator can be told to let one struct be stored as another.
        Op::Store => is(m.pointee(m.pointer(id)), operand(1)) || m.op(operand(1)) == Op::TypeStruct,
        Op::AccessChain | Op::InBoundsAccessChain => {
            let step = |ty, index| m.member_type(ty, m.constant_index(index).unwrap_or(0));
            let reached = m.args(id).skip(1).fold(m.pointee(m.base(id)), step);
            m.storage_class(id) == m.storage_class(m.base(id)) && is(reached, m.pointee(id))
        }
        Op::FunctionCall => m.callee(id).map(|callee| m.function(callee)).is_some_and(|callee| {
            // It can also be told to pass pointers loosely.
            let suits = |(argument, &param): (Id, &Id)| m.ty(argument) == m.ty(param) || m.is_pointer_type(m.ty(param));
            ty == m.ty(callee.def) && m.operand_count(id) == callee.params.len() + 1
                && m.args(id).skip(1).zip(&callee.params).all(suits)
        }),
        Op::Return => m.op(m.ty(m.function(func).def)) == Op::TypeVoid,
        Op::ReturnValue => operand(0) == m.ty(m.function(func).def),
        Op::BranchConditional => m.op(operand(0)) == Op::TypeBool,
        Op::Select => operand(1) == ty && operand(2) == ty,
        Op::CopyObject | Op::FNegate | Op::LogicalNot | Op::VectorTimesScalar => operand(0) == ty,
        Op::CompositeExtract => is(member(operand(0)), ty),
        Op::CompositeInsert => operand(1) == ty && is(member(ty), operand(0)),
        Op::VectorExtractDynamic => is(m.member_type(operand(0), 0), ty),
        Op::VectorShuffle if m.op(ty) == Op::TypeVector => {
            m.lits(id).count() as u32 == m.element_count(ty) && m.args(id).all(|vector| m.inner_type(m.ty(vector)) == m.inner_type(ty))
        }
        Op::CompositeConstruct if m.op(ty) == Op::TypeVector => {
            let width = |part| if m.op(m.ty(part)) == Op::TypeVector { m.element_count(m.ty(part)) } else { 1 };
            m.args(id).map(width).sum::<u32>() == m.element_count(ty)
        }
        Op::CompositeConstruct if m.member_count(ty).is_some() => {
            m.lists_members(id) && (0..).zip(m.args(id)).all(|(index, part)| m.ty(part) == m.member_type(ty, index))
        }
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMod | Op::FRem | Op::UDiv | Op::UMod | Op::LogicalAnd
        | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual => shape(ty).is_none() || (operand(0), operand(1)) == (ty, ty),
        Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::SRem | Op::SMod | Op::SNegate | Op::Not | Op::BitwiseAnd
        | Op::BitwiseOr | Op::BitwiseXor => m.args(id).all(|arg| shape(m.ty(arg)) == shape(ty)),
        op if (Op::IEqual.0..=Op::FUnordGreaterThanEqual.0).contains(&op.0) => {
            shape(operand(0)) == shape(operand(1)) && lanes(operand(0)) == lanes(ty)
        }
        _ => true,
    }
}
