//! What the optimizer's flags mean: their order, their values, and `--disable`.

use std::collections::BTreeMap;

use spvlab::{ErrorKind, OptimizeOptions, trace};

use super::{Shader, after, code};
use crate::support::{Scratch, files, root};

const TUNABLE: Shader = Shader {
    capabilities: "",
    decorations: "OpDecorate %size SpecId 1  OpDecorate %fog SpecId 5",
    globals: "%size = OpSpecConstant %uint 4  %fog = OpSpecConstantFalse %bool
              %row = OpTypeArray %uint %size  %to_row = OpTypePointer Workgroup %row  %to_cell = OpTypePointer Workgroup %uint
              %shared = OpVariable %to_row Workgroup",
    functions: "",
    main: "%x = OpSelect %uint %fog %size %c7; %cell = OpAccessChain %to_cell %shared %c0; OpStore %cell %x; put %c0 %x",
};

const MARKED_LOOP: &str = "OpBranch %head; %head = OpLabel; %i = OpPhi %uint %c0 %entry %next %body
    %more = OpULessThan %bool %i %c40; OpLoopMerge %done %body Unroll; OpBranchConditional %more %body %done
    %body = OpLabel; %x = get %i; %y = OpIMul %uint %x %x; put %i %y; %next = OpIAdd %uint %i %c1; OpBranch %head
    %done = OpLabel";

fn named(shader: Shader) -> String {
    shader.text().replacen("OpDecorate", "OpName %size \"size\"  OpName %fog \"Globals::fog\"  OpDecorate", 1)
}

#[test]
fn a_goal_holds_for_the_passes_after_it() {
    code(MARKED_LOOP).after("--unroll --goal=size").has(0, "OpLoopMerge");
    code(MARKED_LOOP).after("--goal=size --unroll").has(1, "OpLoopMerge");
    code(MARKED_LOOP).after("--goal=size --unroll --goal=speed --unroll").has(0, "OpLoopMerge");
    code(MARKED_LOOP).after("-O --unroll -Os").has(0, "OpLoopMerge");
}

#[test]
fn inlining_everything_is_asked_of_one_pass() {
    let steps: String = (0..20).map(|n| format!("%v{} = OpIMul %uint %v{n} %v0;", n + 1)).collect();
    let functions = format!(
        "%power = OpFunction %uint None %unary; %v0 = OpFunctionParameter %uint; %start = OpLabel; {steps} OpReturnValue %v20; OpFunctionEnd"
    );
    let main = "%x = get %c0; %y = OpFunctionCall %uint %power %x; %z = OpFunctionCall %uint %power %y; put %c0 %z";
    let text = Shader { functions: &functions, ..code(main) }.text();
    let options =
        OptimizeOptions::from_flags(["--target-env=vulkan1.1", "--inline", "--inline-entry-points-exhaustive"])
            .unwrap();
    let changed: Vec<bool> = trace(&*text, &options).unwrap().passes()[1..].iter().map(|pass| pass.changed).collect();
    assert_eq!(changed, [false, true]);
}

#[test]
fn constants_are_set_and_frozen_in_order() {
    let text = named(TUNABLE);
    let after = |text: &str, flags: &str| after(text, &format!("--target-env=vulkan1.1 {flags}"));
    let set = "--set-spec-const-default-value";
    after(&text, &format!("{set}=0x1:9 {set}=5:1")).has(1, "OpSpecConstant %uint 9").has(1, "OpSpecConstantTrue");
    after(&text, &format!("--check {set}=size:0x10 {set}=Globals::fog:true"))
        .has(1, "OpSpecConstant %uint 16")
        .has(1, "OpSpecConstantTrue");
    after(&text, &format!("{set}=1:9 --freeze-spec-const=size {set}=1:11"))
        .has(1, "OpConstant %uint 9")
        .has(1, "OpSpecConstantFalse");
    after(&text, "--freeze-spec-const=5 --freeze-spec-const").has(0, "SpecId");
}

