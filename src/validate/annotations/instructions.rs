//! Each decorating instruction by itself: its form, and the sort of thing that it names.

use rustc_hash::FxHashSet;

use crate::grammar::{BuiltIn, Decoration as D, FPFastMathMode as Fast, OperandKind, StorageClass as S};
use crate::validate::declarations::names::member;
use crate::validate::prelude::*;

rules! {
    FORM = "decoration.form",
        "A decoration is stated by OpDecorateId exactly when it takes ids, which come before its target.";
    MEMBER = "decoration.member", "Decorations for members go on members, and those for whole objects do not.";
    TARGET = "decoration.target", "A decoration is applied to the sort of thing that it is for.";
    GROUP = "decoration.group", "A decoration group is applied to distinct targets that are not groups.";
    GLSL_LAYOUT = "decoration.glsl-layout" ["GLSLShared-04669"], "Vulkan has no GLSLShared or GLSLPacked layout.";
    FAST_MATH = "decoration.fast-math",
        "AllowTransform comes with AllowReassoc and AllowContract, and NoContraction with no mode.";
    HEAP_LAYOUT = "decoration.heap-layout",
        "Strides and offsets given by id are 32-bit integers, on types that hold descriptors.";
    BINDING = "decoration.binding-class" ["DescriptorSet-06491"], "Only resources have a descriptor set or a binding.";
    ATTACHMENT = "decoration.attachment-class" ["InputAttachmentIndex-06678"],
        "An input attachment is UniformConstant.";
    INTERPOLATION = "decoration.interpolation-class" ["Flat-04670"], "Only inputs and outputs are interpolated.";
    PER_VERTEX = "decoration.per-vertex-class" ["PerVertexKHR-06777"], "Only inputs are PerVertexKHR.";
    INDEX = "decoration.index-class", "Only outputs have an Index.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::Decorate | Op::DecorateId => whole(cx, inst, D(inst.arg(1))),
        Op::MemberDecorate | Op::MemberDecorateIdEXT => of_member(cx, inst, D(inst.arg(2))),
        Op::GroupDecorate | Op::GroupMemberDecorate => group(cx, inst),
        _ => Ok(()),
    }
}

fn takes_ids(decoration: Decoration) -> bool {
    let parameters = OperandKind::Decoration.enumerant(decoration.0).map_or(&[][..], |it| it.parameters);
    parameters.iter().any(|parameter| parameter.kind.is_id_use()) && decoration != D::ConditionalINTEL
}

fn whole(cx: &Context, inst: Instruction, decoration: Decoration) -> Check {
    let Some(target) = cx.def(inst.annotated()) else { return Ok(()) };
    let id = target.result_id();
    let expected = if takes_ids(decoration) { Op::DecorateId } else { Op::Decorate };
    require!(cx, inst, inst.op() == expected, FORM, "{} must be stated by {}, not {op}", decoration, expected);
    let is_for_members = matches!(decoration, D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT);
    let is_group = target.op() == Op::DecorationGroup;
    require!(cx, inst, is_group || !is_for_members, MEMBER, "{} is only for the members of a struct", decoration);
    if inst.op() == Op::DecorateId {
        require!(cx, inst, !is_group, GROUP, "{op} cannot decorate the group {def}", id);
        ids_come_first(cx, inst, target)?;
    }
    match decoration {
        D::GLSLShared | D::GLSLPacked if cx.is_vulkan() => {
            fail!(cx, inst, GLSL_LAYOUT, "Vulkan has no {} layout", decoration)?
        }
        D::FPFastMathMode | D::NoContraction => {
            fast_math(cx, inst, FAST_MATH, inst.arg(2))?;
            let other = if decoration == D::NoContraction { D::FPFastMathMode } else { D::NoContraction };
            let is_alone = cx.decoration(id, other).is_none_or(|other| other.index() > inst.index());
            require!(cx, inst, is_alone, FAST_MATH, "{id} cannot have both FPFastMathMode and NoContraction", id);
        }
        D::ArrayStrideIdEXT => {
            heap_layout(cx, inst, decoration, cx.ty(id).is_array(), "an array of descriptors")?;
            require!(cx, inst, cx.constant(inst.arg(2)) != Some(0), HEAP_LAYOUT, "a stride cannot be 0");
        }
        _ => {}
    }
    if is_group {
        return Ok(());
    }
    if let Some(expected) = misapplied(cx, inst, decoration, target) {
        bail!(cx, inst, TARGET, "{} is for {}, but is applied to {def}", decoration, expected, id);
    }
    if cx.is_vulkan() { storage_class(cx, inst, decoration, target) } else { Ok(()) }
}

