use super::{Shader, code};

/// A function that is too large to copy: a chain of products.
fn large(name: &str, control: &str) -> String {
    let steps: String = (1..20).map(|n| format!("{name}{n} = OpIMul %uint {name}{} {name}0;", n - 1)).collect();
    format!(
        "{name} = OpFunction %uint {control} %unary; {name}0 = OpFunctionParameter %uint; {name}_entry = OpLabel; {steps} OpReturnValue {name}19; OpFunctionEnd;"
    )
}

const CALL_TWICE: &str = "%x = get %c0; %y = OpFunctionCall %uint %f %x; %z = OpFunctionCall %uint %f %y; put %c1 %z";

#[test]
fn a_large_function_is_inlined_only_at_its_one_call() {
    let once = "%x = get %c0; %y = OpFunctionCall %uint %f %x; put %c1 %y";
    let functions = &large("%f", "None");
    Shader { functions, ..code(once) }.after("-Os").has(0, "OpFunctionCall");
    Shader { functions, ..code(CALL_TWICE) }.after("-O").has(2, "OpFunctionCall");
    Shader { functions, ..code(CALL_TWICE) }.after("--inline-entry-points-exhaustive").has(0, "OpFunctionCall");
    Shader { functions: &large("%f", "DontInline"), ..code(once) }.after("-O").has(1, "OpFunctionCall");
}

#[test]
fn a_return_leaves_nested_loops() {
    let functions = "%f = OpFunction %uint None %unary; %wanted = OpFunctionParameter %uint; %start = OpLabel; OpBranch %outer
        %outer = OpLabel; %i = OpPhi %uint %c1 %start %i1 %done; OpLoopMerge %end %done2 None; OpBranch %inner
        %inner = OpLabel; %j = OpPhi %uint %i %outer %j1 %step; %word = get %j; %found = OpIEqual %bool %word %wanted
        OpLoopMerge %merge %step None; OpBranchConditional %found %leave %step
        %leave = OpLabel; OpReturnValue %j
        %step = OpLabel; %j1 = OpIAdd %uint %j %c1; %more = OpULessThan %bool %j1 %c4; OpBranchConditional %more %inner %merge
        %merge = OpLabel; OpBranch %done2; %done2 = OpLabel; OpBranch %done
        %done = OpLabel; %i1 = OpIAdd %uint %i %j1; %again = OpULessThan %bool %i1 %c40; OpBranchConditional %again %outer %end
        %end = OpLabel; OpReturnValue %i1; OpFunctionEnd";
    let shader = Shader { functions, ..code("%x = get %c0; %y = OpFunctionCall %uint %f %x; put-other %c0 %y") };
    shader.after("--inline").has(0, "OpFunctionCall").has(0, "OpReturnValue");
    shader.after("-O").has(0, "OpFunctionCall").has(0, "OpTypePointer Function");
}

#[test]
fn functions_with_one_body_become_one() {
    let functions = &(large("%f", "DontInline") + &large("%g", "DontInline"));
    let main = "%x = get %c0; %y = OpFunctionCall %uint %f %x; %z = OpFunctionCall %uint %g %y; put %c1 %z";
    Shader { functions, ..code(main) }.after("-O").has(2, "OpFunctionEnd").has(2, "OpFunctionCall");
}

#[test]
fn pointers_to_locals_become_values_in_and_out() {
    let globals = "%three = OpTypeFunction %void %to_local %to_local %to_local %uint";
    let functions = "%f = OpFunction %void DontInline %three; %in = OpFunctionParameter %to_local; %both = OpFunctionParameter %to_local
        %out = OpFunctionParameter %to_local; %unused = OpFunctionParameter %uint; %start = OpLabel
        %a = OpLoad %uint %in; %b = OpLoad %uint %both; %sum = OpIAdd %uint %a %b; %product = OpIMul %uint %a %b
        OpStore %both %sum; OpStore %out %product; OpReturn; OpFunctionEnd";
    let main =
        "%p = OpVariable %to_local Function; %q = OpVariable %to_local Function; %r = OpVariable %to_local Function
        %x = get %c0; %y = get %c1; OpStore %p %x; OpStore %q %y; %call = OpFunctionCall %void %f %p %q %r %x
        %s = OpLoad %uint %q; %t = OpLoad %uint %r; put %c2 %s; put %c3 %t";
    Shader { globals, functions, ..code(main) }
        .after("-O")
        .has(2, "OpFunctionParameter %uint")
        .has(2, "OpFunctionParameter")
        .has(2, "OpLoad");
}

#[test]
fn one_local_passed_twice_stays_a_pointer() {
    let globals = "%two = OpTypeFunction %uint %to_local %to_local";
    let functions =
        "%f = OpFunction %uint DontInline %two; %a = OpFunctionParameter %to_local; %b = OpFunctionParameter %to_local
        %start = OpLabel; OpStore %a %c7; %seen = OpLoad %uint %b; OpReturnValue %seen; OpFunctionEnd";
    let main = "%p = OpVariable %to_local Function %c1; %y = OpFunctionCall %uint %f %p %p; put %c0 %y";
    Shader { globals, functions, ..code(main) }.after("-O").has(2, "OpFunctionParameter %_ptr_Function_uint");
}

#[test]
fn a_call_inherits_the_effects_of_its_callee() {
    let calling = |body| {
        format!(
            "%f = OpFunction %uint DontInline %unary; %p = OpFunctionParameter %uint; %start = OpLabel; {body}; OpReturnValue %r; OpFunctionEnd"
        )
    };
    let main = "%x = get %c0; %y = OpFunctionCall %uint %f %x; %z = OpFunctionCall %uint %f %x; %w = get %c0; put %c1 %y; put %c2 %z; put %c3 %w";
    Shader { functions: &calling("%r = OpIMul %uint %p %p"), ..code(main) }
        .after("-O")
        .has(1, "OpFunctionCall")
        .has(1, "OpLoad");
    Shader { functions: &calling("%r = OpIMul %uint %p %p; put %c0 %r"), ..code(main) }
        .after("-O")
        .has(2, "OpFunctionCall")
        .has(2, "OpLoad");
}
