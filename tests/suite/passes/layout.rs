//! The passes that change the members of structs and arrays.

use super::{Listing, Shader, after, code, refusal};

/// `%uniforms` is a `%U`, of a word, two `%Pair`s and another word.
fn with_uniforms(main: &str) -> Listing {
    let decorations = "OpDecorate %uniforms DescriptorSet 0  OpDecorate %uniforms Binding 2  OpDecorate %U Block
        OpMemberDecorate %U 0 Offset 0  OpMemberDecorate %U 1 Offset 16  OpMemberDecorate %U 2 Offset 48
        OpMemberDecorate %Pair 0 Offset 0  OpMemberDecorate %Pair 1 Offset 4  OpDecorate %pairs ArrayStride 16";
    let globals = "%Pair = OpTypeStruct %uint %uint  %pairs = OpTypeArray %Pair %c2  %U = OpTypeStruct %uint %pairs %uint
        %to_U = OpTypePointer Uniform %U  %to_uniform = OpTypePointer Uniform %uint  %uniforms = OpVariable %to_U Uniform";
    Shader { decorations, globals, ..code(main) }.after("--eliminate-dead-members")
}

#[test]
fn unread_members_go_and_the_rest_keep_their_offsets() {
    let chained = "%p = OpAccessChain %to_uniform %uniforms %c1 %c1 %c1; %x = OpLoad %uint %p; put %c0 %x";
    with_uniforms(chained).has(1, "0 Offset 16").has(1, "0 Offset 4").has(3, "OpMemberDecorate");
    let inserted = "%all = OpLoad %U %uniforms; %a = OpCompositeInsert %U %c7 %all 0
                    %b = OpCompositeInsert %U %c7 %a 1 0 1; %x = OpCompositeExtract %uint %b 1 0 1
                    %y = OpCompositeExtract %uint %b 2; put %c0 %x; put %c1 %y";
    with_uniforms(inserted).has(1, "OpCompositeInsert").has(1, "1 Offset 48").has(4, "OpMemberDecorate");
}

#[test]
fn a_struct_that_is_used_as_a_whole_stays() {
    with_uniforms("%all = OpLoad %U %uniforms; %copy = OpCopyObject %U %all").has(6, "OpMemberDecorate");
}

fn reading_inputs(stage: &str, more: &str) -> Listing {
    let text = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint {stage} OpName %S "S"
        OpDecorate %array Location 0  OpDecorate %struct Location 4  OpDecorate %out Location 0
        %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32  %uint = OpTypeInt 32 0
        %c1 = OpConstant %uint 1  %c4 = OpConstant %uint 4  %A = OpTypeArray %float %c4
        %S = OpTypeStruct %float %float %float  %to_A = OpTypePointer Input %A  %to_S = OpTypePointer Input %S
        %to_in = OpTypePointer Input %float  %to_out = OpTypePointer Output %float
        %array = OpVariable %to_A Input  %struct = OpVariable %to_S Input  %out = OpVariable %to_out Output
        %main = OpFunction %void None %action  %entry = OpLabel
        %p = OpAccessChain %to_in %array %c1  %x = OpLoad %float %p  %q = OpAccessChain %to_in %struct %c1
        %y = OpLoad %float %q  %sum = OpFAdd %float %x %y  OpStore %out %sum  {more}  OpReturn OpFunctionEnd"#
    );
    after(&text, "--check --eliminate-dead-input-components --unused-globals")
}

#[test]
fn only_a_vertex_shader_loses_the_ends_of_its_inputs() {
    let vertex = r#"Vertex %main "main" %array %struct %out"#;
    reading_inputs(vertex, "").has(1, "OpTypeArray %float %uint_2").has(0, "%float %float %float").has(1, "\"S\"");
    reading_inputs(vertex, "%all = OpLoad %A %array").has(1, "OpTypeArray %float %uint_4");
    let fragment = r#"Fragment %main "main" %array %struct %out  OpExecutionMode %main OriginUpperLeft"#;
    reading_inputs(fragment, "").has(1, "OpTypeArray %float %uint_4").has(1, "%float %float %float");
}

/// A float, a vec3, a vec2, two floats in an array, and a float, far apart.
fn loose_block(stride: u32) -> String {
    let offsets: String = (0..5).map(|index| format!("OpMemberDecorate %S {index} Offset {} ", index * 64)).collect();
    format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1  OpName %S "S"  OpDecorate %S Block  {offsets}
        OpDecorate %two ArrayStride {stride}  %void = OpTypeVoid  %action = OpTypeFunction %void
        %float = OpTypeFloat 32  %vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3  %uint = OpTypeInt 32 0
        %c2 = OpConstant %uint 2  %two = OpTypeArray %float %c2  %S = OpTypeStruct %float %vec3 %vec2 %two %float
        %to_S = OpTypePointer PushConstant %S  %push = OpVariable %to_S PushConstant
        %main = OpFunction %void None %action  %entry = OpLabel  OpReturn OpFunctionEnd"#
    )
}

#[test]
fn each_rule_packs_a_struct_in_its_own_way() {
    for (rule, stride, offsets) in [
        ("std140", 16, [0, 16, 32, 48, 80]),
        ("std430", 4, [0, 16, 32, 40, 48]),
        ("hlslCbuffer", 16, [0, 4, 16, 32, 52]),
        ("scalar", 4, [0, 4, 16, 24, 32]),
    ] {
        let packed = after(&loose_block(stride), &format!("--skip-block-layout --struct-packing=S:{rule}"));
        for (index, offset) in offsets.into_iter().enumerate() {
            packed.has(1, &format!("%S {index} Offset {offset}"));
        }
    }
}

#[test]
fn packing_says_why_it_cannot() {
    assert!(refusal(&loose_block(4), "--struct-packing=T:std430").contains("has the name `T`"));
    let message = refusal(&loose_block(16), "--target-env=vulkan1.0 --struct-packing=S:scalar");
    assert!(message.contains("--scalar-block-layout"), "{message}");
}
