//! `run` and `check` on what the optimizer made, given how it was made.

use spvlab::{CheckOptions, OptimizeOptions, Verdict};

use crate::support::{Scratch, bytes};

/// `unused` is an input that optimizing removes, and the block has a layout that only a validator flag allows.
const SHADER: &str = r#"
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %unused %value %out %push  OpExecutionMode %main OriginUpperLeft
    OpName %unused "unused"  OpName %value "value"  OpName %out "out"  OpName %gain "gain"
    OpDecorate %unused Location 0  OpDecorate %value Location 1  OpDecorate %out Location 0
    OpDecorate %gain SpecId 3  OpDecorate %bias SpecId 4
    OpDecorate %Block Block  OpMemberDecorate %Block 0 Offset 0  OpMemberDecorate %Block 1 Offset 4
    %void = OpTypeVoid  %signature = OpTypeFunction %void  %float = OpTypeFloat 32  %vec4 = OpTypeVector %float 4
    %input = OpTypePointer Input %float  %output = OpTypePointer Output %float
    %Block = OpTypeStruct %float %vec4  %pushed = OpTypePointer PushConstant %Block
    %gain = OpSpecConstant %float 2  %bias = OpSpecConstant %float 1
    %unused = OpVariable %input Input  %value = OpVariable %input Input  %out = OpVariable %output Output
    %push = OpVariable %pushed PushConstant
    %main = OpFunction %void None %signature  %start = OpLabel
    %x = OpLoad %float %value  %scaled = OpFMul %float %x %gain  %sum = OpFAdd %float %scaled %bias
    OpStore %out %sum  OpReturn  OpFunctionEnd"#;
const LAYOUT: &str = "--target-env=vulkan1.3 --scalar-block-layout";

fn options(flags: &str) -> OptimizeOptions {
    OptimizeOptions::from_flags(format!("{LAYOUT} {flags}").split(' ')).unwrap()
}

#[test]
fn check_allows_for_constants_that_are_set_or_frozen() {
    let verdict = |made_with: &str, told: &str| {
        let optimized = spvlab::optimize(SHADER, &options(made_with)).unwrap().binary;
        spvlab::check(SHADER, &optimized, &CheckOptions::default().optimized_with(&options(told))).unwrap().verdict
    };
    let (set, set_and_freeze) =
        ("--set-spec-const-default-value=3:5 -O", "--set-spec-const-default-value=3:5 --freeze-spec-const -O");
    for flags in ["--freeze-spec-const=3 -O", set, set_and_freeze] {
        assert_eq!(verdict(flags, flags), Verdict::Same, "{flags}");
        assert_eq!(verdict(flags, "-O"), Verdict::Different, "{flags}");
    }
    for flags in [
        "--freeze-spec-const --set-spec-const-default-value=3:5 -O",
        "--freeze-spec-const=gain --set-spec-const-default-value=3:5 --set-spec-const-default-value=4:6 --freeze-spec-const",
        "--set-spec-const-default-value=gain:-0x1.8p4 --freeze-spec-const --check",
    ] {
        assert_eq!(verdict(flags, flags), Verdict::Same, "{flags}");
    }
    assert_eq!(verdict(set_and_freeze, &set_and_freeze.replace("3:5", "3:6")), Verdict::Different);
}

#[test]
fn run_and_check_take_the_validator_s_flags() {
    let scratch = Scratch::new();
    scratch.write("a.spvasm", SHADER);
    for command in ["run a.spvasm", "check a.spvasm a.spvasm"] {
        scratch.spvlab(&format!("{command} --target-env=vulkan1.3")).expect(1, "block-layout");
        scratch.spvlab(&format!("{command} {LAYOUT} --max-id-bound 1000")).ok();
        scratch.shell(&format!("spvlab {command} --optimized-with '{LAYOUT} -O'")).ok();
    }
}

#[test]
fn every_stage_runs_on_the_inputs_of_the_original() {
    let flags = "--set-spec-const-default-value=3:5 --freeze-spec-const -O --strip-debug";
    let (scratch, trace) = (Scratch::new(), spvlab::trace(SHADER, &options(flags)).unwrap());
    scratch.write("original.spvasm", SHADER);
    let run = |stage: usize, inputs: &str| {
        scratch.write("stage.spv", bytes(trace.binary(stage)));
        let how = format!("--inputs-of original.spvasm --optimized-with '{LAYOUT} {flags}'");
        scratch.shell(&format!("spvlab run stage.spv {how} {inputs}")).ok().text()
    };
    let changes = (0..trace.passes().len()).filter(|&index| index == 0 || trace.passes()[index].changed);
    for stage in changes.map(|index| index + 1) {
        assert!(run(stage, "--set unused=7 --set value=2").starts_with("out@0 = 11.0\n"), "stage {stage}");
        assert_eq!(run(stage, "--seed 9"), run(0, "--seed 9"), "stage {stage}");
    }
    scratch.write("stage.spv", bytes(&trace.optimized().binary));
    scratch.spvlab(&format!("run stage.spv {LAYOUT} --set unused=7")).expect(1, "there is no input `unused`");
    scratch.spvlab(&format!("run shader.spv {LAYOUT} --inputs-of stage.spv")).expect(1, "cannot take the inputs");
}
