use super::{Shader, code};

fn diamond(control: &str, then: &str, otherwise: &str, end: &str) -> String {
    format!(
        "%x = get %c0; %c = OpULessThan %bool %x %c3; OpSelectionMerge %end {control}; OpBranchConditional %c %then %else
         %then = OpLabel; {then}; OpBranch %end; %else = OpLabel; {otherwise}; OpBranch %end; %end = OpLabel; {end}"
    )
}

const STORE_CHOICE: &str = "%z = OpPhi %uint %a %then %b %else; put %c1 %z";

#[test]
fn cheap_arms_become_a_select_unless_marked_dont_flatten() {
    let arms = |control| diamond(control, "%a = OpIMul %uint %x %x", "%b = OpIAdd %uint %x %c7", STORE_CHOICE);
    code(&arms("None")).after("-O").has(1, "OpSelect").has(0, "OpBranchConditional");
    code(&arms("DontFlatten")).after("-O").has(1, "OpBranchConditional");
}

#[test]
fn costly_arms_are_flattened_only_when_marked() {
    let divisions =
        "%q = OpUDiv %uint %x %c3; %r = OpUMod %uint %x %c7; %s = OpIMul %uint %q %r; %a = OpUDiv %uint %s %c40";
    let arms = |control| diamond(control, divisions, "%b = OpIAdd %uint %x %c7", STORE_CHOICE);
    code(&arms("None")).after("-O").has(1, "OpBranchConditional");
    code(&arms("Flatten")).after("-O").has(0, "OpBranchConditional");
}

#[test]
fn a_buffer_load_and_a_division_stay_in_their_branch() {
    for guarded in ["%a = get %x", "%a = OpUDiv %uint %c40 %x"] {
        code(&diamond("Flatten", guarded, "%b = OpIAdd %uint %x %c7", STORE_CHOICE))
            .after("-O")
            .has(1, "OpBranchConditional");
    }
}

#[test]
fn what_both_arms_do_is_done_once() {
    let main = diamond("None", "%a = get %c2; put %c1 %a", "%y = get %c2; %b = OpIMul %uint %y %y; put %c1 %b", "");
    code(&main).after("-O").has(2, "OpLoad").has(1, "OpStore").has(0, "OpBranchConditional");
}

#[test]
fn a_known_switch_keeps_its_case_and_what_that_falls_into() {
    let shader = code(
        "OpSelectionMerge %end None; OpSwitch %c2 %end 1 %one 2 %two 3 %three
         %one = OpLabel; put %c1 %c1; OpBranch %two; %two = OpLabel; put %c2 %c2; OpBranch %three
         %three = OpLabel; put %c3 %c3; OpBranch %end; %end = OpLabel",
    );
    shader.after("--clean-flow").has(2, "OpStore").has(1, "OpLabel");
}

#[test]
fn a_loop_that_never_goes_round_becomes_an_if() {
    let shader = code(
        "%x = get %c0; %c = OpULessThan %bool %x %c3; OpBranch %head
         %head = OpLabel; OpLoopMerge %end %again None; OpBranch %body
         %body = OpLabel; OpSelectionMerge %rest None; OpBranchConditional %c %leave %rest
         %leave = OpLabel; put %c2 %x; OpBranch %end; %rest = OpLabel; put %c1 %c7; OpBranch %again
         %again = OpLabel; OpBranchConditional %false %head %end; %end = OpLabel",
    );
    shader.after("-O").has(0, "OpLoopMerge").has(0, "OpSwitch").has(1, "OpSelectionMerge");
}

#[test]
fn a_selection_may_end_at_a_loop_header() {
    let shader = code(
        "%x = get %c0; %c = OpULessThan %bool %x %c3; OpSelectionMerge %head None; OpBranchConditional %c %then %else
         %then = OpLabel; OpBranch %head; %else = OpLabel; OpBranch %head
         %head = OpLabel; %i = OpPhi %uint %x %then %x %else %next %head; %next = OpIAdd %uint %i %c1; put %c1 %i
         %more = OpULessThan %bool %next %c7; OpLoopMerge %end %head None; OpBranchConditional %more %head %end; %end = OpLabel",
    );
    shader.after("--clean-flow").has(0, "OpSelectionMerge").has(1, "OpLoopMerge");
}

#[test]
fn subgroup_operations_are_neither_shared_nor_merged() {
    let sum = |name| format!("{name} = OpGroupNonUniformIAdd %uint %c3 Reduce %x");
    let main = diamond("None", &sum("%a"), &sum("%b"), STORE_CHOICE);
    Shader { capabilities: "OpCapability GroupNonUniformArithmetic", ..code(&main) }
        .after("-O")
        .has(2, "OpGroupNonUniformIAdd");
}
