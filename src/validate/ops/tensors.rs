//! Arm's tensors: their types, constants, reads and writes.

use super::signature::*;
use crate::grammar::TensorOperands as Bit;
use crate::validate::prelude::*;

rules! {
    DECLARATION = "tensor.declaration",
        "A tensor has scalar elements, a positive constant rank and a shape of that rank.";
    CONSTANT = "tensor.constant", "A tensor constant has a constituent of the right shape for each outermost index.";
    TYPES = "tensor.type", "The result and operands of a tensor instruction have the types it takes.";
    OPERANDS = "tensor.operand", "A tensor operand suits its instruction and the other operands.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::TypeTensorARM => check_declaration(cx, inst),
        Op::ConstantComposite | Op::SpecConstantComposite if cx.result_type(inst).op == Op::TypeTensorARM => {
            check_constant(cx, inst)
        }
        Op::TensorReadARM => check_access(cx, inst, cx.result_type(inst), 2),
        Op::TensorWriteARM => check_access(cx, inst, cx.arg_type(inst, 2), 3),
        Op::TensorQuerySizeARM => {
            check_signature(cx, inst, TYPES, sig![INT, ANY, INT.constant()])?;
            if let Some((rank, dimension)) = operand_rank(cx, inst)?.zip(cx.constant(inst.arg(1))) {
                let template = "the Dimension of {op} must be below the rank, {}, but is {}";
                require!(cx, inst, dimension < rank, TYPES, template, rank, dimension);
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn rank(cx: &Context, tensor: &Type) -> Option<u64> {
    cx.constant(tensor.arg(1)).filter(|_| tensor.op == Op::TypeTensorARM)
}

/// The ids of the sizes, where the type has them.
fn sizes<'m>(cx: &Context<'m>, tensor: &Type) -> &'m [u32] {
    let shape = cx.def(tensor.arg(2));
    shape
        .filter(|def| matches!(def.op(), Op::ConstantComposite | Op::SpecConstantComposite))
        .map_or(&[], Instruction::args)
}

fn check_declaration(cx: &Context, inst: Instruction) -> Check {
    let tensor = cx.ty(inst.result_id());
    let template = "the elements of a tensor must be scalars, but are {type}";
    require!(cx, inst, cx.element(tensor).is_scalar(), DECLARATION, template, tensor.element);
    check_signature(cx, inst, DECLARATION, sig![ANY, INT.constant(), INT.any_array().constant()])?;
    let rank = rank(cx, tensor);
    require!(cx, inst, rank != Some(0), DECLARATION, "the Rank of a tensor must be at least 1");
    if let Some((rank, length @ 1..)) = rank.map(|rank| (rank, cx.arg_type(inst, 2).count)) {
        let template = "a tensor of rank {} cannot have a Shape of {}";
        require!(cx, inst, rank == u64::from(length), DECLARATION, template, rank, length);
    }
    for &size in sizes(cx, tensor) {
        let template = "the Shape of a tensor has the size zero, {def}";
        require!(cx, inst, cx.constant(size) != Some(0), DECLARATION, template, size);
    }
    Ok(())
}

fn check_constant(cx: &Context, inst: Instruction) -> Check {
    let tensor = cx.result_type(inst);
    let template = "a tensor constant needs a type with a Shape, but has {def}";
    require!(cx, inst, tensor.args.len() == 3, CONSTANT, template, tensor);
    let (Some(own_rank), Some((&outer, inner))) = (rank(cx, tensor), sizes(cx, tensor).split_first()) else {
        return Ok(());
    };
    let given = inst.args().len() as u64;
    if let Some(needed) = cx.constant(outer).filter(|&needed| needed != given) {
        fail!(cx, inst, CONSTANT, "{def} needs {} constituents, but {op} has {}", tensor, needed, given)?;
    }
    let mut checked = None;
    for &part in inst.args() {
        let ty = cx.type_of(part);
        let agrees = |(&a, &b)| cx.constant(a).zip(cx.constant(b)).is_none_or(|(a, b)| a == b);
        let is_slice = || {
            (ty.op, ty.element) == (tensor.op, tensor.element)
                && rank(cx, ty).is_none_or(|rank| rank == own_rank.wrapping_sub(1))
                && sizes(cx, ty).iter().zip(inner).all(agrees)
        };
        let fits =
            if own_rank == 1 { ty.id == tensor.element } else { checked.replace(ty.id) == Some(ty.id) || is_slice() };
        let template = "a constituent of {def} must be that type without its outermost dimension, but one is {value}";
        require!(cx, inst, fits, CONSTANT, template, tensor, part);
    }
    Ok(())
}

fn operand_rank(cx: &Context, inst: Instruction) -> Check<Option<u64>> {
    let tensor = cx.arg_type(inst, 0);
    let is_ranked = tensor.op == Op::TypeTensorARM && tensor.args.len() > 1;
    let template = "the Tensor of {op} must be a tensor with a Rank, but is {value}";
    require!(cx, inst, is_ranked, TYPES, template, inst.arg(0));
    Ok(rank(cx, tensor))
}

/// `data` is what is read or written, and `mask_at` is where the Tensor Operands are.
fn check_access(cx: &Context, inst: Instruction, data: &Type, mask_at: usize) -> Check {
    let rank = operand_rank(cx, inst)?.filter(|_| cx.arg_type(inst, 1).count != 0);
    check_operand(cx, inst, TYPES, 1, &rank.map_or(INT.any_array(), |rank| INT.array(rank as u32)))?;
    let element = cx.arg_type(inst, 0).element;
    let holds_elements = |ty: &Type| element == if ty.op == Op::TypeArray { ty.element } else { ty.id };
    let template = "{op} moves {type} or an array of it, but has {type}";
    require!(cx, inst, holds_elements(data), TYPES, template, element, data);
    let has = |bit: Bit| inst.arg(mask_at) & bit.0 != 0;
    let is_read = inst.op() == Op::TensorReadARM;
    let is_shared = has(Bit::MakeElementAvailableARM) || has(Bit::MakeElementVisibleARM);
    let has_fallback = has(Bit::OutOfBoundsValueARM);
    let faults = [
        (is_read && has(Bit::MakeElementAvailableARM), "cannot have MakeElementAvailableARM"),
        (!is_read && has(Bit::MakeElementVisibleARM), "cannot have MakeElementVisibleARM"),
        (!is_read && has_fallback, "cannot have OutOfBoundsValueARM"),
        (
            is_shared && !has(Bit::NonPrivateElementARM),
            "needs NonPrivateElementARM to make elements available or visible",
        ),
        (
            has_fallback && !holds_elements(cx.arg_type(inst, mask_at + 1)),
            "needs an OutOfBoundsValueARM of the element's type",
        ),
    ];
    for (is_broken, fault) in faults {
        require!(cx, inst, !is_broken, OPERANDS, "{op} {}", fault);
    }
    Ok(())
}
