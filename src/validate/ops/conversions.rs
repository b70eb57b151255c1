//! Conversions between numbers, between pointers, and of bit patterns.

use super::cooperative_matrix;
use super::signature::*;
use crate::grammar::{AddressingModel, FPEncoding};
use crate::validate::prelude::*;

rules! {
    TYPES = "conversion.type", "The result and operand of a conversion have the types it takes.";
    NO_CHANGE = "conversion.same-width", "OpUConvert, OpSConvert and OpFConvert change the width or the encoding.";
    STORAGE_ONLY = "conversion.storage-only-type",
        "An 8- or 16-bit type that is only for storage converts only in width.";
    SIZE = "conversion.bitcast-size", "A bit cast keeps the number of bits.";
    ADDRESSING = "conversion.logical-pointer", "Only a physical pointer converts to or from an integer.";
    ADDRESS_WIDTH = "conversion.address-width" ["PhysicalStorageBuffer64-04710"],
        "In Vulkan, an integer that holds a buffer address is 64 bits wide.";
    MICROSCALING_INTEGER = "conversion.microscaling-integer" ["OpConvertFToU-12465"],
        "In Vulkan, microscaling types do not convert to or from integers.";
    MICROSCALING_RESULT = "conversion.microscaling-result" ["OpFConvert-12466"],
        "In Vulkan, OpFConvert does not produce a microscaling type.";
    EXTRACT_RESULT = "conversion.extract-result" ["Result-12468"],
        "In Vulkan, OpBitcastExtractEXT gives a 4- or 6-bit float.";
    EXTRACT_BASE = "conversion.extract-base" ["Base-12469"], "In Vulkan, OpBitcastExtractEXT takes integers.";
}

const ANY_FLOATS: Want = FLOATS.or_encoded();
const ANY_NUMBERS: Want = NUMBERS.or_encoded();

pub fn check(cx: &Context, inst: Instruction) -> Check {
    use StorageClass as S;
    const SPECIFIC: Want = ANY.behind_pointer(&[S::Workgroup, S::CrossWorkgroup, S::Function, S::CodeSectionINTEL]);
    const GENERIC: Want = ANY.behind_pointer(&[S::Generic]);
    match inst.operation() {
        Op::ConvertFToU => check_numeric(cx, inst, UINTS, ANY_FLOATS),
        Op::ConvertFToS => check_numeric(cx, inst, INTS, ANY_FLOATS),
        Op::ConvertSToF | Op::ConvertUToF => check_numeric(cx, inst, ANY_FLOATS, INTS),
        Op::UConvert => check_numeric(cx, inst, UINTS, INTS),
        Op::SConvert => check_numeric(cx, inst, INTS, INTS),
        Op::FConvert => check_numeric(cx, inst, ANY_FLOATS, ANY_FLOATS),
        Op::QuantizeToF16 => check_signature(cx, inst, TYPES, sig![FLOATS.bits(32), SAME]),
        Op::SatConvertSToU | Op::SatConvertUToS => {
            check_signature(cx, inst, TYPES, sig![INTS, INTS.like(RESULT, COUNT)])
        }
        Op::ConvertPtrToU => check_address(cx, inst, cx.type_of(inst.input(0)), cx.result_type(inst), &UINTS),
        Op::ConvertUToPtr => check_address(cx, inst, cx.result_type(inst), cx.type_of(inst.input(0)), &INTS),
        Op::PtrCastToGeneric => check_pointer_cast(cx, inst, sig![GENERIC, SPECIFIC]),
        Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => check_pointer_cast(cx, inst, sig![SPECIFIC, GENERIC]),
        Op::Bitcast => check_bitcast(cx, inst),
        Op::BitcastExtractEXT => check_extract(cx, inst),
        Op::ConvertUToAccelerationStructureKHR => {
            check_result(cx, inst, TYPES, &opaque(Op::TypeAccelerationStructureKHR))?;
            let template = "the operand of {op} must be a 64-bit unsigned integer or two 32-bit ones, but is {value}";
            require!(cx, inst, is_64_unsigned_bits(cx, cx.type_of(inst.input(0))), TYPES, template, inst.input(0));
            Ok(())
        }
        _ => Ok(()),
    }
}

pub fn is_64_unsigned_bits(cx: &Context, ty: &Type) -> bool {
    UINT.bits(64).accepts(cx, ty.id) || U32.vector(2).accepts(cx, ty.id)
}

fn is_microscaling(ty: &Type) -> bool {
    use FPEncoding as E;
    matches!(
        ty.encoding,
        Some(E::Float6E2M3EXT | E::Float6E3M2EXT | E::Float4E2M1EXT | E::Float8UnsignedE8M0EXT | E::MXInt8EXT)
    )
}

fn check_numeric(cx: &Context, inst: Instruction, to: Want, from: Want) -> Check {
    let (result, input) = (cx.result_type(inst), cx.type_of(inst.input(0)));
    check_result(cx, inst, TYPES, &to.or_cooperative())?;
    if result.is_cooperative_matrix() && result.op == input.op {
        check_operand(cx, inst, TYPES, inst.first_input(), &from.or_cooperative())?;
        cooperative_matrix::check_conversion(cx, inst)?;
    } else {
        check_operand(cx, inst, TYPES, inst.first_input(), &from.like(RESULT, COUNT))?;
        let is_mixed = (result.op == Op::TypeVectorIdEXT) != (input.op == Op::TypeVectorIdEXT);
        let template = "{op} converts an OpTypeVectorIdEXT only to or from another, but converts {value}, to {type}";
        require!(cx, inst, !is_mixed, TYPES, template, inst.input(0), result);
    }
    if result.scalar_op == input.scalar_op {
        let differs = (result.width, result.encoding) != (input.width, input.encoding);
        let template = "{op} must change the width, but converts {value}, to {type}";
        require!(cx, inst, differs, NO_CHANGE, template, inst.input(0), result);
        let template = "in Vulkan, {op} cannot produce the microscaling type {type}";
        require!(cx, inst, !(cx.is_vulkan() && is_microscaling(result)), MICROSCALING_RESULT, template, result);
        return Ok(());
    }
    if let Some(ty) = [result, input].into_iter().find(|ty| is_microscaling(ty) && cx.is_vulkan()) {
        let template = "in Vulkan, {op} cannot convert between integers and the microscaling type {type}";
        fail!(cx, inst, MICROSCALING_INTEGER, template, ty)?;
    }
    refuse_storage_only(cx, inst)
}

