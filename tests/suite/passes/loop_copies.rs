//! Unswitching and partial unrolling.

use super::{Listing, Shader, code};

/// Sums `%step`, which `body` defines, for `%i` from 0 to `limit`. `%mode` is uniform, and `%varying` may not be.
fn looped(limit: &str, control: &str, body: &str, flags: &str) -> Listing {
    let main = format!(
        "%varying = get %c0; %few = OpBitwiseAnd %uint %varying %c7; %odd = OpULessThan %bool %few %c3
        %at_mode = OpAccessChain %to_pushed %push %c0; %mode = OpLoad %uint %at_mode; %on = OpULessThan %bool %mode %c2
        OpBranch %head
        %head = OpLabel; %i = OpPhi %uint %c0 %entry %i1 %next; %sum = OpPhi %uint %c0 %entry %sum1 %next
        %go = OpULessThan %bool %i {limit}; OpLoopMerge %done %next {control}; OpBranchConditional %go %body %done
        %body = OpLabel; {body}; %sum1 = OpIAdd %uint %sum %step; OpBranch %next
        %next = OpLabel; %i1 = OpIAdd %uint %i %c1; OpBranch %head
        %done = OpLabel; put %c1 %sum"
    );
    pushed(&main).after(flags)
}

fn pushed(main: &str) -> Shader<'_> {
    let decorations = "OpDecorate %Push Block  OpMemberDecorate %Push 0 Offset 0";
    let globals = "%Push = OpTypeStruct %uint  %to_Push = OpTypePointer PushConstant %Push
                   %to_pushed = OpTypePointer PushConstant %uint  %push = OpVariable %to_Push PushConstant";
    Shader { decorations, globals, ..code(main) }
}

fn choice(branch: &str) -> String {
    format!(
        "OpSelectionMerge %join None; {branch}
        %a = OpLabel; %x = get-other %i; OpBranch %join
        %b = OpLabel; %y = OpIMul %uint %i %i; OpBranch %join
        %join = OpLabel; %step = OpPhi %uint %x %a %y %b"
    )
}

#[test]
fn a_uniform_branch_leaves_its_loop() {
    let unswitched = |branch| looped("%few", "None", &choice(branch), "--loop-unswitch");
    unswitched("OpBranchConditional %on %a %b").has(2, "OpLoopMerge").has(1, "OpSelectionMerge").has(1, "OpIMul");
    unswitched("OpSwitch %mode %a 0 %b 1 %a 2 %b").has(2, "OpLoopMerge").has(1, "OpIMul");
    unswitched("OpBranchConditional %odd %a %b").has(1, "OpLoopMerge");
    unswitched("OpBranchConditional %go %a %b").has(1, "OpLoopMerge");
}

const READ: &str = "%step = get-other %i";

#[test]
fn a_marked_loop_does_several_trips_at_once() {
    let unrolled = |limit, factor: u32| looped(limit, "Unroll", READ, &format!("--loop-unroll-partial={factor}"));
    for (limit, tests) in [("%c40", 1), ("%c7", 1), ("%few", 4)] {
        unrolled(limit, 4).has(1, "DontUnroll").has(8, "OpIAdd").has(tests, "OpBranchConditional");
    }
    unrolled("%c3", 3).has(0, "OpLoopMerge").has(0, "OpBranchConditional");
    unrolled("%c7", 1).has(0, "DontUnroll");
    looped("%c40", "None", READ, "--loop-unroll-partial=4").has(0, "DontUnroll");
}

#[test]
fn each_copy_keeps_its_break() {
    let body = "%step = get-other %i; %stop = OpULessThan %bool %step %c2; OpBranchConditional %stop %done %on_we_go
                %on_we_go = OpLabel";
    looped("%c40", "Unroll", body, "--loop-unroll-partial=3").has(1, "DontUnroll").has(4, "OpBranchConditional");
}

#[test]
fn a_condition_that_may_be_undefined_stays_in_its_loop() {
    let unswitched = |by: &str| {
        let condition = format!("%bits = OpShiftLeftLogical %uint %mode {by}; %is = OpULessThan %bool %bits %c7");
        let body = choice("OpBranchConditional %is %a %b");
        looped("%few", "None", &format!("{condition}; {body}"), "--hoist-invariants --loop-unswitch")
    };
    unswitched("%c1").has(2, "OpLoopMerge");
    unswitched("%mode").has(1, "OpLoopMerge");
}

#[test]
fn a_condition_from_a_loop_that_is_copied_too_is_not_read_early() {
    let main = "%at_mode = OpAccessChain %to_pushed %push %c0; %mode = OpLoad %uint %at_mode
        %on = OpULessThan %bool %mode %c2; OpBranch %first
        %first = OpLabel; %i = OpPhi %uint %c0 %entry %i1 %next; %high = OpULessThan %bool %c1 %mode
        OpLoopMerge %between %next None; OpBranchConditional %on %a %next
        %a = OpLabel; put %i %mode; OpBranch %next
        %next = OpLabel; %i1 = OpIAdd %uint %i %c1; %go = OpULessThan %bool %i1 %c3; OpBranchConditional %go %first %between
        %between = OpLabel; put %c7 %c1; OpBranch %second
        %second = OpLabel; %j = OpPhi %uint %c0 %between %j1 %again; OpLoopMerge %done %again None; OpBranch %body
        %body = OpLabel; OpBranchConditional %high %b %again
        %b = OpLabel; put-other %j %c7; OpBranch %again
        %again = OpLabel; %j1 = OpIAdd %uint %j %c1; %more = OpULessThan %bool %j1 %c3
        OpBranchConditional %more %second %done
        %done = OpLabel";
    pushed(main).after("--loop-unswitch").has(3, "OpLoopMerge");
}
