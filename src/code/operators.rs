//! The symbols and the names that people know instructions by.

use super::form::*;
use super::types::lower_camel;
use crate::binary::Instruction;
use crate::grammar::{ExtSet, Op};

/// Which integers an operator reads its operands as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Any,
    Signed,
    Unsigned,
}

pub fn infix(op: Op) -> Option<(&'static str, Binding, Reads)> {
    use Reads::*;
    Some(match op {
        Op::IAdd | Op::FAdd => ("+", SUM, Any),
        Op::ISub | Op::FSub => ("-", SUM, Any),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => ("*", PRODUCT, Any),
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => ("*", PRODUCT, Any),
        Op::FDiv => ("/", PRODUCT, Any),
        Op::SDiv => ("/", PRODUCT, Signed),
        Op::UDiv => ("/", PRODUCT, Unsigned),
        Op::SRem | Op::SMod => ("%", PRODUCT, Signed),
        Op::UMod => ("%", PRODUCT, Unsigned),
        Op::ShiftLeftLogical => ("<<", SHIFT, Any),
        Op::ShiftRightArithmetic => (">>", SHIFT, Signed),
        Op::ShiftRightLogical => (">>", SHIFT, Unsigned),
        Op::BitwiseAnd => ("&", BIT_AND, Any),
        Op::BitwiseXor => ("^", BIT_XOR, Any),
        Op::BitwiseOr => ("|", BIT_OR, Any),
        Op::LogicalAnd => ("&&", AND, Any),
        Op::LogicalOr => ("||", OR, Any),
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual | Op::PtrEqual => ("==", COMPARISON, Any),
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual => ("!=", COMPARISON, Any),
        Op::LogicalNotEqual | Op::PtrNotEqual => ("!=", COMPARISON, Any),
        Op::FOrdLessThan => ("<", COMPARISON, Any),
        Op::SLessThan => ("<", COMPARISON, Signed),
        Op::ULessThan => ("<", COMPARISON, Unsigned),
        Op::FOrdLessThanEqual => ("<=", COMPARISON, Any),
        Op::SLessThanEqual => ("<=", COMPARISON, Signed),
        Op::ULessThanEqual => ("<=", COMPARISON, Unsigned),
        Op::FOrdGreaterThan => (">", COMPARISON, Any),
        Op::SGreaterThan => (">", COMPARISON, Signed),
        Op::UGreaterThan => (">", COMPARISON, Unsigned),
        Op::FOrdGreaterThanEqual => (">=", COMPARISON, Any),
        Op::SGreaterThanEqual => (">=", COMPARISON, Signed),
        Op::UGreaterThanEqual => (">=", COMPARISON, Unsigned),
        _ => return None,
    })
}

/// The comparison of integers that holds whenever this one does not.
pub fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 5] = [
        [Op::IEqual, Op::INotEqual],
        [Op::SLessThan, Op::SGreaterThanEqual],
        [Op::SGreaterThan, Op::SLessThanEqual],
        [Op::ULessThan, Op::UGreaterThanEqual],
        [Op::UGreaterThan, Op::ULessThanEqual],
    ];
    PAIRS.iter().find(|pair| pair.contains(&op)).map(|pair| pair[usize::from(pair[0] == op)])
}

pub fn prefix(op: Op) -> Option<&'static str> {
    match op {
        Op::SNegate | Op::FNegate => Some("-"),
        Op::Not => Some("~"),
        Op::LogicalNot => Some("!"),
        _ => None,
    }
}

/// For a conversion that is written as a call of its type, how it reads its operand.
pub fn conversion(op: Op) -> Option<Reads> {
    match op {
        Op::ConvertSToF | Op::SConvert => Some(Reads::Signed),
        Op::ConvertUToF | Op::UConvert => Some(Reads::Unsigned),
        Op::ConvertFToS | Op::ConvertFToU | Op::FConvert | Op::CopyLogical => Some(Reads::Any),
        Op::ConvertPtrToU | Op::PtrCastToGeneric | Op::GenericCastToPtr => Some(Reads::Any),
        _ => None,
    }
}

/// The names in the specification that GLSL has others for.
const FAMILIAR_NAMES: [(&str, &str); 30] = [
    ("ImageSampleImplicitLod", "texture"),
    ("ImageSampleExplicitLod", "texture"),
    ("ImageSampleDrefImplicitLod", "textureCompare"),
    ("ImageSampleDrefExplicitLod", "textureCompare"),
    ("ImageSampleProjImplicitLod", "textureProj"),
    ("ImageSampleProjExplicitLod", "textureProj"),
    ("ImageGather", "textureGather"),
    ("ImageFetch", "texelFetch"),
    ("ImageRead", "imageLoad"),
    ("ImageWrite", "imageStore"),
    ("ImageQuerySize", "imageSize"),
    ("ImageQuerySizeLod", "textureSize"),
    ("DPdx", "dFdx"),
    ("DPdy", "dFdy"),
    ("FMod", "mod"),
    ("AtomicIAdd", "atomicAdd"),
    ("FAbs", "abs"),
    ("SAbs", "abs"),
    ("FSign", "sign"),
    ("FMin", "min"),
    ("SMin", "min"),
    ("FMax", "max"),
    ("SMax", "max"),
    ("FClamp", "clamp"),
    ("SClamp", "clamp"),
    ("FMix", "mix"),
    ("SmoothStep", "smoothstep"),
    ("InverseSqrt", "inversesqrt"),
    ("MatrixInverse", "inverse"),
    ("FaceForward", "faceforward"),
];

/// The name of an instruction that is written as a call, and how many of its operands that name stands for.
pub fn function_name(inst: Instruction<'_>) -> (String, usize) {
    let set = inst.ext_set().filter(|&set| set != ExtSet::Unknown);
    let (name, skipped) = match (set.and_then(|set| set.instruction(inst.arg(1))), inst.op().spec()) {
        (Some(extended), _) => (extended.name, 2),
        (None, Some(core)) => (&core.name[2..], 0),
        (None, None) => return (format!("opcode{}", inst.op().0), 0),
    };
    let familiar = FAMILIAR_NAMES.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
    (familiar.unwrap_or_else(|| lower_camel(&name.replace("GroupNonUniform", "Subgroup"))), skipped)
}
