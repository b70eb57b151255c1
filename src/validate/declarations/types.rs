//! Scalar, vector, matrix, pointer and function types.

use rustc_hash::FxHashMap;

use super::aggregates;
use crate::grammar::FPEncoding;
use crate::validate::prelude::*;
use crate::validate::structure::STORAGE_16;

rules! {
    DUPLICATE = "type.duplicate", "A type other than an array, a struct or a pointer is declared once.";
    WIDTH = "type.width", "A number's width is one that exists, with the encoding that it needs.";
    WIDTH_CAPABILITY = "type.width-capability", "A width other than 32 bits comes with its capability.";
    SIGNEDNESS = "type.signedness", "A 32-bit integer's signedness is 0 or 1, and 0 in kernels.";
    COMPONENT = "type.component", "A vector is made of scalars, and a matrix of float vectors.";
    VECTOR_LENGTH = "type.vector-length" ["None-12295"], "A vector has 2 to 4 components, or more with a capability.";
    COLUMNS = "type.matrix-columns", "A matrix has 2 to 4 columns.";
    PART = "type.part", "A type is built from types, and no element, member or parameter is void.";
    STORAGE_CLASS = "type.storage-class" ["None-04643"], "A pointer's storage class is one that Vulkan has.";
    UNTYPED = "type.untyped-pointer" ["OpTypeUntypedPointerKHR-11417"],
        "In Vulkan, untyped pointers are to explicitly laid out storage.";
    UNTYPED_CAPABILITY = "type.untyped-pointer-capability",
        "Untyped Workgroup and UniformConstant pointers need capabilities.";
    FORWARD = "type.forward-pointer",
        "OpTypeForwardPointer announces a pointer to a struct, in the same storage class.";
    FORWARD_CLASS = "type.forward-pointer-class" ["OpTypeForwardPointer-04711"],
        "Vulkan's forward pointers are PhysicalStorageBuffer.";
    PARAMETERS = "limit.function-args", "A function has no more parameters than the limit.";
    BUFFER = "type.buffer", "A buffer descriptor is for Uniform or StorageBuffer storage.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::TypeInt => integer(cx, inst),
        Op::TypeFloat => float(cx, inst),
        Op::TypeVector | Op::TypeVectorIdEXT => vector(cx, inst),
        Op::TypeMatrix => matrix(cx, inst),
        Op::TypeArray | Op::TypeRuntimeArray => aggregates::array(cx, inst),
        Op::TypeStruct => aggregates::structure(cx, inst),
        Op::TypePointer => pointer(cx, inst),
        Op::TypeUntypedPointerKHR => untyped_pointer(cx, inst),
        Op::TypeForwardPointer => forward_pointer(cx, inst),
        Op::TypeFunction => function(cx, inst),
        Op::TypeBufferEXT => {
            let storage = inst.declared_class();
            let fits = matches!(storage, StorageClass::Uniform | StorageClass::StorageBuffer);
            require!(cx, inst, fits, BUFFER, "a buffer descriptor is Uniform or StorageBuffer, not {}", storage);
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Marks each repeat as faulty: using it where the first is expected would be no fault of its own.
pub fn check_unique(cx: &Context) {
    if cx.has_extension("SPV_VALIDATOR_ignore_type_decl_unique") {
        return;
    }
    let mut firsts = FxHashMap::with_capacity_and_hasher(cx.types().len(), Default::default());
    let may_repeat =
        |ty: &Type| ty.is_array() || ty.is_struct() || ty.is_pointer() || ty.op == Op::TypeNodePayloadArrayAMDX;
    for ty in cx.types().iter().filter(|ty| !may_repeat(ty)) {
        let first = *firsts.entry((ty.op, ty.args)).or_insert(ty.id);
        if let Some(inst) = cx.def(ty.id).filter(|_| first != ty.id)
            && fail!(cx, inst, DUPLICATE, "{id} repeats the type {def}; use that one", ty.id, first).is_err()
        {
            cx.mark_faulty(inst);
        }
    }
}

/// Requires that one of the instruction's `args` is a type.
#[inline]
pub fn part<'c>(cx: &'c Context, inst: Instruction, position: usize) -> Check<&'c Type<'c>> {
    let ty = cx.ty(inst.arg(position));
    if ty.is_none() {
        bail!(cx, inst, PART, "{op} is built from types, but {def} is not one", inst.arg(position));
    }
    Ok(ty)
}

#[inline]
pub fn non_void_part<'c>(cx: &'c Context, inst: Instruction, position: usize, role: &str) -> Check<&'c Type<'c>> {
    let ty = part(cx, inst, position)?;
    require!(cx, inst, !ty.is_void(), PART, "{} cannot be void, but {id} is", role, ty);
    Ok(ty)
}

