use super::code;

/// `for (i = 0, sum = 0; i < bound; i++)`. The body must end in the block `%last`, having defined `%new`.
fn counted(control: &str, bound: &str, body: &str, end: &str) -> String {
    format!(
        "%n = get %c7; OpBranch %head
         %head = OpLabel; %i = OpPhi %uint %c0 %entry %next %again; %sum = OpPhi %uint %c0 %entry %new %again
         %more = OpULessThan %bool %i {bound}; OpLoopMerge %end %again {control}; OpBranchConditional %more %body %end
         %body = OpLabel; {body}; OpBranch %again
         %again = OpLabel; %next = OpIAdd %uint %i %c1; OpBranch %head; %end = OpLabel; {end}"
    )
}

const ADD_WORD: &str = "%x = get %i; %new = OpIAdd %uint %sum %x";
const STORE_SUM: &str = "put-other %c0 %sum";

#[test]
fn the_unroll_hint_is_followed_for_speed_where_it_buys_something_or_the_pass_is_named() {
    let idle = counted("Unroll", "%c40", ADD_WORD, STORE_SUM);
    code(&idle).after("-O").has(1, "Unroll");
    code(&idle).after("--loop-unroll").has(0, "OpLoopMerge").has(41, "OpLoad");
    let body = "%x = get %i; %k = OpIAdd %uint %i %c1; %weight = OpUDiv %uint %c40 %k
                %y = OpIMul %uint %x %weight; %new = OpIAdd %uint %sum %y";
    let main = counted("Unroll", "%c40", body, STORE_SUM);
    code(&main).after("-O").has(0, "OpLoopMerge").has(40, "OpLoad");
    code(&main).after("-Os").has(1, "OpLoopMerge");
    code(&counted("Unroll", "%n", ADD_WORD, STORE_SUM)).after("-O").has(1, "OpLoopMerge");
}

#[test]
fn a_loop_that_stays_has_a_remark_that_says_why() {
    let options = spvlab::OptimizeOptions::from_flags(["-O", "--target-env=vulkan1.1"]).unwrap();
    for (bound, reason) in [("%c40", "larger than the loop"), ("%n", "number of trips is a constant")] {
        let traced = spvlab::trace(&*code(&counted("None", bound, ADD_WORD, STORE_SUM)).text(), &options).unwrap();
        let mut remarks = traced.passes().iter().flat_map(|pass| &pass.remarks);
        assert!(remarks.any(|remark| remark.rule == "loops.unroll" && remark.message.contains(reason)), "{bound}");
    }
}

#[test]
fn a_loop_is_unrolled_without_a_hint_if_that_is_smaller() {
    code(&counted("None", "%c2", ADD_WORD, STORE_SUM)).after("-Os").has(0, "OpLoopMerge").has(2, "OpLoad");
    code(&counted("DontUnroll", "%c2", ADD_WORD, STORE_SUM)).after("-O").has(1, "OpLoopMerge");
    code(&counted("None", "%c40", "%new = OpIAdd %uint %sum %i", STORE_SUM))
        .after("-O")
        .has(1, "OpConstant %uint 780")
        .has(1, "OpLabel");
}

#[test]
fn a_break_leaves_from_any_unrolled_trip() {
    let body = format!(
        "{ADD_WORD}; %full = OpUGreaterThan %bool %new %c7; OpBranchConditional %full %end %rest; %rest = OpLabel"
    );
    code(&counted("Unroll", "%c4", &body, "put-other %c0 %sum; put-other %c1 %i"))
        .after("--unroll -O")
        .has(0, "OpLoopMerge")
        .has(4, "OpLoad");
}

#[test]
fn a_continue_skips_the_rest_of_its_unrolled_trip() {
    let body = format!(
        "{ADD_WORD}; %skip = OpULessThan %bool %x %c3; OpSelectionMerge %rest None; OpBranchConditional %skip %early %rest
         %early = OpLabel; put-other %c7 %x; OpBranch %again; %rest = OpLabel; put-other %i %new"
    );
    code(&counted("Unroll", "%c3", &body, "put-other %c4 %sum"))
        .after("--unroll -O")
        .has(0, "OpLoopMerge")
        .has(3, "OpLoad");
}

#[test]
fn an_inner_bound_is_settled_by_unrolling_the_outer_loop() {
    let body = "OpBranch %inner; %inner = OpLabel; %j = OpPhi %uint %c0 %body %j1 %step; %new = OpPhi %uint %sum %body %s1 %step
                %below = OpULessThan %bool %j %i; OpLoopMerge %done %step Unroll; OpBranchConditional %below %step %done
                %step = OpLabel; %x = get %j; %s1 = OpIMul %uint %new %x; put-other %j %s1; %j1 = OpIAdd %uint %j %c1; OpBranch %inner; %done = OpLabel";
    code(&counted("Unroll", "%c4", body, STORE_SUM)).after("--unroll -O --unroll").has(0, "OpLoopMerge");
}

#[test]
fn invariant_work_leaves_the_loop() {
    let body =
        "%square = OpIMul %uint %n %n; %x = get %i; %y = OpBitwiseXor %uint %x %square; %new = OpIAdd %uint %sum %y";
    let listing = code(&counted("None", "%n", body, STORE_SUM)).after("--hoist-invariants").0;
    assert!(
        listing.find("OpIMul") < listing.find("OpPhi") && listing.rfind("OpLoad") > listing.find("OpPhi"),
        "{listing}"
    );
}

#[test]
fn a_loop_that_nothing_needs_goes() {
    code(&counted("None", "%n", ADD_WORD, "put-other %c0 %c1")).after("-O").has(1, "OpLabel");
}

#[test]
fn a_constant_is_found_round_a_loop() {
    let body = "%new = OpIMul %uint %sum %c3; put-other %i %new";
    code(&counted("None", "%n", body, STORE_SUM)).after("--propagate").has(1, "OpPhi").has(0, "OpIMul");
}
