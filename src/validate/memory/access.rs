//! Loads, stores and copies.

use super::operands::{self, Access};
use super::small_types;
use crate::grammar::{AddressingModel, StorageClass as S};
use crate::validate::context::Likeness;
use crate::validate::prelude::*;

rules! {
    POINTER = "memory.pointer", "Memory is accessed through a pointer, from an instruction that may make one.";
    TYPE = "memory.type", "What is loaded, stored or copied has the type pointed to, which is not void.";
    RUNTIME_ARRAY = "memory.runtime-array", "A runtime array is not loaded whole.";
    READ_ONLY = "memory.read-only", "Nothing is stored to read-only storage.";
    HIT_ATTRIBUTE = "memory.hit-attribute" ["HitAttributeKHR-04703"], "Hit shaders only read hit attributes.";
    MESH_OUTPUT = "memory.mesh-output" ["MeshEXT-07107"], "A mesh shader does not read its outputs.";
    HANDLE = "memory.store-handle" ["OpTypeImage-06924"],
        "In Vulkan, images, samplers and acceleration structures are not stored.";
    SIZE = "memory.copy-size", "A copy's size is a positive integer.";
    SIZE_MULTIPLE = "memory.copy-granularity" ["VUID-RuntimeSpirv-Size-11165"],
        "A shader copies whole units of a width that it can access.";
}

/// The type of the pointer that is this one of the instruction's `args`.
#[inline(always)]
pub fn pointer<'c>(cx: &'c Context, inst: Instruction, position: usize) -> Check<&'c Type<'c>> {
    let ty = cx.arg_type(inst, position);
    if ty.is_pointer() { Ok(ty) } else { no_pointer(cx, inst, position).map(|()| ty) }
}

#[cold]
fn no_pointer(cx: &Context, inst: Instruction, position: usize) -> Check {
    bail!(cx, inst, POINTER, "the {operand} of {op} must be a pointer, but is {value}", position, inst.arg(position))
}

/// As [`pointer`], and in logical addressing it must come from an instruction that yields such pointers.
#[inline(always)]
pub fn logical_pointer<'c>(cx: &'c Context, inst: Instruction, position: usize) -> Check<&'c Type<'c>> {
    let (id, ty) = (inst.arg(position), pointer(cx, inst, position)?);
    if cx.addressing_model == AddressingModel::Logical && !matches!(cx.op_of(id), Op::Variable | Op::AccessChain) {
        logical_origin(cx, inst, id)?;
    }
    Ok(ty)
}

#[rustfmt::skip]
fn logical_origin(cx: &Context, inst: Instruction, id: u32) -> Check {
    let is_logical = match cx.op_of(id) {
        Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::FunctionParameter | Op::ImageTexelPointer
        | Op::CopyObject | Op::UntypedVariableKHR | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedImageTexelPointerEXT | Op::BufferPointerEXT | Op::RawAccessChainNV
        | Op::AllocateNodePayloadsAMDX => true,
        Op::Select | Op::Phi | Op::FunctionCall | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR | Op::Load
        | Op::ConstantNull => {
            cx.has(Capability::VariablePointersStorageBuffer) || cx.options.relaxes_logical_pointers()
        }
        _ => false,
    };
    require!(cx, inst, is_logical, POINTER, "in logical addressing, {op} cannot go through a pointer from {def}", id);
    Ok(())
}

pub fn load(cx: &Context, inst: Instruction) -> Check {
    let (from, ty) = (logical_pointer(cx, inst, 0)?, cx.result_type(inst));
    let fits = from.op != Op::TypePointer || from.element == ty.id;
    require!(cx, inst, fits, TYPE, "OpLoad gives {type}, but {def} points to {type}", ty, inst.pointer(), from.element);
    let is_unsized = ty.contains(Contents::RUNTIME_ARRAY) && !cx.options.before_hlsl_legalization;
    require!(cx, inst, !is_unsized, RUNTIME_ARRAY, "{type} has no fixed size, so it cannot be loaded", ty);
    if from.storage == S::Output && cx.stages_reaching(inst).intersects(Stages::MESH_EXT) {
        let readers = Stages::VERTEX | Stages::TESSELLATION | Stages::GEOMETRY | Stages::FRAGMENT;
        cx.require_stages(inst, readers, MESH_OUTPUT, "a load from an output")?;
    }
    _ = operands::check(cx, inst, 1, Access { reads: Some(from), writes: None, data: ty });
    small_types::whole(cx, inst, ty)
}

