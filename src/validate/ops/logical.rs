//! Comparisons, Boolean operations and selection.

use super::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "logical.type", "The result and operands of a comparison or logical instruction have the types it takes.";
    SELECT = "logical.select",
        "OpSelect chooses between values of a type that the module's version and capabilities allow.";
}

#[rustfmt::skip]
pub fn check(cx: &Context, inst: Instruction) -> Check {
    let signature = match inst.operation() {
        Op::Any | Op::All => sig![BOOL, BOOL.any_vector()],
        Op::IsNan | Op::IsInf | Op::IsFinite | Op::IsNormal | Op::SignBitSet
        | Op::FOrdEqual | Op::FUnordEqual | Op::FOrdNotEqual | Op::FUnordNotEqual
        | Op::FOrdLessThan | Op::FUnordLessThan | Op::FOrdGreaterThan | Op::FUnordGreaterThan
        | Op::FOrdLessThanEqual | Op::FUnordLessThanEqual | Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual
        | Op::LessOrGreater | Op::Ordered | Op::Unordered => sig![BOOLS, FLOATS.like(RESULT, COUNT), ANY.like(0, TYPE)],
        Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot => {
            sig![BOOLS, SAME, SAME]
        }
        Op::IEqual | Op::INotEqual | Op::UGreaterThan | Op::UGreaterThanEqual | Op::ULessThan | Op::ULessThanEqual
        | Op::SGreaterThan | Op::SGreaterThanEqual | Op::SLessThan | Op::SLessThanEqual => {
            sig![BOOLS, INTS.like(RESULT, COUNT), INTS.like(0, COUNT_AND_WIDTH)]
        }
        Op::Select => return check_select(cx, inst),
        _ => return Ok(()),
    };
    check_signature(cx, inst, TYPES, signature)
}

fn check_select(cx: &Context, inst: Instruction) -> Check {
    let result = cx.result_type(inst);
    let takes_composites = cx.version >= Version::V1_4;
    let lack = match result.op {
        Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeVectorIdEXT => "",
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            let is_logical = cx.addressing_model == crate::grammar::AddressingModel::Logical;
            let may_vary = !is_logical || cx.has(Capability::VariablePointersStorageBuffer);
            if may_vary { "" } else { "without the capability VariablePointers or VariablePointersStorageBuffer" }
        }
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage if cx.has(Capability::BindlessTextureNV) => "",
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => "without the capability BindlessTextureNV",
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct if takes_composites => "",
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct => "before SPIR-V 1.4",
        _ => "at all",
    };
    require!(cx, inst, lack.is_empty(), SELECT, "{op} cannot choose between values of {type} {}", result, lack);
    let is_whole = cx.type_of(inst.input(0)).is_bool() && (takes_composites || !result.is_vector());
    let signature = match (is_whole, result.is_vector()) {
        (false, true) => sig![ANY, BOOLS.like(RESULT, COUNT), SAME, SAME],
        _ => sig![ANY, BOOL, SAME, SAME],
    };
    check_signature(cx, inst, TYPES, signature)
}
