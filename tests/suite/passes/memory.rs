use super::{Shader, after, code};

#[test]
fn a_local_written_in_one_arm_becomes_a_phi() {
    let shader = code(
        "%v = OpVariable %to_local Function %c7; %x = get %c0; %c = OpULessThan %bool %x %c3
         OpSelectionMerge %end None; OpBranchConditional %c %then %end
         %then = OpLabel; OpStore %v %x; OpBranch %end
         %end = OpLabel; %y = OpLoad %uint %v; put %c1 %y",
    );
    shader.after("--promote-locals").has(1, "OpPhi").has(0, "OpVariable %_ptr_Function_uint");
}

#[test]
fn an_array_is_split_unless_a_value_indexes_it() {
    let with_index = |index| {
        format!(
            "%a = OpVariable %to_quad Function; %x = get %c0; %i = OpBitwiseAnd %uint %x %c1
             %a0 = OpAccessChain %to_local %a %c0; OpStore %a0 %x; %a1 = OpAccessChain %to_local %a %c1; OpStore %a1 %c7
             %p = OpAccessChain %to_local %a {index}; %y = OpLoad %uint %p; put %c1 %y"
        )
    };
    code(&with_index("%c1")).after("-O").has(0, "OpTypePointer Function").has(1, "OpStore").has(0, "OpLoad");
    code(&with_index("%i")).after("-O").has(3, "OpStore");
}

#[test]
fn a_constant_table_becomes_an_initializer() {
    let main = "%a = OpVariable %to_quad Function; OpStore %a %table; %x = get %c0; %i = OpBitwiseAnd %uint %x %c3
                %p = OpAccessChain %to_local %a %i; %y = OpLoad %uint %p; put %c1 %y";
    Shader { globals: "%table = OpConstantComposite %quad %c7 %c1 %c40 %c2", ..code(main) }
        .after("-O")
        .has(1, "OpStore");
}

#[test]
fn a_private_variable_of_one_function_goes() {
    let globals = "%to_private = OpTypePointer Private %uint  %p = OpVariable %to_private Private %c7";
    let main = "%x = get %c0; %old = OpLoad %uint %p; %sum = OpIAdd %uint %old %x; OpStore %p %sum; %y = OpLoad %uint %p; put %c1 %y";
    Shader { globals, ..code(main) }.after("-O").has(0, "Private").has(1, "OpLoad");
}

#[test]
fn a_load_is_reused_only_past_stores_that_cannot_reach_it() {
    let around = |store| {
        format!("%i = get-other %c0; %x = get %c0; {store}; %y = get %c0; %sum = OpIAdd %uint %x %y; put %c2 %sum")
    };
    code(&around("put %c1 %c7")).after("-O").has(1, "OpLoad");
    code(&around("put-other %c1 %c7")).after("-O").has(1, "OpLoad");
    code(&around("put %i %c7")).after("-O").has(3, "OpLoad");
    for decorations in ["OpDecorate %buffer Aliased OpDecorate %other Aliased", "OpDecorate %buffer Coherent"] {
        Shader { decorations, ..code(&around("put-other %c1 %c7")) }.after("-O").has(2, "OpLoad");
    }
}

#[test]
fn a_store_later_in_a_loop_reaches_a_load_at_its_top() {
    let shader = code(
        "%first = get %c0; OpBranch %head
         %head = OpLabel; %i = OpPhi %uint %first %entry %next %head; %x = get %c0; %next = OpIAdd %uint %i %c1
         %sum = OpIAdd %uint %x %i; put %c0 %sum; %more = OpULessThan %bool %next %c7
         OpLoopMerge %end %head None; OpBranchConditional %more %head %end; %end = OpLabel",
    );
    shader.after("-O").has(2, "OpLoad");
}

#[test]
fn an_overwritten_store_goes_unless_something_may_read_it() {
    code("put %c0 %c1; put %c0 %c2").after("-O").has(1, "OpStore");
    code("%i = get-other %c0; put %c0 %c1; %x = get %i; put %c0 %x").after("-O").has(2, "OpStore");
    let globals = "%semantics = OpConstant %uint 72";
    Shader { globals, ..code("put %c0 %c1; OpMemoryBarrier %c1 %semantics; put %c0 %c2") }
        .after("-O")
        .has(2, "OpStore");
}

#[test]
fn an_output_written_lane_by_lane_is_stored_once() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out  OpExecutionMode %main OriginUpperLeft
        OpDecorate %in Location 0  OpDecorate %out Location 0
        %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32  %pair = OpTypeVector %float 2
        %int = OpTypeInt 32 1  %c0 = OpConstant %int 0  %c1 = OpConstant %int 1  %one = OpConstant %float 1
        %to_in = OpTypePointer Input %float  %to_out = OpTypePointer Output %pair  %to_lane = OpTypePointer Output %float
        %in = OpVariable %to_in Input  %out = OpVariable %to_out Output
        %main = OpFunction %void None %action  %entry = OpLabel  %x = OpLoad %float %in
        %first = OpAccessChain %to_lane %out %c0  OpStore %first %x
        %second = OpAccessChain %to_lane %out %c1  OpStore %second %one
        OpReturn OpFunctionEnd"#;
    after(text, "-O --check").has(1, "OpStore").has(0, "OpAccessChain");
}
