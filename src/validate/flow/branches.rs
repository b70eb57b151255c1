//! The operands of each control-flow instruction.

use crate::grammar::{AddressingModel, ExecutionMode, LoopControl};
use crate::validate::declarations::constants::literal;
use crate::validate::prelude::*;

rules! {
    LABEL = "branch.label", "Branch targets, merge blocks, continue targets and OpPhi's parents are labels.";
    CONDITION = "branch.condition", "A condition is a Boolean scalar.";
    WEIGHTS = "branch.weights", "OpBranchConditional has two weights or none.";
    SAME_TARGETS = "branch.same-targets",
        "From SPIR-V 1.6, and under maximal reconvergence, a condition's targets differ.";
    CASE_COUNT = "limit.switch-branches", "A switch has no more cases than the limit.";
    MERGE_BLOCK = "branch.loop-merge", "A loop's merge block is neither its header nor its continue target.";
    LOOP_CONTROL = "branch.loop-control", "Loop controls do not contradict each other.";
    RETURN_TYPE = "branch.return-type", "A function returns a value of its return type, or nothing if that is void.";
    RETURN_POINTER = "branch.return-pointer", "Returning a logical pointer needs variable pointers.";
    PHI_TYPE = "phi.type", "OpPhi's values have its result type, which is not void, an image or a sampler.";
    PHI_POINTER = "phi.pointer", "OpPhi of logical pointers needs variable pointers.";
    STAGE = "branch.stage", "An instruction that ends an invocation is used only in the stages that have it.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::Branch | Op::SelectionMerge => label(cx, inst, 0),
        Op::BranchConditional => conditional(cx, inst),
        Op::Switch => switch(cx, inst),
        Op::LoopMerge => loop_merge(cx, inst),
        Op::Return | Op::ReturnValue => returned(cx, inst),
        Op::Phi => phi(cx, inst),
        Op::Kill | Op::TerminateInvocation => cx.require_stages(inst, Stages::FRAGMENT, STAGE, ""),
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => cx.require_stages(inst, Stages::ANY_HIT, STAGE, ""),
        _ => Ok(()),
    }
}

pub fn reconverges_maximally(cx: &Context, inst: Instruction) -> bool {
    cx.entry_reaching(inst, |cx, entry| cx.has_mode(entry.function, ExecutionMode::MaximallyReconvergesKHR)).is_some()
}

fn label(cx: &Context, inst: Instruction, position: usize) -> Check {
    let id = inst.arg(position);
    if cx.op_of(id) != Op::Label {
        bail!(cx, inst, LABEL, "{op} needs a label where it has {def}", id);
    }
    Ok(())
}

fn conditional(cx: &Context, inst: Instruction) -> Check {
    let weights = inst.args().len() - 3;
    verify!(cx, inst, matches!(weights, 0 | 2), WEIGHTS, "{op} takes two branch weights or none, not {}", weights);
    let template = "the condition must be a Boolean scalar, but is {value}";
    verify!(cx, inst, cx.type_of(inst.condition()).is_bool(), CONDITION, template, inst.condition());
    label(cx, inst, 1)?;
    label(cx, inst, 2)?;
    if inst.true_target() == inst.false_target() && (cx.version >= Version::V1_6 || reconverges_maximally(cx, inst)) {
        let template = "both targets are {id}; from SPIR-V 1.6, and with MaximallyReconvergesKHR, they must differ";
        _ = fail!(cx, inst, SAME_TARGETS, template, inst.true_target());
    }
    Ok(())
}

fn switch(cx: &Context, inst: Instruction) -> Check {
    let (cases, limit) = (inst.used_ids().count() - 2, cx.options.limits.switch_branches);
    let template = "the switch has {} cases, past the limit of {}";
    verify!(cx, inst, cases <= limit as usize, CASE_COUNT, template, cases, limit);
    let template = "the selector must be an integer scalar, but is {value}";
    verify!(cx, inst, cx.type_of(inst.condition()).is_int(), CONDITION, template, inst.condition());
    for case in inst.operands().filter(|operand| !operand.kind.is_id_use()) {
        literal(cx, inst, cx.type_of(inst.condition()), case.words);
    }
    (1..inst.args().len()).filter(|&at| inst.arg_kinds()[at].is_id_use()).try_for_each(|at| label(cx, inst, at))
}

