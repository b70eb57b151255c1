//! What Vulkan adds to the rules for variables.

use super::variables::Variable;
use crate::grammar::StorageClass as S;
use crate::validate::prelude::*;

rules! {
    HANDLE = "resource.handle-type" ["UniformConstant-04655"],
        "A UniformConstant variable holds handles, or an array of them.";
    BUFFER = "resource.buffer-type" ["Uniform-06807"],
        "A Uniform or StorageBuffer variable holds a struct, or an array of them.";
    PUSH_CONSTANT = "resource.push-constant-type" ["PushConstant-06808"], "A PushConstant variable holds a struct.";
    BLOCK = "resource.block" ["PushConstant-06675"], "StorageBuffer and PushConstant structs are decorated Block.";
    UNIFORM_BLOCK = "resource.uniform-block" ["Uniform-06676"], "Uniform structs are decorated Block or BufferBlock.";
    BINDING = "resource.binding" ["UniformConstant-06677"], "A resource has a descriptor set and a binding.";
    RUNTIME_ARRAY = "resource.runtime-array" ["OpTypeRuntimeArray-04680"],
        "A runtime array is an array of descriptors, or ends a buffer.";
    UNTYPED = "resource.data-type" ["OpUntypedVariableKHR-11167"],
        "An untyped variable outside UniformConstant says what it holds.";
    UNTYPED_HEAP = "resource.heap-data-type" ["OpUntypedVariableKHR-11347"],
        "An untyped UniformConstant variable is a heap, or says what it holds.";
    INVARIANT = "variable.invariant" ["Invariant-04677"], "Only inputs and outputs are Invariant.";
    INITIALIZER = "variable.initializer-class" ["OpVariable-04651"],
        "Only Output, Private, Function and Workgroup variables have initializers.";
    WORKGROUP_INITIALIZER = "variable.workgroup-initializer" ["OpVariable-04734"],
        "A Workgroup variable's initializer is OpConstantNull.";
    LONG_VECTOR = "variable.long-vector" ["Type-12297"],
        "Vectors of more than 4 components stay out of the stage interfaces.";
    UNSIZED_VECTOR = "variable.specialized-vector" ["Function-12294"],
        "A vector of specialized length is not explicitly laid out.";
}

pub fn check(cx: &Context, variable: Variable) {
    let Variable { inst, id, storage, data, initializer } = variable;
    if let Some(value) = initializer {
        let template = "in Vulkan a variable in {} storage cannot have an initializer";
        verify!(
            cx,
            inst,
            matches!(storage, S::Output | S::Private | S::Function | S::Workgroup),
            INITIALIZER,
            template,
            storage
        );
        let is_null = storage != S::Workgroup || cx.op_of(value) == Op::ConstantNull;
        let template = "a Workgroup initializer must be OpConstantNull, but is {def}";
        verify!(cx, inst, is_null, WORKGROUP_INITIALIZER, template, value);
    }
    if !matches!(storage, S::Input | S::Output) {
        let member = || cx.member_decoration(data.id, Decoration::Invariant).filter(|_| data.is_struct());
        if let Some(invariant) = cx.decoration(id, Decoration::Invariant).or_else(member) {
            let here = related(cx.at(invariant.index()), "the decoration");
            let template = "{id} is in {} storage, but only inputs and outputs can be Invariant";
            _ = fail!(cx, inst, INVARIANT, template, id, storage, here);
        }
    }
    if matches!(storage, S::Uniform | S::StorageBuffer | S::UniformConstant)
        && super::heaps::heap_of(cx, id).is_none()
        && let Some(missing) =
            [Decoration::DescriptorSet, Decoration::Binding].into_iter().find(|&it| !cx.is_decorated(id, it))
    {
        _ = fail!(cx, inst, BINDING, "the {} variable {id} needs a {} decoration", storage, id, missing);
    }
    if data.is_none() {
        let template = "the untyped variable {id} needs a data type, unless it is a descriptor heap in UniformConstant";
        let rule = if storage == S::UniformConstant { UNTYPED_HEAP } else { UNTYPED };
        verify!(cx, inst, storage == S::UniformConstant && super::heaps::heap_of(cx, id).is_some(), rule, template, id);
    } else {
        _ = resource_type(cx, variable).and_then(|()| runtime_array(cx, variable)).and_then(|()| block(cx, variable));
        _ = long_vectors(cx, variable);
    }
}

