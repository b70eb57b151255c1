use expect_test::expect;

use crate::support::Scratch;

const RESOURCES: &str = r#"
    OpCapability Shader  OpCapability PhysicalStorageBufferAddresses  OpCapability ImageBuffer  OpCapability SampledBuffer
    OpCapability InputAttachment  OpCapability RuntimeDescriptorArray
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint GLCompute %work "work" %data %push
    OpEntryPoint Fragment %shade "shade" %shadows %uv
    OpExecutionModeId %work LocalSizeId %count %one %one
    OpExecutionMode %shade OriginUpperLeft
    OpName %Data "Data"  OpMemberName %Data 0 "turn"  OpMemberName %Data 1 "fixed"  OpMemberName %Data 2 "rest"
    OpName %Node "Node"  OpMemberName %Node 0 "next"  OpName %Push "Push"  OpMemberName %Push 0 "list"
    OpName %data "data"  OpName %push "push"  OpName %shadows "shadows"  OpName %texels "texels"  OpName %uv "uv"
    OpName %count "count"  OpName %gain "gain"  OpName %shift "shift"  OpName %depth "line\
break"
    OpDecorate %Data Block  OpDecorate %Push Block
    OpMemberDecorate %Data 0 RowMajor  OpMemberDecorate %Data 0 MatrixStride 8  OpMemberDecorate %Data 0 Offset 0
    OpMemberDecorate %Data 1 Offset 32  OpMemberDecorate %Data 2 Offset 96
    OpMemberDecorate %Node 0 Offset 0  OpMemberDecorate %Push 0 Offset 16
    OpDecorate %sized ArrayStride 4  OpDecorate %unsized ArrayStride 8
    OpDecorate %first_set DescriptorSet 1  OpDecorate %read_only NonWritable
    %first_set = OpDecorationGroup  %read_only = OpDecorationGroup
    OpGroupDecorate %first_set %data %shadows %texels %depth  OpGroupMemberDecorate %read_only %Data 0 %Data 1 %Data 2
    OpDecorate %data Binding 0  OpDecorate %shadows Binding 1  OpDecorate %texels Binding 2  OpDecorate %depth Binding 3
    OpDecorate %depth InputAttachmentIndex 2
    OpDecorate %uv Location 3  OpDecorate %uv Component 2  OpDecorate %uv Centroid  OpDecorateString %uv UserSemantic "UV0"
    OpDecorate %count SpecId 4  OpDecorate %gain SpecId 5  OpDecorate %shift SpecId 6
    %void = OpTypeVoid  %signature = OpTypeFunction %void
    %int = OpTypeInt 32 1  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3  %mat2x3 = OpTypeMatrix %vec3 2
    %one = OpConstant %uint 1  %count = OpSpecConstant %uint 8  %gain = OpSpecConstant %float 0.1
    %shift = OpSpecConstant %int -2  %more = OpSpecConstantOp %uint IAdd %count %one
    %sized = OpTypeArray %float %more  %unsized = OpTypeRuntimeArray %vec2
    %Data = OpTypeStruct %mat2x3 %sized %unsized
    OpTypeForwardPointer %link PhysicalStorageBuffer
    %Node = OpTypeStruct %link  %link = OpTypePointer PhysicalStorageBuffer %Node  %Push = OpTypeStruct %link
    %layers = OpTypeImage %float 2D 1 1 0 1 Unknown  %combined = OpTypeSampledImage %layers
    %many = OpTypeRuntimeArray %combined
    %buffer = OpTypeImage %uint Buffer 0 0 0 2 R32ui  %subpass = OpTypeImage %float SubpassData 0 0 1 2 Unknown
    %to_data = OpTypePointer StorageBuffer %Data  %data = OpVariable %to_data StorageBuffer
    %to_push = OpTypePointer PushConstant %Push  %push = OpVariable %to_push PushConstant
    %to_many = OpTypePointer UniformConstant %many  %shadows = OpVariable %to_many UniformConstant
    %to_buffer = OpTypePointer UniformConstant %buffer  %texels = OpVariable %to_buffer UniformConstant
    %to_subpass = OpTypePointer UniformConstant %subpass  %depth = OpVariable %to_subpass UniformConstant
    %to_uv = OpTypePointer Input %vec2  %uv = OpVariable %to_uv Input
    %work = OpFunction %void None %signature  %a = OpLabel
    %length = OpArrayLength %uint %data 2  %called = OpFunctionCall %void %helper  OpReturn  OpFunctionEnd
    %helper = OpFunction %void None %signature  %b = OpLabel  %pushed = OpLoad %Push %push  OpReturn  OpFunctionEnd
    %shade = OpFunction %void None %signature  %c = OpLabel
    %all = OpCopyObject %to_many %shadows  %twice = OpFAdd %float %gain %gain  OpReturn  OpFunctionEnd"#;

#[test]
fn layouts_and_uses_are_described() {
    expect![[r#"
        GLCompute work: LocalSizeId 8 1 1
          workgroup 8 (spec id 4) x 1 x 1
        Fragment shade: OriginUpperLeft
          in vec2 uv: location 3, component 2, semantic UV0, Centroid, unused
        storage-buffer Data#0 data: set 1, binding 0, size 96, NonWritable, used by GLCompute work
        combined-image-sampler sampler2DArrayShadow[] shadows: set 1, binding 1, used by Fragment shade
        storage-texel-buffer uimageBuffer texels: set 1, binding 2, format R32ui, unused
        input-attachment subpassInputMS line\nbreak: set 1, binding 3, attachment 2, unused
        push-constants Push#1 push: offset 16, size 8, used by GLCompute work
        spec-constant uint count: id 4, default 8, used by GLCompute work
        spec-constant float gain: id 5, default 0.1, used by Fragment shade
        spec-constant int shift: id 6, default -2, unused
        struct Data#0: size 96
          mat2x3 turn: offset 0, size 24, matrix stride 8, RowMajor, NonWritable
          float[9 (specialized)] fixed: offset 32, size 36, stride 4, NonWritable
          vec2[] rest: offset 96, size 0, stride 8, NonWritable
        struct Push#1: size 24
          Node#2 PhysicalStorageBuffer* list: offset 16, size 8
        struct Node#2: size 8
          Node#2 PhysicalStorageBuffer* next: offset 0, size 8
    "#]]
    .assert_eq(&spvlab::reflect(RESOURCES).unwrap().to_string());
}

#[test]
fn a_kernels_inputs_are_its_parameters() {
    let reflection = spvlab::reflect(&super::fixture("caller")).unwrap();
    assert_eq!(reflection.to_string(), "Kernel main\n  in uint CrossWorkgroup* data\n");
}

#[test]
fn the_command_prints_json_and_names_each_file_of_a_batch() {
    let scratch = Scratch::new();
    scratch.write("all/a.spvasm", RESOURCES);
    scratch.write("all/b.spvasm", "OpName %nothing \"x\"");
    let ran = scratch.spvlab("reflect --json all").expect(1, "all/b.spvasm:1:1");
    let json: serde_json::Value = serde_json::from_str(&ran.text()).unwrap();
    assert_eq!([&json["file"], &json["descriptors"][0]["kind"]], ["all/a.spvasm", "storage-buffer"]);
    assert_eq!(json["entryPoints"][0]["workgroupSize"][0]["specId"], 4);
    assert_eq!(json["specConstants"][1]["default"], 0.1);
    scratch.spvlab("reflect --jsn shader.spv").expect(2, "did you mean `--json`?");
}
