//! Resources, and where Vulkan lets them stand.
//!
//! A resource is a handle, such as an image, or a logical pointer. Each use of one must name its variable: it cannot
//! be stored, chosen or returned.

use rustc_hash::FxHashSet;

use super::{CallGraph, pointers};
use crate::grammar::{Capability, GlslOp, ImageOperands, Op, StorageClass};
use crate::ir::{Ext, Func, Id, Ids, Module};

pub fn is_handle(m: &Module, ty: Id) -> bool {
    matches!(m.op(ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR)
}

/// Whether `ty` is a handle or a pointer that the module's capabilities do not make an ordinary value.
pub fn is_resource(m: &Module, ty: Id) -> bool {
    if m.is_kernel() || !m.is_pointer_type(ty) {
        return !m.is_kernel() && is_handle(m, ty) && !m.has_capability(Capability::BindlessTextureNV);
    }
    match m.declared_class(ty) {
        StorageClass::StorageBuffer => !m.has_capability(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => !m.has_capability(Capability::VariablePointers),
        _ => !m.is_plain_data(ty),
    }
}

pub fn holds_resource(m: &Module, ty: Id) -> bool {
    any_part(m, ty, is_resource)
}

/// Front ends make a resource null to leave it unassigned. The data beside it in a null aggregate is zero.
pub fn holds_only_resources(m: &Module, ty: Id) -> bool {
    m.every_leaf(ty, |leaf| is_resource(m, leaf))
}

/// Whether `test` holds for `ty`, or for a member or an element at any depth.
fn any_part(m: &Module, ty: Id, test: fn(&Module, Id) -> bool) -> bool {
    let (mut pending, mut structs) = (Ids::from_slice(&[ty]), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match m.op(ty) {
            Op::TypeArray | Op::TypeRuntimeArray => pending.push(m.inner_type(ty)),
            Op::TypeStruct if structs.insert(ty) => pending.extend(m.args(ty)),
            _ if test(m, ty) => return true,
            _ => {}
        }
    }
    false
}

/// Whether `pointer` leads to the invocation's own memory.
pub fn is_own_memory(m: &Module, pointer: Id) -> bool {
    matches!(m.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
}

/// The pointer that a handle, or an aggregate of them, was loaded through.
pub fn descriptor_behind(m: &Module, value: Id) -> Option<Id> {
    let pointer = m.pointer(value);
    (m.op(value) == Op::Load && m.storage_class(pointer) == Some(StorageClass::UniformConstant)).then_some(pointer)
}

/// Whether a function takes or gives a handle, be it in an aggregate or behind a pointer.
pub fn passes_handles(m: &Module, func: Func) -> bool {
    let function = m.function(func);
    let held = |&id: &Id| m.pointee(id).some().unwrap_or(m.ty(id));
    function.params.iter().chain([&function.def]).map(held).any(|ty| any_part(m, ty, is_handle))
}

/// Whether a call passes or returns something in a way that Vulkan does not allow. An access chain that is passed
/// for a pointer to a local does not count, since a copy mends it.
pub fn is_illegal_call(m: &Module, call: Id) -> bool {
    let Some(callee) = m.callee(call) else { return false };
    let is_illegal = |(&param, argument): (&Id, Id)| match m.storage_class(param) {
        _ if m.ty(param) != m.ty(argument) => true,
        None => !is_handle(m, m.ty(param)) && holds_resource(m, m.ty(param)),
        Some(StorageClass::UniformConstant) => false,
        Some(StorageClass::Function) => holds_resource(m, m.pointee(param)),
        Some(StorageClass::Private | StorageClass::Workgroup) if pointers::step(m, argument).is_none() => {
            holds_resource(m, m.pointee(param))
        }
        Some(_) => is_resource(m, m.ty(param)),
    };
    holds_resource(m, m.ty(call)) || m.function(callee).params.iter().zip(m.args(call).skip(1)).any(is_illegal)
}

/// Whether a function is illegal by its calls, or has an instruction that may only become legal in its caller.
pub fn must_be_inlined(m: &Module, graph: &CallGraph, func: Func) -> bool {
    let is_static_resource = |id| m.is_global(id) && is_own_memory(m, id) && holds_resource(m, m.pointee(id));
    let needs_caller = |id| {
        varying_offset(m, id).is_some()
            || lacks_input_variable(m, id)
            || matches!(m.op(id), Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT)
            || m.args(id).any(is_static_resource)
    };
    graph.call_sites(func).iter().any(|&(_, call)| is_illegal_call(m, call)) || m.instructions(func).any(needs_caller)
}

/// The places of the image operands' mask and of the `Offset`, in an instruction that has one.
pub fn offset_operand(m: &Module, id: Id) -> Option<(usize, usize)> {
    use ImageOperands as I;
    if !matches!(m.op(m.ty(m.image(id))), Op::TypeImage | Op::TypeSampledImage) {
        return None;
    }
    // The mask is the only literal of such an instruction.
    let at = (0..m.operand_count(id)).find(|&at| m.arg(id, at).is_none())?;
    let has = |operand: I| usize::from(m.lit(id, at) & operand.0 != 0);
    let earlier = has(I::Bias) + has(I::Lod) + 2 * has(I::Grad);
    (has(I::Offset) > has(I::ConstOffset)).then_some((at, at + 1 + earlier))
}

/// An `Offset` that is not a constant, which Vulkan only allows a gather.
#[rustfmt::skip]
pub fn varying_offset(m: &Module, id: Id) -> Option<Id> {
    let is_gather =
        matches!(m.op(id), Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather);
    let offset = m.arg(id, offset_operand(m, id)?.1);
    (!is_gather && !m.op(offset).is_constant()).then_some(offset)
}

/// Whether `id` is an interpolation function that is given something other than a pointer to an input.
pub fn lacks_input_variable(m: &Module, id: Id) -> bool {
    use GlslOp as G;
    matches!(m.ext(id), Some(Ext::Glsl(G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset)))
        && m.storage_class(m.arg(id, 2)) != Some(StorageClass::Input)
}
