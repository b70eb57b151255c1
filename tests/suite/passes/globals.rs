use spvlab::{ErrorKind, OptimizeOptions, optimize};

use super::{Shader, after, code};

#[test]
fn unused_bindings_go_unless_preserved() {
    code("put %c0 %c1").after("-O").has(1, "OpVariable").has(0, "OpTypeFloat");
    code("put %c0 %c1").after("-O --preserve-bindings").has(2, "OpVariable");
}

#[test]
fn an_unused_input_goes_unless_preserved_and_an_output_stays() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main" %in %out
        OpDecorate %in Location 0  OpDecorate %out Location 0
        %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32
        %to_in = OpTypePointer Input %float  %to_out = OpTypePointer Output %float
        %in = OpVariable %to_in Input  %out = OpVariable %to_out Output
        %main = OpFunction %void None %action  %entry = OpLabel  OpReturn OpFunctionEnd"#;
    after(text, "-O").has(0, "Input").has(1, "OpVariable");
    after(text, "-O --preserve-interface").has(2, "OpVariable");
}

#[test]
fn a_workgroup_variable_keeps_its_null_initializer() {
    let globals =
        "%to_shared = OpTypePointer Workgroup %uint  %plain = OpConstantNull %uint  %null = OpConstantNull %uint
                   %shared = OpVariable %to_shared Workgroup %null";
    let main = "%x = OpLoad %uint %shared; %y = OpIAdd %uint %x %null; put %plain %y";
    Shader { globals, ..code(main) }.after("-O").has(1, "OpConstantNull").has(0, "OpIAdd");
}

#[test]
fn unused_capabilities_go() {
    let capabilities = "OpCapability Float64 OpCapability GroupNonUniformVote OpCapability GroupNonUniformBallot";
    let main = "%x = get %c0; %y = OpGroupNonUniformBroadcastFirst %uint %c3 %x; put %c1 %y";
    Shader { capabilities, ..code(main) }
        .after("-O")
        .has(2, "OpCapability")
        .has(1, "OpCapability GroupNonUniformBallot");
}

fn specialized(flags: &str) -> super::Listing {
    let shader = Shader {
        decorations: "OpDecorate %a SpecId 5  OpDecorate %b SpecId 6  OpDecorate %unused SpecId 7",
        globals: "%a = OpSpecConstant %uint 10  %b = OpSpecConstant %uint 20  %unused = OpSpecConstantTrue %bool
                  %square = OpSpecConstantOp %uint IMul %a %a",
        ..code("put %c0 %square; put %c1 %b")
    };
    after(&shader.text(), &format!("--target-env=vulkan1.1 {flags}"))
}

#[test]
fn specialization_constants_are_kept_set_and_frozen_as_asked() {
    specialized("-O").has(2, "SpecId").has(1, "OpSpecConstantOp");
    specialized("-O --preserve-spec-constants").has(3, "SpecId");
    specialized("--set-spec-const-default-value=5:0x10").has(1, "OpSpecConstant %uint 16");
    specialized("--set-spec-const-default-value=5:11 --freeze-spec-const -O")
        .has(0, "SpecId")
        .has(1, "OpConstant %uint 121");
    specialized("--freeze-spec-const=5 -O").has(1, "SpecId 6").has(1, "SpecId").has(1, "OpConstant %uint 100");
}

#[test]
fn a_default_of_the_wrong_type_is_refused() {
    let text =
        Shader { decorations: "OpDecorate %a SpecId 5", globals: "%a = OpSpecConstant %uint 1", ..code("") }.text();
    let options =
        OptimizeOptions::from_flags(["--target-env=vulkan1.1", "--set-spec-const-default-value=5:1.5"]).unwrap();
    assert_eq!(optimize(&text, &options).unwrap_err().diagnostics[0].code, "spec-constant.value");
}

#[test]
fn a_pass_of_spirv_opt_runs_ours_or_is_refused() {
    code("%v = OpVariable %to_local Function %c1; %x = OpLoad %uint %v; put %c0 %x")
        .after("--ssa-rewrite")
        .has(0, "OpLoad");
    let error = OptimizeOptions::from_flags(["--loop-fusion"]).unwrap_err();
    assert!(error.kind == ErrorKind::Usage && error.to_string().contains("--loop-fusion"), "{error}");
}

#[test]
fn decoration_groups_are_flattened_onto_what_survives() {
    let decorations = "OpDecorate %group RelaxedPrecision  %group = OpDecorationGroup  OpGroupDecorate %group %y %dead";
    let main = "%x = get %c0; %y = OpIMul %uint %x %x; %dead = OpIAdd %uint %x %x; put %c1 %y";
    Shader { decorations, ..code(main) }.after("-O").has(0, "OpDecorationGroup").has(1, "RelaxedPrecision");
}
