//! What a decoration asks of the memory or the type that it is applied to.

use super::instructions::TARGET;
use super::values;
use crate::grammar::{BuiltIn, Decoration as D, MemoryModel, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    REPEATED = "decoration.repeated", "A decoration is applied to a target once.";
    CONFLICT = "decoration.conflict", "Decorations that exclude each other are not applied together.";
    MEMORY_MODEL = "decoration.vulkan-memory-model",
        "The Vulkan memory model has memory operands in place of Coherent and Volatile.";
    ACCESS = "decoration.access", "NonWritable and NonReadable are for storage images, tensors and buffers.";
    PRECISION = "decoration.precision", "RelaxedPrecision is not for types.";
    RESOURCE_HEAP = "heap.resource-class" ["VUID-ResourceHeapEXT-ResourceHeapEXT-11241"],
        "The resource heap is a UniformConstant variable.";
    SAMPLER_HEAP = "heap.sampler-class" ["VUID-SamplerHeapEXT-SamplerHeapEXT-11239"],
        "The sampler heap is a UniformConstant variable.";
    LOCATION_CLASS = "decoration.location-class" ["Location-06672"],
        "Location and Component are for the interfaces between stages.";
    BUILT_IN_LOCATION = "decoration.built-in-location" ["Location-04915"], "A built-in has no Location or Component.";
    COMPONENT_CLASS = "decoration.component-class", "Component is for inputs and outputs.";
    COMPONENT_TYPE = "component.type" ["Component-10583"], "Component is for scalars, vectors and arrays of them.";
    COMPONENT_VALUE = "component.value" ["Component-04920"], "A Component is at most 3.";
    COMPONENT_SPAN = "component.span" ["Component-04921"], "A vector's components fit in its location.";
    WIDE_SPAN = "component.wide-span" ["Component-04922"], "64-bit components fit in their location.";
    WIDE_START = "component.wide-start" ["Component-04923"], "A 64-bit value starts at component 0 or 2.";
    WIDE_VECTOR = "component.wide-vector" ["Component-07703"], "A 64-bit vector with a Component has two components.";
}

/// `run` is all the decorations of the target, or of one of its members.
pub fn check_together(cx: &Context, target: Instruction, run: &[Applied]) {
    let (id, member) = (run[0].target, run[0].member);
    let subject = || member.map_or(String::new(), |at| format!("member {at} of "));
    let here = |applied: &Applied| related(cx.at(applied.index()), "stated here");
    for same in run.chunk_by(|a, b| a.decoration == b.decoration) {
        let decoration = same[0].decoration;
        // Applying a group again, or beside the same decoration, is harmless.
        let mut direct = same.iter().filter(|it| cx.at(it.index()).arg(0) == id && !may_repeat(cx, it));
        if let (Some(first), Some(second)) = (direct.next(), direct.next()) {
            let template = "{}{id} is decorated {} twice";
            _ = fail!(cx, target, REPEATED, template, &subject(), id, decoration, here(first), here(second));
        }
        let excluded = match decoration {
            D::Block => D::BufferBlock,
            D::RowMajor => D::ColMajor,
            D::Restrict => D::Aliased,
            D::RestrictPointer => D::AliasedPointer,
            D::Offset => D::OffsetIdEXT,
            D::ArrayStride => D::ArrayStrideIdEXT,
            _ => continue,
        };
        if let Some(other) = cx.decoration_at(id, member, excluded) {
            let template = "{}{id} cannot be both {} and {}";
            _ = fail!(
                cx,
                target,
                CONFLICT,
                template,
                &subject(),
                id,
                decoration,
                excluded,
                here(&same[0]),
                here(other)
            );
        }
    }
}

fn may_repeat(cx: &Context, applied: &Applied) -> bool {
    matches!(applied.decoration, D::FuncParamAttr | D::UserSemantic) || cx.at(applied.index()).op() == Op::DecorateId
}

pub fn check(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let (id, decoration, here) =
        (applied.target, applied.decoration, related(cx.at(applied.index()), "the decoration"));
    match decoration {
        D::Coherent | D::Volatile if cx.memory_model == MemoryModel::Vulkan => {
            fail!(
                cx,
                target,
                MEMORY_MODEL,
                "{id} is decorated {}, which the Vulkan memory model does not have",
                id,
                decoration,
                here
            )
        }
        D::RelaxedPrecision if target.op().is_type() && applied.member.is_none() => {
            fail!(cx, target, PRECISION, "RelaxedPrecision is for values and members, but {id} is a type", id, here)
        }
        D::NonWritable | D::NonReadable if applied.member.is_none() => access(cx, target, applied),
        D::BuiltIn => heap(cx, target, applied),
        D::Block | D::BufferBlock if target.op() != Op::TypeStruct => {
            fail!(cx, target, TARGET, "{} is for a struct type, but a group applies it to {id}", decoration, id, here)
        }
        D::Location => location(cx, target, applied),
        D::Component => location(cx, target, applied).and_then(|()| component(cx, target, applied)),
        _ => values::check(cx, target, applied),
    }
}

