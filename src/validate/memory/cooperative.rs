//! Loading and storing cooperative matrices and vectors.

use super::access::logical_pointer;
use super::operands::{self, Access};
use crate::grammar::{
    CooperativeMatrixLayout as Layout, OperandKind, StorageClass as S, TensorAddressingOperands as Tensor,
};
use crate::validate::prelude::*;

rules! {
    OBJECT = "cooperative-memory.object", "The object loaded or stored is of the opcode's kind of cooperative type.";
    STORAGE = "cooperative-memory.storage-class" ["Pointer-08973"],
        "Cooperative data is in Workgroup or storage buffer memory.";
    POINTEE = "cooperative-memory.pointee",
        "The pointer is to numbers: a scalar or vector, or for a cooperative vector an array.";
    OPERAND = "cooperative-memory.operand",
        "Layouts, strides, offsets and tensor operands have the types that they need.";
    STRIDE = "cooperative-memory.stride", "A layout has the stride that it needs.";
    DECODE = "cooperative-memory.decode",
        "A decode function takes a buffer pointer and two coordinates, and returns components.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    // For a store, where the object is. `rest` is where the operands after the pointer and the object start.
    let (kind, object, rest) = match inst.op() {
        Op::CooperativeMatrixLoadNV => (Op::TypeCooperativeMatrixNV, None, 1),
        Op::CooperativeMatrixStoreNV => (Op::TypeCooperativeMatrixNV, Some(1), 2),
        Op::CooperativeMatrixLoadKHR => (Op::TypeCooperativeMatrixKHR, None, 1),
        Op::CooperativeMatrixLoadTensorNV => (Op::TypeCooperativeMatrixKHR, None, 2),
        Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreTensorNV => {
            (Op::TypeCooperativeMatrixKHR, Some(1), 2)
        }
        Op::CooperativeVectorLoadNV => (Op::TypeVectorIdEXT, None, 1),
        Op::CooperativeVectorStoreNV => (Op::TypeVectorIdEXT, Some(2), 1),
        _ => return Ok(()),
    };
    let data = object.map_or(cx.result_type(inst), |position| cx.arg_type(inst, position));
    require!(cx, inst, data.op == kind, OBJECT, "{op} moves an {}, not {type}", kind, data);
    let pointer = logical_pointer(cx, inst, 0)?;
    let is_shared = matches!(pointer.storage, S::Workgroup | S::StorageBuffer | S::PhysicalStorageBuffer);
    let is_tensor = matches!(inst.op(), Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV);
    let is_unchecked = kind == Op::TypeCooperativeMatrixKHR && !is_tensor && !cx.is_vulkan();
    let template = "{op} needs a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer, but has {value}";
    require!(cx, inst, is_shared || is_unchecked, STORAGE, template, inst.arg(0));
    let is_numeric = |ty: &Type| ty.is_scalar_or_vector_of(Op::TypeInt) || ty.is_scalar_or_vector_of(Op::TypeFloat);
    let pointee = cx.element(pointer);
    let fits = match kind {
        _ if is_tensor || pointee.is_none() => true,
        Op::TypeVectorIdEXT => pointee.is_array() && is_numeric(cx.element(pointee)),
        _ => is_numeric(pointee),
    };
    require!(cx, inst, fits, POINTEE, "{op} cannot go through a pointer to {type}", pointee);
    let operand = |position: usize, fits: bool, expected: &str| {
        let template = "the {operand} must be {}, but is {value}";
        require!(cx, inst, fits, OPERAND, template, position, expected, inst.arg(position));
        Ok(())
    };
    let (first, second) = (cx.arg_type(inst, rest), cx.arg_type(inst, rest + 1));
    match kind {
        _ if is_tensor => {
            operand(1, cx.arg_type(inst, 1) == data, "of the result's type")?;
            operand(2, first.op == Op::TypeTensorLayoutNV, "a tensor layout")?;
            tensor_operands(cx, inst, data, first)?;
        }
        Op::TypeVectorIdEXT => {
            operand(rest, first.is_int_of(32) || first.is_int_of(64), "an integer of 32 or 64 bits")?
        }
        Op::TypeCooperativeMatrixNV => {
            operand(rest, first.is_int(), "an integer")?;
            operand(rest + 1, second.is_bool() && cx.is_constant(inst.arg(rest + 1)), "a Boolean constant")?;
        }
        _ => {
            operand(rest, first.is_int_of(32) && cx.is_constant(inst.arg(rest)), "a 32-bit integer constant")?;
            operand(rest + 1, second.is_int() || inst.arg(rest + 1) == 0, "an integer")?;
            stride(cx, inst, data, inst.arg(rest), inst.arg(rest + 1))?;
        }
    }
    let Some(mask) = inst.arg_kinds().iter().position(|&kind| kind == OperandKind::MemoryAccess) else { return Ok(()) };
    let (reads, writes) = if object.is_some() { (None, Some(pointer)) } else { (Some(pointer), None) };
    operands::check(cx, inst, mask, Access { reads, writes, data })
}

