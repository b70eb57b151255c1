//! Building composites, taking them apart and copying them.

use super::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "composite.type", "The result and operands of a composite instruction have the types it takes.";
    CONSTITUENTS = "composite.constituent-count", "A composite is built from as many parts as its type has.";
    INDEX = "composite.index", "Each literal index selects a part that exists.";
    INDEX_COUNT = "composite.index-count", "OpCompositeExtract and OpCompositeInsert have 1 to 255 indexes.";
    COPY_LOGICAL = "composite.copy-logical", "OpCopyLogical copies between distinct types of the same structure.";
    STORAGE_ONLY = "composite.storage-only-type",
        "A composite of 8- or 16-bit types that are only for storage stays whole.";
}

const MOST_INDEXES: usize = 255;
const UNDEFINED_COMPONENT: u32 = u32::MAX;
const VECTOR: Want = ANY_SCALAR.any_vector();

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.operation() {
        Op::VectorExtractDynamic => {
            check_signature(cx, inst, TYPES, sig![ANY_SCALAR, VECTOR.like(RESULT, COMPONENT), INT])
        }
        Op::VectorInsertDynamic => {
            check_signature(cx, inst, TYPES, sig![VECTOR, SAME, ANY_SCALAR.like(RESULT, COMPONENT), INT])
        }
        Op::VectorShuffle => check_shuffle(cx, inst),
        Op::CompositeConstruct => check_construct(cx, inst),
        Op::CompositeConstructReplicateEXT => check_replicate(cx, inst),
        Op::CompositeExtract => {
            let part = select_part(cx, inst, 0)?;
            let template = "the indexes of {op} select {type}, but its result type is {type}";
            require!(cx, inst, part == inst.type_id(), TYPES, template, part, inst.type_id());
            return refuse_storage_only(cx, inst, cx.type_of(inst.input(0)));
        }
        Op::CompositeInsert => {
            check_operand(cx, inst, TYPES, inst.first_input() + 1, &SAME)?;
            require_part(cx, inst, 0, select_part(cx, inst, 1)?)
        }
        Op::CopyObject => {
            require!(cx, inst, !cx.result_type(inst).is_void(), TYPES, "{op} cannot copy a value of void type");
            return check_operand(cx, inst, TYPES, inst.first_input(), &SAME);
        }
        Op::Transpose => check_transpose(cx, inst),
        Op::CopyLogical => {
            let (result, source) = (inst.type_id(), cx.type_of(inst.input(0)).id);
            let template = "{op} must change the type, but both are {type}; use OpCopyObject";
            require!(cx, inst, result != source, COPY_LOGICAL, template, result);
            let template = "{op} cannot copy {value}, to {type}, whose structure is different";
            require!(cx, inst, cx.logically_match(source, result), COPY_LOGICAL, template, inst.input(0), result);
            Ok(())
        }
        _ => return Ok(()),
    }?;
    refuse_storage_only(cx, inst, cx.result_type(inst))
}

fn refuse_storage_only(cx: &Context, inst: Instruction, ty: &Type) -> Check {
    let template = "the module's capabilities let {type} be loaded, stored and converted, but not used by {op}";
    require!(cx, inst, !cx.has_limited_use(ty), STORAGE_ONLY, template, ty);
    Ok(())
}

fn require_part(cx: &Context, inst: Instruction, index: usize, part: u32) -> Check {
    let template = "{op} needs {type} as that part of {type}, but has {value}";
    let fits = cx.type_of(inst.input(index)).id == part;
    require!(cx, inst, fits, TYPES, template, part, inst.type_id(), inst.input(index));
    Ok(())
}

fn has_uniform_parts(ty: &Type) -> bool {
    ty.is_vector() || ty.is_cooperative_matrix() || matches!(ty.op, Op::TypeMatrix | Op::TypeArray)
}

fn composite_result<'c>(cx: &'c Context, inst: Instruction) -> Check<&'c Type<'c>> {
    let result = cx.result_type(inst);
    if !has_uniform_parts(result) && !result.is_struct() {
        bail!(cx, inst, TYPES, "the result of {op} must be a composite, but its type is {type}", result);
    }
    Ok(result)
}