fn resource_type(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    let single = cx.without_array(data);
    let (rule, fits, expected) = match storage {
        S::UniformConstant if inst.op() == Op::UntypedVariableKHR => return Ok(()),
        S::UniformConstant => {
            let is_handle =
                single.op == Op::TypeSampledImage || (single.is_descriptor() && single.op != Op::TypeBufferEXT);
            (HANDLE, is_handle, "an image, a sampler, a tensor, an acceleration structure or an array of one of them")
        }
        S::Uniform | S::StorageBuffer => (BUFFER, single.is_struct(), "a struct or an array of structs"),
        S::PushConstant => (PUSH_CONSTANT, data.is_struct(), "a struct"),
        _ => return Ok(()),
    };
    require!(cx, inst, fits, rule, "the {} variable {id} must hold {}, but holds {type}", storage, id, expected, data);
    Ok(())
}

fn runtime_array(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    if data.op == Op::TypeRuntimeArray {
        let template = "{id} is a runtime array, which needs the RuntimeDescriptorArray capability";
        require!(cx, inst, cx.has(Capability::RuntimeDescriptorArray), RUNTIME_ARRAY, template, id);
        let is_descriptors = matches!(storage, S::StorageBuffer | S::Uniform | S::UniformConstant);
        let template = "{id} is a runtime array, so it must be StorageBuffer, Uniform or UniformConstant, not {}";
        require!(cx, inst, is_descriptors, RUNTIME_ARRAY, template, id, storage);
    } else if data.is_struct() && data.args.last().is_some_and(|&last| cx.ty(last).op == Op::TypeRuntimeArray) {
        let fits = match storage {
            S::StorageBuffer => cx.is_decorated(data.id, Decoration::Block),
            _ => storage == S::Uniform,
        };
        let template = "{def} ends in a runtime array, so {id} must be Uniform, or a StorageBuffer Block";
        require!(cx, inst, fits, RUNTIME_ARRAY, template, data, id);
    }
    Ok(())
}

fn block(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    let single = cx.without_array(data);
    let Some(declaration) = cx.def_if(single.id, Op::TypeStruct) else { return Ok(()) };
    let template = "{id} must be decorated {}, since the {} variable {def} holds it";
    match storage {
        S::StorageBuffer if cx.is_decorated(single.id, Decoration::BufferBlock) => {
            fail!(
                cx,
                inst,
                BLOCK,
                "{id} is in StorageBuffer storage, so {def} must be a Block, not a BufferBlock",
                id,
                single
            )
        }
        S::StorageBuffer | S::PushConstant if !cx.is_decorated(single.id, Decoration::Block) => {
            fail!(cx, declaration, BLOCK, template, single, "Block", storage, id)
        }
        S::Uniform if !cx.is_block(single) => {
            fail!(cx, declaration, UNIFORM_BLOCK, template, single, "Block or BufferBlock", storage, id)
        }
        _ => Ok(()),
    }
}

fn long_vectors(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    let is_laid_out = match storage {
        S::Function | S::Private => return Ok(()),
        S::Workgroup => cx.is_block(data),
        S::StorageBuffer | S::Uniform | S::PushConstant | S::ShaderRecordBufferKHR => true,
        _ => {
            let template = "{id} holds a vector of more than 4 components, which {} storage cannot";
            require!(cx, inst, !data.contains(Contents::LONG_VECTOR), LONG_VECTOR, template, id, storage);
            false
        }
    };
    let template =
        "{id} holds a vector whose length is a specialization constant, so it cannot be laid out in {} storage";
    require!(
        cx,
        inst,
        !(is_laid_out && data.contains(Contents::UNSIZED_VECTOR)),
        UNSIZED_VECTOR,
        template,
        id,
        storage
    );
    Ok(())
}
