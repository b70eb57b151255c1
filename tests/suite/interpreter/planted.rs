//! Wrong rewrites, each of which `check` must catch, and right ones, which it must let pass.

use spvlab::{CheckOptions, Verdict};

use super::Kind::{Compute, Fragment, Function, KernelFunction};
use super::{Kind, module, run};

const UINT: Kind = Function("%uint");
const FLOAT: Kind = Function("%float");
const KERNEL: Kind = KernelFunction("%float");
const COPY: &str = "%r = OpCopyObject %float %x";
const SUM_LEFT: &str = "%s = OpFAdd %float %x %y  %r = OpFAdd %float %s %f3";
const SUM_RIGHT: &str = "%s = OpFAdd %float %y %f3  %r = OpFAdd %float %x %s";
const SAMPLE: &str = "%c = OpImageSampleImplicitLod %vec4 %t %at";

/// A counterexample's two commands must show the values that it claims.
#[track_caller]
fn verdict(kind: Kind, fp: &str, before: &str, after: &str) -> Verdict {
    let (before, after) = (module(kind, before), module(kind, after));
    let options = CheckOptions::from_flags([format!("--fp={fp}"), "--max-steps=100000".into()]).unwrap();
    let comparison = spvlab::check(&*before, &*after, &options).unwrap_or_else(|error| panic!("{error}"));
    if let Some(example) = comparison.entries[0].counterexample.as_ref().filter(|example| example.fault.is_none()) {
        let output = example.output.as_ref().unwrap();
        let pointer = format!("/{}", output.replace(['.', '['], "/").replace(']', ""));
        for (text, flags, value) in
            [(&before, &example.run_before, &example.before), (&after, &example.run_after, &example.after)]
        {
            // A buffer that is not written, and the discarding of a shader that never discards, are not shown.
            let shown = run(text, &flags.join(" ")).unwrap();
            assert!(shown.pointer(&pointer).is_none_or(|shown| shown == value), "{comparison}\n{shown}");
        }
    }
    comparison.verdict
}

#[track_caller]
fn caught(kind: Kind, fp: &str, before: &str, after: &str) {
    assert_eq!(verdict(kind, fp, before, before), Verdict::Same);
    assert_eq!(verdict(kind, fp, before, after), Verdict::Different);
}

#[track_caller]
fn allowed(kind: Kind, fp: &str, before: &str, after: &str) {
    assert_eq!(verdict(kind, fp, before, after), Verdict::Same);
}

#[test]
fn wrong_integer_rewrites_are_caught() {
    caught(UINT, "module", "%r = OpSDiv %uint %x %u2", "%r = OpShiftRightArithmetic %uint %x %u1");
    caught(UINT, "module", "%r = OpSRem %uint %x %u4", "%r = OpSMod %uint %x %u4");
    caught(UINT, "module", "%d = OpIMul %uint %x %u2  %r = OpUDiv %uint %d %u2", "%r = OpCopyObject %uint %x");
    let magic = |op| format!("!%k = OpConstant %uint 918273645\n%c = {op} %bool %x %k  %r = OpSelect %uint %c %u0 %u1");
    caught(UINT, "module", &magic("OpULessThan"), &magic("OpULessThanEqual"));
    allowed(UINT, "module", "%r = OpUDiv %uint %x %u2", "%r = OpShiftRightLogical %uint %x %u1");
}

#[test]
fn floats_may_change_only_as_the_mode_and_the_module_allow() {
    let hoisted_scale = (
        "%s = OpFDiv %float %x %f3  %m = OpFMul %float %s %f3  %r = OpExtInst %float %std Floor %m",
        "%r = OpExtInst %float %std Floor %x",
    );
    for (before, after) in [
        (SUM_LEFT, SUM_RIGHT),
        ("%r = OpFAdd %float %x %f0", COPY),
        ("%r = OpFMul %float %x %f1", COPY),
        ("%r = OpFMul %float %x %f0", "%r = OpCopyObject %float %f0"),
        ("%s = OpFAdd %float %x %y  %r = OpFSub %float %s %y", COPY),
    ] {
        allowed(FLOAT, "module", before, after);
        caught(FLOAT, "strict", before, after);
        caught(KERNEL, "module", before, after);
        allowed(KERNEL, "fast", before, after);
    }
    allowed(FLOAT, "module", hoisted_scale.0, hoisted_scale.1);
    let precise = "@OpDecorate %s NoContraction  OpDecorate %r NoContraction\n";
    caught(FLOAT, "fast", &format!("{precise}{SUM_LEFT}"), SUM_RIGHT);
    allowed(KERNEL, "module", "@OpDecorate %r FPFastMathMode NSZ|NotNaN\n%r = OpFAdd %float %x %f0", COPY);
    caught(FLOAT, "fast", "%r = OpFAdd %float %x %y", "%r = OpFSub %float %x %y");
    caught(
        FLOAT,
        "module",
        "%r = OpFDiv %float %x %f3",
        "!%third = OpConstant %float 0.3333\n%r = OpFMul %float %x %third",
    );
}