fn check_construct(cx: &Context, inst: Instruction) -> Check {
    let result = composite_result(cx, inst)?;
    let operands = inst.inputs().len();
    let mut given = operands as u64;
    if result.is_vector() {
        let template = "{op} builds a vector from two or more constituents, but has {}";
        let is_enough = operands >= 2 || result.op == Op::TypeVectorIdEXT || cx.has(Capability::LongVectorEXT);
        require!(cx, inst, is_enough, CONSTITUENTS, template, operands);
        given = 0;
        for (index, &id) in inst.inputs().iter().enumerate() {
            let ty = cx.type_of(id);
            if ty.id != result.element && (ty.op != Op::TypeVector || ty.element != result.element) {
                require_part(cx, inst, index, result.element)?;
            }
            given += if ty.is_vector() { u64::from(ty.count) } else { 1 };
        }
    }
    let needed = if result.is_cooperative_matrix() { 1 } else { u64::from(result.count) };
    let is_open = needed == 0 && !result.is_struct();
    let template = "{type} is built from {} parts, but {op} gives it {}";
    require!(cx, inst, given == needed || is_open, CONSTITUENTS, template, result, needed, given);
    if !result.is_vector() {
        for index in 0..operands {
            require_part(cx, inst, index, if result.is_struct() { result.arg(index) } else { result.element })?;
        }
    }
    Ok(())
}

fn check_replicate(cx: &Context, inst: Instruction) -> Check {
    match cx.result_type(inst) {
        tensor if tensor.op == Op::TypeTensorARM && tensor.args.len() == 3 => require_part(cx, inst, 0, tensor.element),
        members if members.is_struct() => {
            // One instruction shows whether a struct's members are alike.
            let unchecked = if cx.is_first(TYPES, members.id) { members.args.len() } else { 1 };
            members.args.iter().take(unchecked).try_for_each(|&member| require_part(cx, inst, 0, member))
        }
        _ => require_part(cx, inst, 0, composite_result(cx, inst)?.element),
    }
}

/// The type that the indexes after this operand select in it.
fn select_part(cx: &Context, inst: Instruction, composite: usize) -> Check<u32> {
    let indexes = &inst.inputs()[composite + 1..];
    let template = "{op} takes 1 to {} indexes, but has {}";
    require!(cx, inst, (1..=MOST_INDEXES).contains(&indexes.len()), INDEX_COUNT, template, MOST_INDEXES, indexes.len());
    let mut ty = cx.type_of(inst.input(composite));
    for &index in indexes {
        if !(has_uniform_parts(ty)
            || ty.is_struct()
            || matches!(ty.op, Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX))
        {
            bail!(cx, inst, INDEX, "{op} applies the index {} to {type}, which has no parts", index, ty);
        }
        if index >= ty.count && (ty.count != 0 || ty.is_struct()) {
            bail!(cx, inst, INDEX, "{op} applies the index {} to {type}, which has {} parts", index, ty, ty.count);
        }
        ty = cx.ty(if ty.is_struct() { ty.arg(index as usize) } else { ty.element });
    }
    Ok(ty.id)
}

fn check_shuffle(cx: &Context, inst: Instruction) -> Check {
    const SOURCE: Want = VECTOR.like(RESULT, COMPONENT);
    check_signature(cx, inst, TYPES, sig![VECTOR, SOURCE, SOURCE])?;
    let (result, components) = (cx.result_type(inst), &inst.inputs()[2..]);
    let template = "{op} selects {} components, but its result type is {type}";
    require!(cx, inst, components.len() == result.count as usize, CONSTITUENTS, template, components.len(), result);
    let available = u64::from(cx.type_of(inst.input(0)).count) + u64::from(cx.type_of(inst.input(1)).count);
    for &component in components {
        let exists = component == UNDEFINED_COMPONENT || u64::from(component) < available;
        let template = "{op} selects the component {}, but its two vectors have {} in all";
        require!(cx, inst, exists, INDEX, template, component, available);
    }
    Ok(())
}

fn check_transpose(cx: &Context, inst: Instruction) -> Check {
    const MATRIX: Want = ANY_SCALAR.matrix();
    check_signature(cx, inst, TYPES, sig![MATRIX, MATRIX.like(RESULT, COMPONENT)])?;
    let (result, input) = (cx.result_type(inst), cx.type_of(inst.input(0)));
    let is_swapped = result.count == cx.element(input).count && input.count == cx.element(result).count;
    let template = "{op} swaps rows and columns, so it cannot turn {value}, into {type}";
    require!(cx, inst, is_swapped, TYPES, template, inst.input(0), result);
    Ok(())
}