fn needs_capability(cx: &Context, inst: Instruction, is_enabled: bool, usual: Capability) {
    let template = "{type} needs a capability, such as {}, and none is declared";
    verify!(cx, inst, is_enabled || cx.has(usual), WIDTH_CAPABILITY, template, inst.result_id(), usual);
}

fn stores_16_bits(cx: &Context) -> bool {
    cx.has_any(&STORAGE_16) || cx.has(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR)
}

fn integer(cx: &Context, inst: Instruction) -> Check {
    use Capability as C;
    let (width, signedness) = (inst.bit_width(), inst.signedness());
    match width {
        32 => {}
        1.. if cx.has(C::ArbitraryPrecisionIntegersALTERA) && !matches!(width, 8 | 16 | 64) => {}
        4 => needs_capability(cx, inst, false, C::Int4TypeINTEL),
        8 => {
            let storage =
                [C::StorageBuffer8BitAccess, C::StoragePushConstant8, C::WorkgroupMemoryExplicitLayout8BitAccessKHR];
            needs_capability(cx, inst, cx.has_any(&storage), C::Int8);
        }
        16 => needs_capability(cx, inst, stores_16_bits(cx), C::Int16),
        64 => needs_capability(cx, inst, false, C::Int64),
        _ => fail!(cx, inst, WIDTH, "an integer has 8, 16, 32 or 64 bits, not {}", width)?,
    }
    // spirv-val accepts any signedness at other widths, so modules that rely on that exist.
    if width != 32 {
        return Ok(());
    }
    require!(cx, inst, signedness <= 1, SIGNEDNESS, "signedness is 0 or 1, not {}", signedness);
    let template = "a kernel's integers have signedness 0, not 1";
    verify!(cx, inst, signedness == 0 || !cx.has(C::Kernel), SIGNEDNESS, template);
    Ok(())
}

fn float(cx: &Context, inst: Instruction) -> Check {
    use FPEncoding as E;
    let width = inst.bit_width();
    let Some(encoding) = inst.args().get(1).copied().map(FPEncoding) else {
        match width {
            16 => {
                let extensions = ["SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"];
                let has_extension = extensions.iter().any(|name| cx.has_extension(name));
                let is_enabled = has_extension || stores_16_bits(cx) || cx.has(Capability::Float16Buffer);
                needs_capability(cx, inst, is_enabled, Capability::Float16);
            }
            32 => {}
            64 => needs_capability(cx, inst, false, Capability::Float64),
            _ => fail!(cx, inst, WIDTH, "a float with no encoding has 16, 32 or 64 bits, not {}", width)?,
        }
        return Ok(());
    };
    let expected: u32 = match encoding {
        E::BFloat16KHR => 16,
        E::Float6E2M3EXT | E::Float6E3M2EXT => 6,
        E::Float4E2M1EXT => 4,
        _ => 8,
    };
    require!(cx, inst, width == expected, WIDTH, "{type} has {} bits, not {}", inst.result_id(), expected, width);
    Ok(())
}

