//! Descriptors that come from a heap.

use crate::grammar::BuiltIn;
use crate::validate::prelude::*;

rules! {
    BUFFER_POINTER = "heap.buffer-pointer",
        "OpBufferPointerEXT turns a place in the resource heap into a pointer to a buffer.";
    SAMPLER = "heap.sampler" ["Result-11336"], "A sampler comes from a bound variable or the sampler heap.";
    IMAGE = "heap.image" ["Result-11337"], "An image comes from a bound variable or the resource heap.";
    ACCELERATION = "heap.acceleration-structure" ["Result-11339"],
        "An acceleration structure comes from a bound variable or the resource heap.";
}

/// Which heap the variable is, if it is one.
pub fn heap_of(cx: &Context, variable: u32) -> Option<BuiltIn> {
    let built_in = BuiltIn(cx.decoration(variable, Decoration::BuiltIn)?.value());
    matches!(built_in, BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT).then_some(built_in)
}

pub fn buffer_pointer(cx: &Context, inst: Instruction) -> Check {
    let result = cx.result_type(inst);
    let fits = matches!(result.storage, StorageClass::Uniform | StorageClass::StorageBuffer);
    require!(cx, inst, fits, BUFFER_POINTER, "{op} gives a Uniform or StorageBuffer pointer, not {type}", result);
    Ok(())
}

/// `origin` is where the instruction's pointer was derived from.
pub fn check_origin(cx: &Context, inst: Instruction, origin: Instruction) -> Check {
    let (id, heap) = (origin.result_id(), heap_of(cx, origin.result_id()));
    if inst.op() == Op::BufferPointerEXT {
        let template = "the buffer must be a place in the ResourceHeapEXT variable, but comes from {def}";
        require!(cx, inst, heap == Some(BuiltIn::ResourceHeapEXT), BUFFER_POINTER, template, id);
        return Ok(());
    }
    let ty = cx.result_type(inst);
    let (rule, expected) = match ty.op {
        Op::TypeSampler => (SAMPLER, BuiltIn::SamplerHeapEXT),
        Op::TypeImage => (IMAGE, BuiltIn::ResourceHeapEXT),
        Op::TypeAccelerationStructureKHR => (ACCELERATION, BuiltIn::ResourceHeapEXT),
        _ => return Ok(()),
    };
    let is_bound = cx.is_decorated(id, Decoration::DescriptorSet) || cx.is_decorated(id, Decoration::Binding);
    let is_known = cx.is_vulkan() && cx.variable(id).is_some();
    let template = "{type} is loaded from {def}, which has no binding and is not the {} variable";
    require!(cx, inst, !is_known || is_bound || heap == Some(expected), rule, template, ty, id, expected);
    Ok(())
}
