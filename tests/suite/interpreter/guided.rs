//! Blocks that generated inputs would never reach, and guided ones must.

use spvlab::{CheckOptions, EntryComparison, Verdict};

use super::Kind::{Compute, Function};
use super::{module, run};

fn compare(before: &str, after: &str, flags: &[&str]) -> EntryComparison {
    let comparison = spvlab::check(before, after, &CheckOptions::from_flags(flags).unwrap());
    comparison.unwrap_or_else(|error| panic!("{error}")).entries.remove(0)
}

/// Each guard computes a condition from `%x` and `%y`. The result is `prize` if they all hold, and otherwise zero.
fn guarded(guards: &[&str], prize: &str) -> String {
    let mut body =
        "!%k = OpConstant %uint 918273  %shift = OpConstant %uint 20  %byte = OpConstant %uint 255\n".to_owned();
    for (n, guard) in guards.iter().enumerate() {
        let guard = guard.replace("%c", &format!("%c{n}"));
        body += &format!(
            "{guard}  OpSelectionMerge %out{n} None  OpBranchConditional %c{n} %in{n} %out{n}  %in{n} = OpLabel\n"
        );
    }
    body += &format!("OpReturnValue {prize}\n");
    for n in (1..guards.len()).rev() {
        body += &format!("%out{n} = OpLabel  OpBranch %out{}\n", n - 1);
    }
    module(Function("%uint"), &(body + "%out0 = OpLabel  %r = OpCopyObject %uint %u0"))
}

const GUARDS: [&str; 3] = [
    "%high = OpShiftRightLogical %uint %x %shift  %c = OpIEqual %bool %high %byte",
    "%low = OpBitwiseAnd %uint %x %byte  %c = OpIEqual %bool %low %shift",
    "%sum = OpIAdd %uint %x %y  %c = OpIEqual %bool %sum %k",
];

#[test]
fn a_fault_behind_three_exact_conditions_is_found_and_can_be_repeated() {
    let (before, after) = (guarded(&GUARDS, "%u1"), guarded(&GUARDS, "%u2"));
    let example = compare(&before, &after, &[]).counterexample.expect("the modules differ");
    assert_eq!(run(&before, &example.run_before.join(" ")).unwrap()["result"], 1);
    assert_eq!(run(&after, &example.run_after.join(" ")).unwrap()["result"], 2);
}

#[test]
fn a_given_number_of_trials_includes_the_guided_ones() {
    let module = guarded(&GUARDS, "%u1");
    let report = compare(&module, &module, &["--trials=20"]);
    assert_eq!((report.inputs + report.left_out, report.blocks_reached), (20, report.blocks));
}

#[test]
fn a_block_that_cannot_be_reached_is_given_up() {
    let module = guarded(&["%twice = OpIAdd %uint %x %x  %c = OpIEqual %bool %twice %k"], "%u1");
    let report = compare(&module, &module, &[]);
    assert_eq!((report.verdict, report.blocks - report.blocks_reached), (Verdict::Same, 1));
}

#[test]
fn an_input_that_leads_out_of_bounds_is_mended() {
    let deep = |value: &str| {
        let body = format!(
            "!%k = OpConstant %uint 918273  %far = OpConstant %uint 5000
            %first = OpAccessChain %item %b %u0 %u0  %x = OpLoad %uint %first  %key = OpBitwiseXor %uint %x %far
            %c = OpIEqual %bool %key %k  OpSelectionMerge %end None  OpBranchConditional %c %deep %end  %deep = OpLabel
            %second = OpAccessChain %item %b %u0 %u1  %y = OpLoad %uint %second  %at = OpISub %uint %y %x
            %to = OpAccessChain %item %a %u0 %at  OpStore %to {value}  OpBranch %end  %end = OpLabel"
        );
        module(Compute, &body)
    };
    assert_eq!(compare(&deep("%u1"), &deep("%u2"), &[]).verdict, Verdict::Different);
}
