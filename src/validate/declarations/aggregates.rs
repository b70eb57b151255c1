//! Array and struct types.

use super::types::non_void_part;
use crate::validate::prelude::*;

rules! {
    LENGTH = "type.length", "A length is an integer constant of at least 1.";
    RUNTIME_ARRAY = "type.runtime-array" ["OpTypeRuntimeArray-04680"],
        "In Vulkan, a runtime array is outermost or ends a block.";
    BLOCK_STRIDE = "type.block-array-stride", "An array of blocks has no stride.";
    NESTED_BLOCK = "type.nested-block", "A block is not nested in another.";
    BUILT_IN = "type.built-in-struct", "A struct of built-ins has no other members, and is in no other struct.";
    OPAQUE = "type.opaque-member" ["None-04667"], "In Vulkan, a struct holds no image or sampler.";
    OPAQUE_IN_HEAP = "type.opaque-heap-member" ["DescriptorHeapEXT-11482"],
        "With descriptor heaps, a struct's opaque members are descriptors.";
    MEMBERS = "limit.struct-members", "A struct has no more members than the limit.";
    DEPTH = "limit.struct-depth", "Structs nest no deeper than the limit.";
}

pub fn array(cx: &Context, inst: Instruction) -> Check {
    let (id, element) = (inst.result_id(), non_void_part(cx, inst, 0, "an array's element")?);
    if cx.has(Capability::Shader) && cx.is_block(element) {
        let stride =
            [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT].into_iter().find_map(|it| cx.decoration(id, it));
        if let Some(stride) = stride {
            let template = "the blocks in {id} are separate resources, so the array cannot have a stride";
            _ = fail!(cx, inst, BLOCK_STRIDE, template, id, related(cx.at(stride.index()), "the stride"));
        }
    }
    let template = "in Vulkan an array's element cannot be a runtime array, as {def} is";
    require!(cx, inst, !(cx.is_vulkan() && element.op == Op::TypeRuntimeArray), RUNTIME_ARRAY, template, element);
    if inst.op() == Op::TypeArray { length(cx, inst) } else { Ok(()) }
}

/// The second operand of an array or vector type.
pub fn length(cx: &Context, inst: Instruction) -> Check {
    let id = inst.array_length();
    let is_integer = cx.is_constant(id) && cx.type_of(id).is_int();
    require!(cx, inst, is_integer, LENGTH, "a length must be an integer constant, but is {value}", id);
    if let Some(value) = cx.signed_constant(id) {
        let is_positive = value > 0 || (value < 0 && !cx.type_of(id).signed);
        require!(cx, inst, is_positive, LENGTH, "a length must be at least 1, but {def} is {}", id, value);
    }
    Ok(())
}

pub fn structure(cx: &Context, inst: Instruction) -> Check {
    let (ty, limits) = (cx.ty(inst.result_id()), &cx.options.limits);
    let template = "the struct has {} members, past the limit of {}";
    verify!(cx, inst, ty.count <= limits.struct_members, MEMBERS, template, ty.count, limits.struct_members);
    let template = "structs nest {} deep here, past the limit of {}";
    require!(cx, inst, ty.struct_depth <= limits.struct_depth, DEPTH, template, ty.struct_depth, limits.struct_depth);
    for position in 0..ty.args.len() {
        let member = non_void_part(cx, inst, position, "a struct's member")?;
        if member.is_struct() && cx.member_decoration(member.id, Decoration::BuiltIn).is_some() {
            fail!(cx, inst, BUILT_IN, "{def} has built-in members, so it cannot be a member itself", member)?;
        }
        if member.op == Op::TypeRuntimeArray && cx.is_vulkan() {
            let template = "only a struct's last member can be a runtime array, but this is member {} of {}";
            require!(cx, inst, position + 1 == ty.args.len(), RUNTIME_ARRAY, template, position, ty.count);
            let template = "{id} ends in a runtime array, so it must be decorated Block or BufferBlock";
            require!(cx, inst, cx.is_block(ty), RUNTIME_ARRAY, template, ty);
        }
    }
    let built_ins =
        cx.decorations(ty.id).iter().filter(|it| it.decoration == Decoration::BuiltIn && it.member.is_some());
    let count = built_ins.count();
    let template = "{} of the {} members of {id} are built-ins; it must be all or none";
    verify!(cx, inst, count == 0 || count >= ty.args.len(), BUILT_IN, template, count, ty.count, ty);
    if cx.is_vulkan() && !cx.options.before_hlsl_legalization { opaque_members(cx, inst, ty) } else { Ok(()) }
}

fn opaque_members(cx: &Context, inst: Instruction, ty: &Type) -> Check {
    let (rule, opaque) = match cx.has(Capability::DescriptorHeapEXT) {
        _ if cx.has(Capability::BindlessTextureNV) => return Ok(()),
        true => (OPAQUE_IN_HEAP, Contents::SAMPLED_IMAGE),
        false => (OPAQUE, Contents::IMAGE_OR_SAMPLER),
    };
    match ty.args.iter().find(|&&member| ty.contains(opaque) && cx.ty(member).contains(opaque)) {
        Some(&member) => fail!(cx, inst, rule, "in Vulkan a struct cannot hold {def}, which is opaque", member),
        None => Ok(()),
    }
}

pub fn check_nested_blocks(cx: &Context) {
    // For each type, a block that it is or holds.
    let mut blocks = Vec::with_capacity(cx.types().len() + 1);
    blocks.push(0);
    for ty in cx.types() {
        let inner =
            ty.parts().iter().filter_map(|&part| blocks.get(cx.type_slot(part)).copied()).find(|&block| block != 0);
        let is_block = cx.is_block(ty);
        if let (true, Some(inner), Some(inst)) = (is_block, inner, cx.def(ty.id)) {
            _ = fail!(cx, inst, NESTED_BLOCK, "the block {id} cannot hold another block, {def}", ty, inner);
        }
        blocks.push(if is_block { ty.id } else { inner.unwrap_or(0) });
    }
}