pub fn fast_math(cx: &Context, inst: Instruction, rule: &Rule, mode: u32) -> Check {
    let needed = Fast::AllowReassoc.0 | Fast::AllowContract.0;
    let is_complete = mode & Fast::AllowTransform.0 == 0 || mode & needed == needed;
    require!(cx, inst, is_complete, rule, "AllowTransform needs both AllowReassoc and AllowContract");
    Ok(())
}

fn ids_come_first(cx: &Context, inst: Instruction, target: Instruction) -> Check {
    match inst.used_ids().skip(1).find(|&id| cx.module.definition_index(id) >= Some(target.index())) {
        Some(id) => fail!(
            cx,
            inst,
            FORM,
            "{def} must be defined before {def}, whose decoration uses it",
            id,
            target.result_id()
        ),
        None => Ok(()),
    }
}

fn heap_layout(cx: &Context, inst: Instruction, decoration: Decoration, fits: bool, expected: &str) -> Check {
    let (target, value) = (inst.annotated(), inst.args().last().copied().unwrap_or(0));
    let fits = fits && cx.ty(target).contains(Contents::DESCRIPTOR);
    require!(cx, inst, fits, HEAP_LAYOUT, "{} is for {}, but is applied to {def}", decoration, expected, target);
    let template = "{} takes a 32-bit integer, not {value}";
    require!(cx, inst, cx.type_of(value).is_int_of(32), HEAP_LAYOUT, template, decoration, value);
    Ok(())
}

/// What the decoration is for, if the target is not that.
#[rustfmt::skip]
fn misapplied(cx: &Context, inst: Instruction, decoration: Decoration, target: Instruction) -> Option<&'static str> {
    let (op, ty) = (target.op(), cx.ty(target.result_id()));
    let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
    let (fits, expected) = match decoration {
        D::SpecId => (
            matches!(op, Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant | Op::SpecConstantDataKHR),
            "a scalar specialization constant",
        ),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (ty.is_struct(), "a struct type"),
        D::ArrayStride => (ty.is_array() || ty.is_pointer(), "an array or pointer type"),
        D::UTFEncodedKHR => (ty.is_array() && cx.element(ty).is_int_of(8), "an array of 8-bit integers"),
        D::BuiltIn if BuiltIn(inst.arg(2)) == BuiltIn::WorkgroupSize && cx.has(Capability::Shader) => {
            (op.is_constant(), "a constant, when it is WorkgroupSize")
        }
        D::BuiltIn | D::Invariant | D::Constant | D::Location | D::Index | D::Binding | D::DescriptorSet
        | D::InputAttachmentIndex => (is_variable, "a variable"),
        D::NoPerspective | D::Flat | D::Patch | D::Centroid | D::Sample | D::Restrict | D::Aliased | D::Volatile
        | D::Coherent | D::NonWritable | D::NonReadable | D::XfbBuffer | D::XfbStride | D::Component | D::Stream
        | D::RestrictPointer | D::AliasedPointer | D::PerPrimitiveEXT => (
            (is_variable || matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT))
                && cx.result_type(target).is_pointer(),
            "a variable or a pointer parameter",
        ),
        D::CooperativeMatrixTransposeEXT => (
            op.class() == Some(crate::grammar::Class::Conversion) && cx.result_type(target).is_cooperative_matrix(),
            "a conversion of a cooperative matrix",
        ),
        _ => return None,
    };
    (!fits).then_some(expected)
}

