//! Legalization past the budgets of `-O`. The rest is in `tests/cases/legalize`.

use std::fmt::Write;

use spvlab::{OptimizeOptions, optimize};

use super::after;

/// Each of `depth` functions passes a texture to the next twice, and the last fetches from it.
fn tree_of_calls(depth: usize) -> String {
    let mut text = String::from(
        "OpCapability Shader  OpMemoryModel Logical GLSL450
         OpEntryPoint Fragment %main \"main\" %colour  OpExecutionMode %main OriginUpperLeft
         OpDecorate %colour Location 0  OpDecorate %map DescriptorSet 0  OpDecorate %map Binding 0
         %void = OpTypeVoid  %float = OpTypeFloat 32  %vec4 = OpTypeVector %float 4
         %int = OpTypeInt 32 1  %zero = OpConstant %int 0  %ivec2 = OpTypeVector %int 2  %origin = OpConstantNull %ivec2
         %image = OpTypeImage %float 2D 0 0 0 1 Unknown
         %bound = OpTypePointer UniformConstant %image  %local = OpTypePointer Function %image
         %output = OpTypePointer Output %vec4  %colour = OpVariable %output Output
         %map = OpVariable %bound UniformConstant
         %action = OpTypeFunction %void  %lookup = OpTypeFunction %vec4 %local
         %main = OpFunction %void None %action  %entry = OpLabel  %copy = OpVariable %local Function
         %loaded = OpLoad %image %map  OpStore %copy %loaded
         %sum = OpFunctionCall %vec4 %f0 %copy  OpStore %colour %sum  OpReturn  OpFunctionEnd\n",
    );
    for at in 0..=depth {
        let call = format!("OpFunctionCall %vec4 %f{} %p{at}", at + 1);
        let body = if at < depth {
            format!("%a{at} = {call}  %b{at} = {call}  %r{at} = OpFAdd %vec4 %a{at} %b{at}")
        } else {
            format!("%texture = OpLoad %image %p{at}  %r{at} = OpImageFetch %vec4 %texture %origin Lod %zero")
        };
        let head = format!("%f{at} = OpFunction %vec4 None %lookup  %p{at} = OpFunctionParameter %local");
        writeln!(text, "{head}  %l{at} = OpLabel  {body}  OpReturnValue %r{at}  OpFunctionEnd").unwrap();
    }
    text
}

#[test]
fn inlining_goes_past_the_growth_budget() {
    let text = tree_of_calls(16);
    let flags = "--target-env=vulkan1.1 --legalize-hlsl --disable=simplify,propagate";
    let optimized = optimize(&text, &OptimizeOptions::from_flags(flags.split(' ')).unwrap()).unwrap();
    assert!(optimized.stats.after.instructions > 2 << 16);
}

#[test]
fn a_long_chain_that_asks_to_stay_is_inlined_in_one_run_when_its_end_must_be() {
    let link = |at: usize| {
        let call = format!("%c{at} = OpFunctionCall %void %f{}", at + 1);
        format!("%f{at} = OpFunction %void DontInline %action  %l{at} = OpLabel  {call}  OpReturn  OpFunctionEnd\n")
    };
    let links: String = (0..60).map(link).collect();
    let text = format!(
        "OpCapability Shader  OpMemoryModel Logical GLSL450
         OpEntryPoint Fragment %main \"main\" %colour  OpExecutionMode %main OriginUpperLeft
         OpDecorate %colour Location 0  OpDecorate %map DescriptorSet 0  OpDecorate %map Binding 0
         %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32  %vec4 = OpTypeVector %float 4
         %origin = OpConstantNull %vec4  %image = OpTypeImage %float 2D 0 0 0 1 Unknown  %both = OpTypeSampledImage %image
         %bound = OpTypePointer UniformConstant %both  %map = OpVariable %bound UniformConstant
         %private = OpTypePointer Private %both  %copy = OpVariable %private Private
         %output = OpTypePointer Output %vec4  %colour = OpVariable %output Output
         %main = OpFunction %void None %action  %entry = OpLabel  %loaded = OpLoad %both %map  OpStore %copy %loaded
         %first = OpFunctionCall %void %f0  OpReturn  OpFunctionEnd {links}
         %f60 = OpFunction %void None %action  %last = OpLabel  %texture = OpLoad %both %copy
         %texel = OpImageSampleImplicitLod %vec4 %texture %origin  OpStore %colour %texel  OpReturn  OpFunctionEnd"
    );
    let options = OptimizeOptions::from_flags(["--target-env=vulkan1.1", "--legalize-hlsl"]).unwrap();
    let trace = spvlab::trace(&text, &options).unwrap();
    assert_eq!(trace.passes().iter().filter(|pass| pass.name == "inline" && pass.changed).count(), 1);
}

#[test]
fn only_what_follows_legalization_is_validated_after_each_pass() {
    after(&tree_of_calls(2), "--target-env=vulkan1.1 --legalize-hlsl -O")
        .has(0, "OpFunctionCall")
        .has(1, "OpImageFetch");
}

#[test]
fn a_call_that_stays_is_reported() {
    let options =
        OptimizeOptions::from_flags(["--target-env=vulkan1.1", "--legalize-hlsl", "--disable=inline"]).unwrap();
    let errors = optimize(&tree_of_calls(0), &options).unwrap_err().diagnostics;
    assert_eq!((errors.len(), errors[0].code, errors[0].place.line), (1, "hlsl.illegal", Some(13)));
    assert!(errors[0].message.contains("cannot be inlined"));
}

#[test]
fn a_pair_of_numbers_is_asked_for() {
    for flag in ["--switch-descriptorset=1", "--switch-descriptorset=a:1", "--convert-to-sampled-image=0:1 2"] {
        let error = OptimizeOptions::from_flags([flag]).unwrap_err();
        assert!(error.to_string().contains("such as"), "{error}");
    }
}