#[test]
fn noise_that_meets_a_threshold_raises_no_alarm() {
    let stars = |sum: &str| {
        format!(
            "!%big = OpConstant %float 43758.5  %rare = OpConstant %float 0.99
            {sum}  %noise = OpExtInst %float %std Fract %s  %lit = OpFOrdGreaterThan %bool %noise %rare
            %r = OpSelect %float %lit %f1 %f0"
        )
    };
    let separate = stars("%p = OpFMul %float %x %big  %q = OpFMul %float %y %big  %s = OpFAdd %float %p %q");
    let factored = stars("%p = OpFAdd %float %x %y  %s = OpFMul %float %p %big");
    let options = CheckOptions::from_flags(["--trials=4000"]).unwrap();
    let comparison = spvlab::check(&*module(FLOAT, &separate), &*module(FLOAT, &factored), &options).unwrap();
    assert_eq!(comparison.verdict, Verdict::Same, "{comparison}");
}

#[test]
fn what_was_undefined_may_be_defined_but_not_the_reverse() {
    let (divided, one) = ("%r = OpUDiv %uint %x %x", "%r = OpCopyObject %uint %u1");
    allowed(UINT, "strict", divided, one);
    caught(UINT, "strict", one, divided);
    caught(UINT, "strict", "%r = OpCopyObject %uint %u0", "%r = OpUndef %uint");
    allowed(UINT, "strict", "%r = OpCopyObject %uint %u0", "%v = OpUndef %uint  %r = OpBitwiseAnd %uint %v %u0");
}

#[test]
fn wrong_moves_of_memory_accesses_are_caught() {
    let (reloaded, forwarded) = (
        "OpStore %mine %u1  OpStore %other %u2  %v = OpLoad %uint %mine  OpStore %mine %v",
        "OpStore %other %u2  OpStore %mine %u1",
    );
    allowed(Compute, "module", reloaded, forwarded);
    caught(Compute, "module", &format!("@OpDecorate %a Aliased  OpDecorate %b Aliased\n{reloaded}"), forwarded);

    let exchange = |barrier| format!("OpStore %shared %me  {barrier}  %v = OpLoad %uint %shared  OpStore %mine %v");
    caught(Compute, "module", &exchange("OpControlBarrier %u2 %u2 %u0"), &exchange(""));

    let load = "%p = OpAccessChain %item %b %u0 %i  %v = OpLoad %uint %p";
    let guarded = |early: &str, late: &str| {
        format!(
            "%i = OpLoad %uint %mine  {early}  %safe = OpULessThan %bool %i %u4  OpSelectionMerge %end None
            OpBranchConditional %safe %then %end  %then = OpLabel  {late}  OpStore %mine %v  OpBranch %end  %end = OpLabel"
        )
    };
    caught(Compute, "module", &guarded("", load), &guarded(load, ""));
    let endless = "OpBranch %loop  %loop = OpLabel  OpLoopMerge %end %loop None  OpBranch %loop  %end = OpLabel";
    caught(Compute, "module", "", endless);
    assert_eq!(verdict(Compute, "module", endless, endless), Verdict::CannotExecute);
}

#[test]
fn convergent_operations_may_not_move_into_a_branch() {
    let around = |test: &str, operation: &str, store: &str| {
        [(operation, ""), ("", operation)].map(|(early, late)| {
            format!(
                "{early}  %go = {test}  OpSelectionMerge %end None  OpBranchConditional %go %then %end
                %then = OpLabel  {late}  {store}  OpBranch %end  %end = OpLabel"
            )
        })
    };
    let [before, after] = around("OpFOrdLessThan %bool %u %f1", SAMPLE, "OpStore %color %c");
    caught(Fragment, "module", &before, &after);
    let [before, after] =
        around("OpULessThan %bool %me %u2", "%s = OpGroupNonUniformIAdd %uint %u3 Reduce %me", "OpStore %mine %s");
    caught(Compute, "module", &before, &after);
}

#[test]
fn every_operand_of_a_sample_and_every_discard_counts() {
    let shade = |operands: &str| format!("{SAMPLE} {operands}  OpStore %color %c");
    caught(Fragment, "module", &shade("Bias %f1"), &shade(""));
    allowed(Fragment, "strict", &shade("Bias %f0"), &shade(""));
    caught(Fragment, "module", &format!("{}  OpDemoteToHelperInvocation", shade("")), &shade(""));
}

#[test]
fn the_default_of_a_specialization_constant_is_not_its_value() {
    let with = |value| format!("@OpDecorate %n SpecId 0\n!%n = OpSpecConstant %uint 3\n%r = OpIAdd %uint %x {value}");
    caught(UINT, "module", &with("%n"), &with("%u3"));
}