pub fn store(cx: &Context, inst: Instruction) -> Check {
    let (to, ty) = (logical_pointer(cx, inst, 0)?, cx.type_of(inst.stored_value()));
    let (pointer, object, pointee) = (inst.pointer(), inst.stored_value(), cx.element(to));
    match to.storage {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            fail!(cx, inst, READ_ONLY, "{def} points to {} storage, which is read-only", pointer, to.storage)?;
        }
        S::HitAttributeKHR => {
            let writers = Stages::all().difference(Stages::ANY_HIT | Stages::CLOSEST_HIT);
            if !cx.stages_reaching(inst).difference(writers).is_empty() {
                cx.require_stages(inst, Stages::INTERSECTION, HIT_ATTRIBUTE, "a store to a hit attribute")?;
            }
        }
        _ => {}
    }
    require!(cx, inst, !ty.is_void(), TYPE, "{def} is void, so it cannot be stored", object);
    if to.op == Op::TypePointer && pointee != ty {
        let is_relaxed = cx.options.relax_struct_store && cx.are_alike(pointee, ty, Likeness::Offsets);
        require!(cx, inst, is_relaxed, TYPE, "{def} points to {type}, but is given {value}", pointer, pointee, object);
    }
    operands::check(cx, inst, 2, Access { reads: None, writes: Some(to), data: ty })?;
    if ty.contains(Contents::IMAGE_OR_SAMPLER | Contents::OTHER_DESCRIPTOR) && cx.is_vulkan() {
        let is_bindless = cx.has(Capability::BindlessTextureNV) && !ty.contains(Contents::OTHER_DESCRIPTOR);
        let template = "{type} is or holds a handle to a resource, which Vulkan does not let a shader store";
        require!(cx, inst, is_bindless || cx.options.before_hlsl_legalization, HANDLE, template, ty);
    }
    small_types::whole(cx, inst, ty)
}

pub fn copy(cx: &Context, inst: Instruction) -> Check {
    let (to, from) = (pointer(cx, inst, 0)?, pointer(cx, inst, 1)?);
    let (target, source) = (cx.element(to), cx.element(from));
    let data = if target.is_none() { source } else { target };
    let is_sized = inst.op() == Op::CopyMemorySized;
    if is_sized {
        size(cx, inst, [to.storage, from.storage])?;
    } else {
        require!(cx, inst, !data.is_none(), TYPE, "{op} needs one typed pointer to tell it how much to copy");
        require!(cx, inst, !target.is_void() && !source.is_void(), TYPE, "{op} cannot copy through a pointer to void");
        let template = "{def} points to {type}, but {def} to {type}";
        require!(
            cx,
            inst,
            source.is_none() || source == data,
            TYPE,
            template,
            inst.arg(0),
            target,
            inst.arg(1),
            source
        );
    }
    operands::check_copy(cx, inst, 2 + usize::from(is_sized), Access { reads: Some(from), writes: Some(to), data })?;
    small_types::copied(cx, inst, data)
}

fn size(cx: &Context, inst: Instruction, classes: [StorageClass; 2]) -> Check {
    let id = inst.arg(2);
    require!(cx, inst, cx.type_of(id).is_int(), SIZE, "the size must be an integer scalar, but is {value}", id);
    let Some(bytes) = cx.signed_constant(id) else { return Ok(()) };
    let is_positive = bytes > 0 || (bytes < 0 && !cx.type_of(id).signed);
    require!(cx, inst, is_positive, SIZE, "the size must be positive, but {def} is {}", id, bytes);
    if bytes % 4 != 0 && cx.has(Capability::Shader) {
        let both = |width| classes.iter().all(|&class| small_types::is_accessible(cx, class, width));
        let unit = if both(8) {
            1
        } else if both(16) {
            2
        } else {
            4
        };
        let template = "the size is {}, but the capabilities for {} and {} storage allow only multiples of {}";
        require!(cx, inst, bytes % unit == 0, SIZE_MULTIPLE, template, bytes, classes[0], classes[1], unit);
    }
    Ok(())
}