fn heap(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let built_in = BuiltIn(applied.value());
    let rule = match built_in {
        BuiltIn::ResourceHeapEXT if cx.is_vulkan() => RESOURCE_HEAP,
        BuiltIn::SamplerHeapEXT if cx.is_vulkan() => SAMPLER_HEAP,
        _ => return Ok(()),
    };
    let fits = cx.result_type(target).storage == S::UniformConstant;
    let template = "{} is for a UniformConstant variable, which {id} is not";
    require!(cx, target, fits, rule, template, built_in, applied.target);
    Ok(())
}

fn access(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let (pointer, decoration) = (cx.result_type(target), applied.decoration);
    let held = cx.without_array(cx.data_type(target));
    let is_untyped = pointer.op == Op::TypeUntypedPointerKHR;
    let fits = match (target.op(), pointer.storage) {
        (Op::RawAccessChainNV, _) => true,
        (Op::BufferPointerEXT, storage) => storage != S::Uniform || decoration != D::NonWritable,
        (Op::Variable | Op::UntypedVariableKHR, S::Function | S::Private)
            if decoration == D::NonWritable && cx.version >= Version::V1_4 =>
        {
            true
        }
        (_, S::StorageBuffer | S::Uniform) if is_untyped || cx.is_block(held) => true,
        (_, S::TileAttachmentQCOM) => true,
        (_, S::UniformConstant) => held.op == Op::TypeTensorARM || (held.op == Op::TypeImage && held.arg(5) == 2),
        _ => false,
    };
    let template = "{} is for storage images, tensors and buffers, but is applied to {value}";
    require!(
        cx,
        target,
        fits,
        ACCESS,
        template,
        decoration,
        applied.target,
        related(cx.at(applied.index()), "the decoration")
    );
    Ok(())
}

#[rustfmt::skip]
fn has_locations(storage: StorageClass) -> bool {
    matches!(
        storage,
        S::Input | S::Output | S::RayPayloadKHR | S::IncomingRayPayloadKHR | S::HitAttributeKHR | S::CallableDataKHR
            | S::IncomingCallableDataKHR | S::ShaderRecordBufferKHR | S::HitObjectAttributeNV | S::HitObjectAttributeEXT
            | S::TileImageEXT
    )
}

fn location(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    if cx.is_vulkan() && cx.variable(applied.target).is_some() {
        let (id, decoration, storage) = (applied.target, applied.decoration, target.declared_class());
        let here = related(cx.at(applied.index()), "the decoration");
        let template = "{id} is in {} storage, which has no {}";
        require!(cx, target, has_locations(storage), LOCATION_CLASS, template, id, storage, decoration, here);
        let template = "{id} is a built-in, so it cannot have a {}";
        require!(cx, target, !cx.is_decorated(id, D::BuiltIn), BUILT_IN_LOCATION, template, id, decoration, here);
    }
    Ok(())
}

fn component(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let (id, first, here) = (applied.target, applied.value(), related(cx.at(applied.index()), "the decoration"));
    let held = applied.member.map_or(cx.data_type(target), |member| cx.ty(cx.ty(id).arg(member as usize)));
    if applied.member.is_none() && target.op() != Op::FunctionParameter {
        let (storage, template) =
            (cx.result_type(target).storage, "Component is for inputs and outputs, but {id} is neither");
        require!(cx, target, matches!(storage, S::Input | S::Output), COMPONENT_CLASS, template, id, here);
    }
    if !cx.is_vulkan() {
        return Ok(());
    }
    let ty = cx.ty(held.innermost);
    let is_numeric = ty.is_scalar_or_vector_of(Op::TypeInt) || ty.is_scalar_or_vector_of(Op::TypeFloat);
    let template = "Component is for numbers and vectors of them, not {type}";
    require!(cx, target, is_numeric, COMPONENT_TYPE, template, ty, here);
    let template = "a location has components 0 to 3, and none numbered {}";
    require!(cx, target, first <= 3, COMPONENT_VALUE, template, first, here);
    let is_wide = ty.width == 64;
    let template = "{type} fills more than a location, so it cannot have a Component";
    require!(cx, target, !is_wide || ty.count <= 2, WIDE_VECTOR, template, ty, here);
    let template = "{type} must start at component 0 or 2, not {}";
    require!(cx, target, !is_wide || first % 2 == 0, WIDE_START, template, ty, first, here);
    let (rule, taken) = if is_wide { (WIDE_SPAN, ty.count * 2) } else { (COMPONENT_SPAN, ty.count) };
    let template = "{type} takes {} components, which do not fit from component {}";
    require!(cx, target, taken <= 4 - first, rule, template, ty, taken, first, here);
    Ok(())
}