fn loop_merge(cx: &Context, inst: Instruction) -> Check {
    label(cx, inst, 0)?;
    label(cx, inst, 1)?;
    let merge = inst.merge_target();
    let is_header = cx.def(merge).and_then(|def| cx.block_at(def.index())) == cx.block_at(inst.index());
    require!(cx, inst, !is_header, MERGE_BLOCK, "the loop's header {id} cannot be its merge block too", merge);
    require!(
        cx,
        inst,
        merge != inst.continue_target(),
        MERGE_BLOCK,
        "{id} cannot be both merge block and continue target",
        merge
    );
    let has = |control: LoopControl| inst.loop_control() & control.0 != 0;
    for unrolling in [LoopControl::Unroll, LoopControl::PeelCount, LoopControl::PartialCount] {
        let contradicts = has(unrolling) && has(LoopControl::DontUnroll);
        verify!(cx, inst, !contradicts, LOOP_CONTROL, "a loop cannot have both {} and DontUnroll", unrolling);
    }
    if has(LoopControl::IterationMultiple) {
        let earlier = [LoopControl::DependencyLength, LoopControl::MinIterations, LoopControl::MaxIterations];
        let multiple = inst.arg(3 + earlier.into_iter().filter(|&control| has(control)).count());
        verify!(cx, inst, multiple > 0, LOOP_CONTROL, "IterationMultiple must be at least 1, but is 0");
    }
    Ok(())
}

fn lacks_variable_pointers(cx: &Context) -> bool {
    cx.addressing_model == AddressingModel::Logical && !cx.has(Capability::VariablePointersStorageBuffer)
}

fn returned(cx: &Context, inst: Instruction) -> Check {
    let Some(function) = cx.function_of(inst).filter(|it| !cx.touches_faulty(it.inst)) else { return Ok(()) };
    let (expected, id) = (cx.result_type(function.inst), function.inst.result_id());
    if inst.op() == Op::Return {
        let template = "{def} returns {type}, so it needs OpReturnValue";
        require!(cx, inst, expected.is_void(), RETURN_TYPE, template, id, expected);
        return Ok(());
    }
    let (value, found) = (inst.returned_value(), cx.type_of(inst.returned_value()));
    require!(cx, inst, !found.is_void(), RETURN_TYPE, "{def} is void, so it cannot be returned", value);
    if found.is_pointer() && lacks_variable_pointers(cx) && !cx.options.relaxes_logical_pointers() {
        fail!(cx, inst, RETURN_POINTER, "returning the pointer {def} needs a variable pointers capability", value)?;
    }
    let template = "{def} returns {type}, but this returns {value}";
    require!(cx, inst, found == expected, RETURN_TYPE, template, id, expected, value);
    Ok(())
}

fn phi(cx: &Context, inst: Instruction) -> Check {
    let ty = cx.result_type(inst);
    let is_handle = match ty.op {
        Op::TypeSampledImage | Op::TypeImage | Op::TypeSampler => !cx.options.before_hlsl_legalization,
        _ => false,
    };
    let is_bindable = ty.op == Op::TypeSampledImage || cx.has(Capability::Shader);
    let is_refused = ty.is_void() || (is_handle && is_bindable && !cx.has(Capability::BindlessTextureNV));
    require!(cx, inst, !is_refused, PHI_TYPE, "OpPhi cannot choose between values of {type}", ty);
    let template = "OpPhi of {type} needs a variable pointers capability";
    require!(cx, inst, !(ty.is_pointer() && lacks_variable_pointers(cx)), PHI_POINTER, template, ty);
    for position in (0..inst.args().len()).step_by(2) {
        let template = "OpPhi's result is {type}, but one of its values is {value}";
        require!(cx, inst, cx.arg_type(inst, position) == ty, PHI_TYPE, template, ty, inst.arg(position));
        label(cx, inst, position + 1)?;
    }
    Ok(())
}