#[test]
fn defaults_that_do_not_suit_are_the_users_error_and_leave_the_old_file() {
    let scratch = Scratch::new();
    scratch.write("tunable.spvasm", TUNABLE.text());
    scratch.write("out.spv", "old");
    let command = "opt --target-env=vulkan1.1 --set-spec-const-default-value=1:0 --freeze-spec-const -O tunable.spvasm -o out.spv";
    let ran = scratch.spvlab(command).expect(1, "do not suit this module");
    assert!(ran.stderr.contains("spec-const") && !ran.stderr.contains("fault in spvlab"), "{}", ran.stderr);
    assert_eq!(scratch.read("out.spv"), b"old");
    scratch.spvlab(&format!("{command} --skip-validation")).ok();
}

#[test]
fn each_narrow_pass_removes_only_its_own_kind() {
    let shader = code("put %c0 %c1");
    shader.after("--eliminate-dead-const").has(0, "OpConstant %uint 40").has(2, "OpVariable").has(1, "OpTypeFloat");
    shader.after("--eliminate-dead-variables").has(1, "OpConstant %uint 40").has(1, "OpVariable");
    shader.after("--remove-unused-interface-variables").has(1, "OpConstant %uint 40").has(2, "OpVariable");
}

#[test]
fn a_rule_a_family_or_a_pass_is_disabled_wherever_the_flag_stands() {
    let shader =
        code("%x = get %c0; %y = OpBitwiseXor %uint %x %x; %z = OpBitwiseAnd %uint %x %x; put %c1 %y; put %c2 %z");
    shader.after("-O").has(0, "OpBitwiseXor").has(0, "OpBitwiseAnd");
    shader.after("-O --disable bitwise.xor-self").has(1, "OpBitwiseXor").has(0, "OpBitwiseAnd");
    shader.after("--disable=unroll,bitwise -O").has(1, "OpBitwiseXor").has(1, "OpBitwiseAnd");
    shader.after("--simplify --disable simplify").has(1, "OpBitwiseXor");
    code(MARKED_LOOP).after("-O --disable loop-unroll").has(1, "OpLoopMerge");
    for (name, message) in [("bitwise.xorself", "did you mean `bitwise.xor-self`"), ("normalize", "relies on it")] {
        let error = OptimizeOptions::from_flags(["-O", "--disable", name]).unwrap_err();
        assert!(error.kind == ErrorKind::Usage && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn whatever_fires_can_be_disabled_and_the_output_stays_valid() {
    const MODULES_FOR_EACH: usize = 3;
    let mut tried: BTreeMap<&str, usize> = BTreeMap::new();
    for path in
        files(&root().join("tests/cases"), "spvasm").iter().chain(&files(&root().join("web/src/examples"), "spvasm"))
    {
        let text = std::fs::read_to_string(path).unwrap();
        let fired = |flags: &[&str]| {
            let traced = trace(&*text, &OptimizeOptions::from_flags(flags).unwrap())?;
            let remarks = traced.passes().iter().skip(1).flat_map(|pass| &pass.remarks);
            let names = remarks.filter(|remark| remark.fired).map(|remark| remark.rule);
            Ok::<_, spvlab::Error>(
                names.filter(|rule| !rule.starts_with("normalize.")).collect::<std::collections::BTreeSet<_>>(),
            )
        };
        for rule in fired(&["-O"]).unwrap_or_default() {
            let count = tried.entry(rule).or_default();
            *count += 1;
            if *count <= MODULES_FOR_EACH {
                let left =
                    fired(&["-O", "--disable", rule]).unwrap_or_else(|error| panic!("{rule} in {path:?}: {error}"));
                assert!(!left.contains(rule), "{rule} in {path:?}");
            }
        }
    }
    assert!(tried.len() > 50, "{tried:?}");
}