fn stride(cx: &Context, inst: Instruction, matrix: &Type, layout: u32, stride: u32) -> Check {
    let Some(layout) = cx.constant(layout).map(|value| Layout(value as u32)) else { return Ok(()) };
    let (rows, columns) = ((matrix.arg(2), "rows"), (matrix.arg(3), "columns"));
    let blocked = match layout {
        Layout::RowMajorKHR | Layout::ColumnMajorKHR => None,
        Layout::RowBlockedInterleavedARM => Some([rows, columns]),
        Layout::ColumnBlockedInterleavedARM => Some([columns, rows]),
        _ => return Ok(()),
    };
    require!(cx, inst, stride != 0, STRIDE, "the layout {} needs a stride", layout);
    let Some(dimensions) = blocked else { return Ok(()) };
    let template = "the layout {} needs a constant stride, but has {def}";
    require!(cx, inst, cx.is_constant(stride), STRIDE, template, layout, stride);
    let Some(stride) = cx.constant(stride) else { return Ok(()) };
    let template = "the layout {} takes a stride of 1, 2 or 4, not {}";
    require!(cx, inst, matches!(stride, 1 | 2 | 4), STRIDE, template, layout, stride);
    // A block is four lines of 16 bytes.
    let block = [4, 128 / u64::from(matrix.width.clamp(8, 128)) * stride];
    for ((length, along), block) in dimensions.into_iter().zip(block) {
        let length = cx.constant(length).unwrap_or(0);
        let template = "with the layout {} and this stride, the {} must be a multiple of {}, but are {}";
        require!(cx, inst, length.is_multiple_of(block), STRIDE, template, layout, along, block, length);
    }
    Ok(())
}

fn tensor_operands(cx: &Context, inst: Instruction, matrix: &Type, layout: &Type) -> Check {
    let is_mask = |&kind: &OperandKind| kind == OperandKind::TensorAddressingOperands;
    let Some(at) = inst.arg_kinds().iter().position(is_mask) else { return Ok(()) };
    let mut ids = inst.args()[at + 1..].iter().copied();
    let mut next = |flag: Tensor| if inst.arg(at) & flag.0 == 0 { None } else { ids.next() };
    if let Some(view) = next(Tensor::TensorView) {
        let template = "the TensorView operand must be a tensor view, but is {value}";
        require!(cx, inst, cx.type_of(view).op == Op::TypeTensorViewNV, OPERAND, template, view);
    }
    let (scalar, vector) = (next(Tensor::DecodeFunc), next(Tensor::DecodeVectorFunc));
    require!(cx, inst, scalar.is_some() || vector.is_none(), DECODE, "DecodeVectorFunc needs DecodeFunc too");
    require!(cx, inst, scalar.is_none() || inst.type_id() != 0, DECODE, "a store has nothing to decode");
    for (id, is_vector) in [(scalar, false), (vector, true)].into_iter().filter_map(|(id, wide)| Some((id?, wide))) {
        let Some(function) = cx.def_if(id, Op::Function) else {
            bail!(cx, inst, DECODE, "{def} is not a function", id)
        };
        let (ty, result) = (cx.ty(function.signature()), cx.result_type(function));
        let is_wide = result.is_vector() && matches!(result.count, 0 | 2 | 4 | 8);
        let fits = if is_vector { is_wide && result.element == matrix.element } else { result.id == matrix.element };
        let expected = if is_vector { "a vector of 2, 4 or 8 of" } else { "the component type" };
        let template = "{def} must return {} {type}, not {type}";
        require!(cx, inst, fits, DECODE, template, id, expected, matrix.element, result);
        let template = "the first parameter of {def} must be a PhysicalStorageBuffer pointer";
        require!(cx, inst, cx.ty(ty.arg(1)).storage == S::PhysicalStorageBuffer, DECODE, template, id);
        let is_coordinate = |array: &Type| {
            let agrees =
                cx.constant(layout.arg(0)).is_none_or(|rank| array.count == 0 || rank == u64::from(array.count));
            array.op == Op::TypeArray && cx.element(array).is_int_of(32) && agrees
        };
        let template =
            "the next two parameters of {def} must be arrays of one 32-bit integer for each tensor dimension";
        require!(cx, inst, is_coordinate(cx.ty(ty.arg(2))) && is_coordinate(cx.ty(ty.arg(3))), DECODE, template, id);
    }
    Ok(())
}