fn vector(cx: &Context, inst: Instruction) -> Check {
    let component = cx.ty(inst.inner_type());
    let is_long = cx.has(Capability::LongVectorEXT);
    let fits = match (inst.op(), component.op) {
        (_, Op::TypeInt | Op::TypeFloat) | (Op::TypeVector, Op::TypeBool) => true,
        (Op::TypeVector, _) => component.is_pointer() && cx.has(Capability::MaskedGatherScatterINTEL),
        (_, op) => op == Op::TypeBool && is_long,
    };
    require!(cx, inst, fits, COMPONENT, "a vector's components are scalars, not {type}", inst.inner_type());
    if inst.op() == Op::TypeVectorIdEXT {
        return aggregates::length(cx, inst);
    }
    match inst.element_count() {
        2..=4 => Ok(()),
        1.. if is_long => Ok(()),
        8 | 16 if cx.has(Capability::Vector16) => Ok(()),
        count => {
            let template =
                "a vector has 2, 3 or 4 components, not {}; Vector16 adds 8 and 16, and LongVectorEXT the rest";
            fail!(cx, inst, VECTOR_LENGTH, template, count)
        }
    }
}

fn matrix(cx: &Context, inst: Instruction) -> Check {
    let (column, count) = (cx.ty(inst.inner_type()), inst.element_count());
    let fits = column.op == Op::TypeVector && column.scalar_op == Op::TypeFloat;
    require!(cx, inst, fits, COMPONENT, "a matrix's columns are vectors of floats, not {type}", inst.inner_type());
    require!(cx, inst, (2..=4).contains(&count), COLUMNS, "a matrix has 2, 3 or 4 columns, not {}", count);
    Ok(())
}

fn pointer(cx: &Context, inst: Instruction) -> Check {
    use StorageClass as S;
    part(cx, inst, 1)?;
    let storage = inst.declared_class();
    let is_foreign = matches!(
        storage,
        S::CrossWorkgroup
            | S::Generic
            | S::AtomicCounter
            | S::CodeSectionINTEL
            | S::DeviceOnlyALTERA
            | S::HostOnlyALTERA
    );
    require!(cx, inst, !(is_foreign && cx.is_vulkan()), STORAGE_CLASS, "Vulkan has no {} storage class", storage);
    Ok(())
}

fn untyped_pointer(cx: &Context, inst: Instruction) -> Check {
    use StorageClass as S;
    let storage = inst.declared_class();
    let needed = match storage {
        _ if !cx.is_vulkan() => return Ok(()),
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant => return Ok(()),
        S::Workgroup => Capability::WorkgroupMemoryExplicitLayoutKHR,
        S::UniformConstant | S::Image => Capability::DescriptorHeapEXT,
        _ => {
            return fail!(cx, inst, UNTYPED, "{} storage has no explicit layout, so its pointers need a type", storage);
        }
    };
    let template = "an untyped {} pointer needs the {} capability";
    require!(cx, inst, cx.has(needed), UNTYPED_CAPABILITY, template, storage, needed);
    Ok(())
}

fn forward_pointer(cx: &Context, inst: Instruction) -> Check {
    let (pointer, storage) = (cx.ty(inst.arg(0)), StorageClass(inst.arg(1)));
    let template = "{op} announces {def}, which is no pointer type";
    require!(cx, inst, pointer.op == Op::TypePointer, FORWARD, template, inst.arg(0));
    let template = "{op} announces a {} pointer, but {def} is a {} one";
    require!(cx, inst, pointer.storage == storage, FORWARD, template, storage, pointer, pointer.storage);
    let template = "a forward pointer points to a struct, but this one is {type}";
    require!(cx, inst, cx.element(pointer).is_struct(), FORWARD, template, pointer);
    let fits = !cx.is_vulkan() || storage == StorageClass::PhysicalStorageBuffer;
    require!(cx, inst, fits, FORWARD_CLASS, "in Vulkan a forward pointer is PhysicalStorageBuffer, not {}", storage);
    Ok(())
}

fn function(cx: &Context, inst: Instruction) -> Check {
    part(cx, inst, 0)?;
    let (count, limit) = (inst.args().len() - 1, cx.options.limits.function_args);
    verify!(cx, inst, count <= limit as usize, PARAMETERS, "{} parameters are past the limit of {}", count, limit);
    (1..=count).try_for_each(|position| non_void_part(cx, inst, position, "a parameter").map(drop))
}