fn storage_class(cx: &Context, inst: Instruction, decoration: Decoration, target: Instruction) -> Check {
    let (rule, classes): (_, &[S]) = match decoration {
        D::Binding | D::DescriptorSet => {
            (BINDING, &[S::StorageBuffer, S::Uniform, S::UniformConstant, S::TileAttachmentQCOM])
        }
        D::InputAttachmentIndex => (ATTACHMENT, &[S::UniformConstant]),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => (INTERPOLATION, &[S::Input, S::Output]),
        D::PerVertexKHR => (PER_VERTEX, &[S::Input]),
        D::Index => (INDEX, &[S::Output]),
        _ => return Ok(()),
    };
    let (id, storage) = (target.result_id(), cx.result_type(target).storage);
    let template = "{} cannot be applied to {def}, which is in {} storage rather than {}";
    require!(
        cx,
        inst,
        classes.contains(&storage) || !cx.is_first(rule, id),
        rule,
        template,
        decoration,
        id,
        storage,
        &one_of(classes)
    );
    Ok(())
}

pub fn one_of(classes: &[StorageClass]) -> String {
    use crate::validate::message::{alternatives, enumerant_name};
    alternatives(&mut classes.iter().map(|class| enumerant_name(OperandKind::StorageClass, class.0)))
}

#[rustfmt::skip]
fn is_for_whole_objects(decoration: Decoration) -> bool {
    matches!(
        decoration,
        D::SpecId | D::Block | D::BufferBlock | D::ArrayStride | D::ArrayStrideIdEXT | D::GLSLShared | D::GLSLPacked
            | D::CPacked | D::Aliased | D::Constant | D::Uniform | D::UniformId | D::SaturatedConversion | D::Index
            | D::Binding | D::DescriptorSet | D::FuncParamAttr | D::FPRoundingMode | D::FPFastMathMode
            | D::LinkageAttributes | D::NoContraction | D::InputAttachmentIndex | D::Alignment | D::MaxByteOffset
            | D::AlignmentId | D::MaxByteOffsetId | D::NoSignedWrap | D::NoUnsignedWrap | D::NonUniform
            | D::RestrictPointer | D::AliasedPointer | D::CounterBuffer
    )
}

fn of_member(cx: &Context, inst: Instruction, decoration: Decoration) -> Check {
    member(cx, inst, inst.annotated(), inst.annotated_index())?;
    require!(cx, inst, !is_for_whole_objects(decoration), MEMBER, "{} is not for the members of a struct", decoration);
    if let Some(target) = cx.def(inst.annotated()).filter(|_| inst.op() == Op::MemberDecorateIdEXT) {
        require!(cx, inst, decoration == D::OffsetIdEXT, FORM, "{op} states only OffsetIdEXT, not {}", decoration);
        heap_layout(cx, inst, decoration, true, "a struct that holds descriptors")?;
        ids_come_first(cx, inst, target)?;
    }
    Ok(())
}

fn group(cx: &Context, inst: Instruction) -> Check {
    let (id, targets) = (inst.arg(0), &inst.args()[1..]);
    require!(cx, inst, cx.op_of(id) == Op::DecorationGroup, GROUP, "{op} needs a decoration group, but has {def}", id);
    if inst.op() == Op::GroupMemberDecorate {
        return targets.chunks_exact(2).try_for_each(|pair| member(cx, inst, pair[0], pair[1]));
    }
    let mut seen = FxHashSet::default();
    for &target in targets {
        let template = "a group cannot be applied to the group {def}";
        require!(cx, inst, cx.op_of(target) != Op::DecorationGroup, GROUP, template, target);
        require!(cx, inst, seen.insert(target), GROUP, "{id} is listed twice", target);
    }
    Ok(())
}
