//! Constants and specialization constants.

use crate::validate::prelude::*;

rules! {
    TYPE = "constant.type", "A constant's type suits its opcode.";
    LITERAL = "constant.literal", "The unused high bits of a literal are zeros, or copies of a signed integer's sign.";
    COUNT = "constant.count", "A composite constant has one constituent for each part of its type.";
    CONSTITUENT_TYPE = "constant.constituent-type", "Each constituent has the type of its part.";
    CONSTITUENT = "constant.constituent",
        "Constituents are constants or undefined, and specialized only in a specialization constant.";
    OPERATION = "constant.operation", "OpSpecConstantOp names an operation that the module's capabilities allow there.";
    SMALL = "constant.small-type", "Constants of 8 and 16 bits need the full capability, not just storage access.";
    SIZE_OF = "constant.size-of", "OpConstantSizeOfEXT gives the size of a descriptor type as an integer.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let ty = cx.result_type(inst);
    let needs = |holds: bool, what: &str| {
        require!(cx, inst, holds, TYPE, "{op} makes {}, not {type}", what, ty);
        Ok(())
    };
    match inst.op() {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            needs(ty.is_bool(), "a Boolean")?;
        }
        Op::Constant | Op::SpecConstant => literal(cx, inst, ty, inst.args()),
        Op::ConstantSampler => needs(ty.op == Op::TypeSampler, "a sampler")?,
        Op::ConstantNull => needs(is_nullable(ty), "a type that has a null value")?,
        Op::ConstantComposite | Op::SpecConstantComposite => composite(cx, inst, ty)?,
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => composite(cx, inst, ty)?,
        Op::SpecConstantOp => operation(cx, inst)?,
        Op::ConstantFunctionPointerINTEL => {
            let pointee = cx.def_if(inst.arg(0), Op::Function).map(|function| function.signature());
            needs(ty.op == Op::TypePointer && pointee == Some(ty.element), "a pointer to its function's type")?;
        }
        Op::ConstantSizeOfEXT => {
            needs(ty.is_int_of(32) || ty.is_int_of(64), "an integer of 32 or 64 bits")?;
            let template = "{op} measures a descriptor type, but {def} is not one";
            require!(cx, inst, cx.ty(inst.arg(0)).is_descriptor(), SIZE_OF, template, inst.arg(0));
        }
        _ => {}
    }
    let template = "a constant of {type} needs the Int8, Int16 or Float16 capability; storage access is not enough";
    require!(cx, inst, !cx.has_limited_use(ty), SMALL, template, ty);
    Ok(())
}

/// A literal of this type, in a constant or a switch.
pub fn literal(cx: &Context, inst: Instruction, ty: &Type, words: &[u32]) {
    let (unused, last) = (ty.width.wrapping_neg() % 32, words.last().copied().unwrap_or(0));
    let extended = if ty.signed { ((last << unused) as i32 >> unused) as u32 } else { last << unused >> unused };
    let fill = if ty.signed { "copies of its sign" } else { "zeros" };
    verify!(cx, inst, last == extended, LITERAL, "the high bits of a literal of {type} must be {}", ty, fill);
}

fn is_nullable(ty: &Type) -> bool {
    let has_no_null = Contents::RUNTIME_ARRAY | Contents::PHYSICAL_BUFFER_POINTER | Contents::NO_NULL;
    !matches!(ty.op, Op::TypeVoid | Op::TypeFunction) && !ty.contains(has_no_null)
}

fn composite(cx: &Context, inst: Instruction, ty: &Type) -> Check {
    let is_replicated = matches!(inst.op(), Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT);
    let is_specialized = inst.op().is_spec_constant();
    for &id in inst.args() {
        let op = cx.op_of(id);
        let is_fixed = op.is_constant() || matches!(op, Op::Undef | Op::PoisonKHR);
        require!(cx, inst, is_fixed, CONSTITUENT, "a constituent of {op} must be a constant, but {def} is not", id);
        let template = "{def} can be specialized, so a composite of it must be a specialization constant too";
        require!(cx, inst, is_specialized || !op.is_spec_constant(), CONSTITUENT, template, id);
    }
    let expected = match ty.op {
        // A tensor has rules of its own, and a runtime array has no count or layout to hold a constant to.
        Op::TypeTensorARM | Op::TypeRuntimeArray => return Ok(()),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Some(1),
        Op::TypeVector | Op::TypeMatrix | Op::TypeStruct => Some(ty.count),
        Op::TypeArray | Op::TypeVectorIdEXT => Some(ty.count).filter(|&count| count != 0),
        _ => bail!(cx, inst, TYPE, "{op} makes a composite, not {type}", ty),
    };
    let found = inst.args().len();
    if let Some(expected) = expected.filter(|&expected| !is_replicated && expected as usize != found) {
        bail!(cx, inst, COUNT, "{type} takes {} constituents, but {} are given", ty, expected, found);
    }
    // Once every member of a struct has matched one replicated value, its first speaks for them all.
    let is_new_struct = is_replicated && ty.is_struct() && cx.is_first(CONSTITUENT_TYPE, ty.id);
    for position in 0..if is_new_struct { ty.args.len() } else { found } {
        let id = inst.arg(if is_replicated { 0 } else { position });
        let part = if ty.is_struct() { ty.arg(position) } else { ty.element };
        let template = "part {} of {id} is {type}, but is given {value}";
        require!(cx, inst, cx.type_of(id).id == part, CONSTITUENT_TYPE, template, position, ty, part, id);
    }
    Ok(())
}

#[rustfmt::skip]
fn operation(cx: &Context, inst: Instruction) -> Check {
    let op = Op(inst.arg(0) as u16);
    let needed = match op {
        Op::QuantizeToF16 => Capability::Shader,
        Op::UConvert if cx.version >= Version::V1_4 || cx.has_extension("SPV_AMD_gpu_shader_int16") => return Ok(()),
        Op::UConvert | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU | Op::ConvertUToF | Op::ConvertPtrToU
        | Op::ConvertUToPtr | Op::GenericCastToPtr | Op::PtrCastToGeneric | Op::Bitcast | Op::FNegate | Op::FAdd
        | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::AccessChain | Op::InBoundsAccessChain
        | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR => Capability::Kernel,
        _ => return Ok(()),
    };
    let template = "{} in a specialization constant needs the {} capability";
    require!(cx, inst, cx.has(needed), OPERATION, template, op, needed);
    Ok(())
}
