//! Every id is defined, before its use unless a forward reference is allowed, and is of the right sort.

use rustc_hash::FxHashMap;

use crate::grammar::{Class, DebugInfoOp, ExtSet};
use crate::validate::prelude::*;

rules! {
    BOUND = "id.bound", "Every result id is below the header's bound.";
    UNDEFINED = "id.undefined", "Every id that is used is defined.";
    FORWARD = "id.forward-reference", "An id is defined before it is used, apart from the listed forward references.";
    RESULT_TYPE = "id.result-type", "A result type is a type.";
    NOT_A_VALUE = "id.not-a-value", "An operand that stands for a value is not a type, a label or a string.";
    NON_SEMANTIC = "id.non-semantic", "Only non-semantic instructions use the result of one.";
    FORWARD_FORM = "id.forward-ext-inst", "OpExtInstWithForwardRefsKHR is non-semantic and has a forward reference.";
    FUNCTION_USE = "id.function-use", "A function is only called, named, decorated or made an entry point.";
    FUNCTION_TYPE_USE = "id.function-type-use", "A function type is only the type of functions.";
    GROUP_USE = "id.decoration-group-use", "A decoration group is only named, decorated and applied.";
}

pub fn check(cx: &Context) {
    let bound = cx.module.header.bound;
    let mut forward_pointers = FxHashMap::default();
    let looks_ahead = cx.may_hold(Op::TypeForwardPointer) || cx.may_hold(Op::ExtInstWithForwardRefsKHR);
    if looks_ahead || cx.module.may_exceed_bound() {
        for inst in cx.module.instructions() {
            let id = inst.result_id();
            if id >= bound && id != 0 && cx.is_first(BOUND, 0) {
                _ = fail!(cx, inst, BOUND, "the id {} is not below the header's bound of {}", id, bound);
            }
            match inst.op() {
                Op::TypeForwardPointer => _ = forward_pointers.entry(inst.arg(0)).or_insert(inst.index()),
                Op::ExtInstWithForwardRefsKHR if forward_form(cx, inst).is_err() => cx.mark_faulty(inst),
                _ => {}
            }
        }
    }
    // An undefined id is better blamed where it is really used than where it is named or decorated.
    let mut unresolved = Vec::new();
    for it in cx.uses(Concerns::WRONG_SORT) {
        let (user, def) = (cx.ops()[it.user as usize], cx.ops().get(it.def as usize).copied());
        if def.is_some() && is_usual_look_ahead(user, cx.at(it.def as usize)) {
            continue;
        }
        let inst = cx.at(it.user as usize);
        let position = usize::from(it.word).saturating_sub(inst.first_arg());
        let result = match def {
            _ if it.is_result_type => result_type(cx, inst),
            Some(_) => operand(cx, inst, position, cx.at(it.def as usize), &forward_pointers),
            None if may_look_ahead(inst, position) => {
                unresolved.push(it);
                Err(Stop)
            }
            None => undefined(cx, inst, cx.used_id(it)),
        };
        if result.is_err() {
            cx.mark_faulty(inst);
        }
    }
    for it in unresolved {
        _ = undefined(cx, cx.at(it.user as usize), cx.used_id(it));
    }
}

/// Names, decorations, interfaces and branches, which are most of the references to what is no earlier value.
#[inline]
fn is_usual_look_ahead(user: Op, def: Instruction) -> bool {
    match user {
        Op::Name => true,
        Op::Decorate | Op::MemberDecorate | Op::MemberName if is_data_type(def.op()) => true,
        Op::Decorate | Op::EntryPoint => def.type_id() != 0 && def.op() != Op::Function && !is_non_semantic(def),
        Op::Branch | Op::SelectionMerge | Op::LoopMerge => def.op() == Op::Label,
        _ => false,
    }
}

fn is_data_type(op: Op) -> bool {
    op.is_type() && op != Op::TypeFunction
}

/// `forward_pointers` has the index of each pointer type's announcement.
fn operand(
    cx: &Context,
    inst: Instruction,
    position: usize,
    def: Instruction,
    forward_pointers: &FxHashMap<u32, usize>,
) -> Check {
    let (op, id) = (inst.op(), def.result_id());
    if def.index() >= inst.index() {
        let is_announced = || forward_pointers.get(&id).is_some_and(|&index| index < inst.index());
        if !(may_look_ahead(inst, position) || (op.is_type() && is_announced())) {
            return used_too_early(cx, inst, id);
        }
    } else if def.type_id() == 0 {
        let takes_labels = op.is_branch() || matches!(op, Op::Phi | Op::SelectionMerge | Op::LoopMerge);
        let takes_others = takes_labels || op.is_ext_inst() || is_alias_declaration(def.op());
        let fits = (takes_others && !def.op().is_type()) || takes_types(inst);
        let template = "{op} takes a value as its {operand}, but {def} is not one";
        require!(cx, inst, fits, NOT_A_VALUE, template, position, id);
    } else if is_non_semantic(def) {
        let template = "{op} uses {def}, a non-semantic result that a consumer may drop";
        require!(cx, inst, is_non_semantic(inst), NON_SEMANTIC, template, id);
    }
    restricted_use(cx, inst, def);
    Ok(())
}

fn is_non_semantic(inst: Instruction) -> bool {
    inst.op().is_ext_inst() && inst.ext_set().is_some_and(ExtSet::is_non_semantic)
}

/// Whether the instruction only says something about the ids that it uses.
fn only_describes(inst: Instruction) -> bool {
    matches!(inst.op().class(), Some(Class::Debug | Class::Annotation))
        || is_non_semantic(inst)
        || inst.ext_set().is_some_and(ExtSet::is_debug_info)
}

