//! Numbers of 8 and 16 bits in shaders that can keep them in memory, but cannot compute with them.

use super::variables::Variable;
use crate::grammar::{Capability as C, Class, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    STORAGE = "small-type.storage",
        "A variable holds 8- or 16-bit numbers only in storage that a capability allows them in.";
    AGGREGATE = "small-type.aggregate", "Storage-only numbers are moved as scalars, vectors or matrices.";
    USE = "small-type.use", "Storage-only numbers are only stored, copied or converted.";
}

/// The capability that lets numbers of this width into the storage class.
fn storage_capability(storage: StorageClass, width: u32) -> Option<Capability> {
    let (narrow, wide) = match storage {
        S::StorageBuffer | S::PhysicalStorageBuffer => (C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess),
        S::Uniform => (C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess),
        S::PushConstant => (C::StoragePushConstant8, C::StoragePushConstant16),
        S::Workgroup => (C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR),
        S::Input | S::Output if width == 16 => return Some(C::StorageInputOutput16),
        _ => return None,
    };
    Some(if width == 8 { narrow } else { wide })
}

pub fn is_accessible(cx: &Context, storage: StorageClass, width: u32) -> bool {
    let has_all = if width == 8 { cx.has(C::Int8) } else { cx.has_any(&[C::Int16, C::Float16]) };
    has_all || storage_capability(storage, width).is_some_and(|capability| cx.has(capability))
}

pub fn variable(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    if !cx.has_limited_use(data) {
        return Ok(());
    }
    let is_buffer = storage == S::Uniform && cx.is_decorated(cx.without_array(data).id, Decoration::BufferBlock);
    for (contents, full, width) in
        [(Contents::INT16, C::Int16, 16), (Contents::FLOAT16, C::Float16, 16), (Contents::INT8, C::Int8, 8)]
    {
        let needed = storage_capability(if is_buffer { S::StorageBuffer } else { storage }, width).unwrap_or(full);
        let template = "{id} holds {}-bit numbers in {} storage, which needs the {} capability";
        require!(
            cx,
            inst,
            !data.contains(contents) || cx.has_any(&[full, needed]),
            STORAGE,
            template,
            id,
            width,
            storage,
            needed
        );
    }
    Ok(())
}

/// A load or a store of `ty`.
#[inline]
pub fn whole(cx: &Context, inst: Instruction, ty: &Type) -> Check {
    if ty.scalar == 0 { copied(cx, inst, ty) } else { Ok(()) }
}

pub fn copied(cx: &Context, inst: Instruction, ty: &Type) -> Check {
    let template =
        "{op} cannot move {type} without the Int8, Int16 or Float16 capability; storage access is not enough";
    require!(cx, inst, !cx.has_limited_use(ty), AGGREGATE, template, ty);
    Ok(())
}

pub fn check(cx: &Context) {
    if !cx.types().iter().any(|ty| cx.has_limited_use(ty)) {
        return;
    }
    let is_allowed = |op: Op| {
        matches!(op, Op::Store | Op::CopyObject | Op::FConvert | Op::UConvert | Op::SConvert)
            || matches!(op.class(), Some(Class::Annotation | Class::Debug))
    };
    for inst in cx.with_op(|op| !is_allowed(op)) {
        let Some(id) = inst.used_ids().find(|&id| cx.has_limited_use(cx.type_of(id))) else { continue };
        let template = "{op} cannot use {value}: without Int8, Int16 or Float16 it can only be stored or converted";
        verify!(cx, inst, cx.touches_faulty(inst), USE, template, id);
    }
}