fn refuse_storage_only(cx: &Context, inst: Instruction) -> Check {
    for ty in [cx.result_type(inst), cx.type_of(inst.input(0))] {
        let template = "the module's capabilities let {type} be stored and converted in width, but not used by {op}";
        require!(cx, inst, !cx.has_limited_use(ty), STORAGE_ONLY, template, ty);
    }
    Ok(())
}

fn check_address(cx: &Context, inst: Instruction, pointers: &Type, integers: &Type, integer: &Want) -> Check {
    let may_gather = cx.has(Capability::MaskedGatherScatterINTEL);
    let pointer = if may_gather && pointers.is_vector() { cx.element(pointers) } else { pointers };
    require!(cx, inst, pointer.is_pointer(), TYPES, "{op} needs a pointer where it has {type}", pointers);
    let is_counted = !may_gather || cx.result_type(inst).is_vector();
    let fits = integer.accepts(cx, integers.id) && (!is_counted || integers.count == pointers.count.max(1));
    let template = "{op} needs {} with one component for each pointer, where it has {type}";
    require!(cx, inst, fits, TYPES, template, &integer.describe(), integers);
    let model = cx.addressing_model;
    let is_buffer_model = model == AddressingModel::PhysicalStorageBuffer64;
    let is_physical = model != AddressingModel::Logical
        && (!is_buffer_model || pointer.storage == StorageClass::PhysicalStorageBuffer);
    let template = "{op} needs a physical pointer, but {type} is logical under the addressing model {}";
    require!(cx, inst, is_physical, ADDRESSING, template, pointer, model);
    let is_wide = !(is_buffer_model && cx.is_vulkan()) || integers.width == 64;
    require!(cx, inst, is_wide, ADDRESS_WIDTH, "{op} needs a 64-bit integer in Vulkan, but has {type}", integers);
    Ok(())
}

fn check_pointer_cast(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    let result = cx.result_type(inst);
    if let Some(&storage) = inst.inputs().get(1) {
        let template = "{op} casts to {} storage, but its result type is {type}";
        require!(cx, inst, result.storage.0 == storage, TYPES, template, StorageClass(storage), result);
    }
    let template = "{op} must keep the pointee type, but casts {value}, to {type}";
    require!(cx, inst, result.element == cx.type_of(inst.input(0)).element, TYPES, template, inst.input(0), result);
    Ok(())
}

fn check_bitcast(cx: &Context, inst: Instruction) -> Check {
    const BITS: Want = ANY_NUMBERS.or_cooperative();
    let (result, input) = (cx.result_type(inst), cx.type_of(inst.input(0)));
    if result.is_pointer() || input.is_pointer() {
        let other = if result.is_pointer() { input } else { result };
        let takes_vectors = cx.version >= Version::V1_5 || cx.has_extension("SPV_KHR_physical_storage_buffer");
        let fits = other.is_pointer() || other.is_int() || (takes_vectors && I32.any_vector().accepts(cx, other.id));
        let vectors = if takes_vectors { "a vector of 32-bit integers" } else { "from SPIR-V 1.5, a vector" };
        let template = "{op} casts a pointer to or from another, an integer or {}, but not {type}";
        require!(cx, inst, fits, TYPES, template, vectors, other);
    } else if result.is_cooperative_matrix() || input.is_cooperative_matrix() {
        check_signature(cx, inst, TYPES, sig![BITS, BITS.like(RESULT, COUNT)])?;
    } else {
        check_signature(cx, inst, TYPES, sig![BITS, BITS])?;
        let bits = |ty: &Type| u64::from(ty.width) * u64::from(ty.count);
        let fits = bits(result) == bits(input) || (result.op == input.op && (result.count == 0 || input.count == 0));
        let template = "{op} must keep the number of bits, but casts the {} of {value}, to the {} of {type}";
        require!(cx, inst, fits, SIZE, template, bits(input), inst.input(0), bits(result), result);
    }
    refuse_storage_only(cx, inst)
}

fn check_extract(cx: &Context, inst: Instruction) -> Check {
    check_signature(cx, inst, TYPES, sig![ANY_NUMBERS, ANY_NUMBERS.like(RESULT, COUNT), INT])?;
    let (result, base) = (cx.result_type(inst), cx.type_of(inst.input(0)));
    let template = "the Base of {op} must be wider than the result, {type}, but is {value}";
    require!(cx, inst, base.width > result.width, SIZE, template, result, inst.input(0));
    if cx.is_vulkan() {
        let template = "in Vulkan, the result of {op} must be a 4- or 6-bit float, but its type is {type}";
        require!(cx, inst, is_microscaling(result) && result.width < 8, EXTRACT_RESULT, template, result);
        check_operand(cx, inst, EXTRACT_BASE, inst.first_input(), &INTS)?;
    }
    Ok(())
}