fn undefined(cx: &Context, inst: Instruction, id: u32) -> Check {
    if cx.is_first(UNDEFINED, id) {
        _ = fail!(cx, inst, UNDEFINED, "{id} is not defined anywhere in the module", id);
    }
    Err(Stop)
}

fn used_too_early(cx: &Context, inst: Instruction, id: u32) -> Check {
    if cx.is_first(FORWARD, id) {
        _ = fail!(cx, inst, FORWARD, "{def} is used before it is defined", id);
    }
    Err(Stop)
}

fn result_type(cx: &Context, inst: Instruction) -> Check {
    let id = inst.type_id();
    match cx.def(id) {
        None => undefined(cx, inst, id),
        Some(def) if def.index() >= inst.index() => used_too_early(cx, inst, id),
        Some(def) if def.op().is_type() => {
            restricted_use(cx, inst, def);
            Ok(())
        }
        Some(_) => bail!(cx, inst, RESULT_TYPE, "the result type of {op} is {def}, which is not a type", id),
    }
}

/// Functions, their types and decoration groups are not values, and few instructions may name them.
fn restricted_use(cx: &Context, inst: Instruction, def: Instruction) {
    let (op, id) = (inst.op(), def.result_id());
    let (rule, is_allowed) = match def.op() {
        Op::Function => (FUNCTION_USE, takes_functions(op) || only_describes(inst)),
        Op::TypeFunction => {
            let is_pointer = op == Op::TypePointer && cx.has(Capability::FunctionPointersINTEL);
            (FUNCTION_TYPE_USE, matches!(op, Op::Function | Op::AsmINTEL) || is_pointer || only_describes(inst))
        }
        Op::DecorationGroup => {
            let applies = matches!(op, Op::GroupDecorate | Op::GroupMemberDecorate);
            (GROUP_USE, applies || matches!(op, Op::Decorate | Op::DecorateId | Op::Name) || is_non_semantic(inst))
        }
        _ => return,
    };
    let blamed = if def.op() == Op::DecorationGroup { def } else { inst };
    verify!(cx, blamed, is_allowed, rule, "{def} cannot be used by {}", id, op);
}

#[rustfmt::skip]
fn takes_functions(op: Op) -> bool {
    matches!(
        op,
        Op::FunctionCall | Op::EntryPoint | Op::ConditionalEntryPointINTEL | Op::ExecutionMode | Op::ExecutionModeId
            | Op::EnqueueKernel | Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize
            | Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple
            | Op::GetKernelLocalSizeForSubgroupCount | Op::GetKernelMaxNumSubgroups
            | Op::CooperativeMatrixPerElementOpEXT | Op::CooperativeMatrixReduceEXT | Op::CooperativeMatrixLoadTensorNV
            | Op::ConstantFunctionPointerINTEL
    )
}

#[rustfmt::skip]
fn takes_types(inst: Instruction) -> bool {
    let op = if inst.op() == Op::SpecConstantOp { Op(inst.arg(0) as u16) } else { inst.op() };
    op.is_type() || only_describes(inst) || matches!(
        op,
        Op::Function | Op::SizeOf | Op::UntypedVariableKHR | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR | Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV
            | Op::BufferPointerEXT | Op::ConstantSizeOfEXT | Op::UntypedImageTexelPointerEXT | Op::AbortKHR
            | Op::AsmINTEL
    )
}

fn is_alias_declaration(op: Op) -> bool {
    matches!(op, Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL)
}

/// Whether this one of the instruction's `args` may be defined later.
fn may_look_ahead(inst: Instruction, position: usize) -> bool {
    match inst.op() {
        Op::GroupDecorate | Op::GroupMemberDecorate | Op::BranchConditional | Op::Switch => position > 0,
        Op::Name | Op::MemberName | Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId => true,
        Op::Branch | Op::SelectionMerge | Op::LoopMerge | Op::Phi | Op::TypeForwardPointer => true,
        Op::ConditionalEntryPointINTEL | Op::ConditionalCapabilityINTEL | Op::ConditionalExtensionINTEL => true,
        Op::ExtInstWithForwardRefsKHR => true,
        Op::FunctionCall | Op::ConstantFunctionPointerINTEL | Op::GraphEntryPointARM => position == 0,
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple => position == 0,
        Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize => position == 1,
        Op::CooperativeMatrixPerElementOpEXT => position == 1,
        Op::CooperativeMatrixReduceEXT => position == 2,
        Op::CooperativeMatrixLoadTensorNV => position > 4,
        Op::EnqueueKernel => position == 6,
        Op::ExtInst => match (inst.ext_set(), DebugInfoOp(inst.ext_number())) {
            (Some(ExtSet::DebugInfo | ExtSet::OpenClDebugInfo), DebugInfoOp::DebugFunction) => position == 11,
            (Some(ExtSet::DebugInfo), DebugInfoOp::DebugTypeComposite) => position >= 10,
            (Some(ExtSet::OpenClDebugInfo), DebugInfoOp::DebugTypeComposite) => position >= 11,
            _ => false,
        },
        op => op.class() == Some(Class::Annotation),
    }
}

fn forward_form(cx: &Context, inst: Instruction) -> Check {
    let template = "OpExtInstWithForwardRefsKHR is only for non-semantic instructions, and {op} is not one";
    require!(cx, inst, is_non_semantic(inst), FORWARD_FORM, template);
    let looks_ahead = inst.used_ids().any(|id| cx.def(id).is_none_or(|def| def.index() >= inst.index()));
    require!(cx, inst, looks_ahead, FORWARD_FORM, "no operand is a forward reference, so this must be an OpExtInst");
    Ok(())
}
