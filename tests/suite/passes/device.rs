//! The passes that fit a shader to a device.

use spvlab::{OptimizeOptions, disassemble, optimize};

use super::{Shader, after, code, refusal};

const UPGRADE: &str = "--upgrade-memory-model";

#[test]
fn each_access_takes_over_the_decorations_of_its_memory() {
    let decorations = "OpDecorate %buffer Coherent  OpDecorate %other Volatile";
    let main = "%x = get %c0; put-other %c0 %x; %p = OpAccessChain %to_word %other %c0 %c1
                %y = OpAtomicIAdd %uint %p %c1 %c0 %x; put %c1 %y";
    let upgraded = Shader { decorations, ..code(main) }.after(UPGRADE);
    upgraded.has(1, "OpMemoryModel Logical Vulkan").has(0, "Coherent").has(1, "Volatile").has(1, "%uint_5 %uint_32768");
    upgraded
        .has(1, "MakePointerVisible|NonPrivatePointer %uint_5")
        .has(1, "MakePointerAvailable|NonPrivatePointer %uint_5");
}

#[test]
fn coherence_follows_members_and_calls() {
    let capabilities = "OpCapability VariablePointersStorageBuffer";
    let globals = "%reader = OpTypeFunction %uint %to_word";
    let functions = "%read = OpFunction %uint None %reader; %from = OpFunctionParameter %to_word; %start = OpLabel
                     %value = OpLoad %uint %from Aligned|Nontemporal 4; OpReturnValue %value; OpFunctionEnd";
    let main = "%p = OpAccessChain %to_word %other %c0 %c1; %x = OpFunctionCall %uint %read %p";
    let shader = Shader { capabilities, globals, functions, ..code(main) };
    shader.after(UPGRADE).has(1, "Aligned|Nontemporal 4");
    Shader { decorations: "OpMemberDecorate %Buffer 0 Coherent", ..shader }
        .after(UPGRADE)
        .has(1, "Aligned|Nontemporal|MakePointerVisible|NonPrivatePointer 4 %uint_5");
}

#[test]
fn workgroup_memory_is_coherent_without_saying_so() {
    let shader = Shader {
        capabilities: r#"%glsl = OpExtInstImport "GLSL.std.450""#,
        globals: "%to_shared = OpTypePointer Workgroup %float  %shared = OpVariable %to_shared Workgroup",
        ..code("%n = get %c0; %x = OpConvertUToF %float %n; %y = OpExtInst %float %glsl Modf %x %shared")
    };
    shader.after(UPGRADE).has(1, "ModfStruct").has(1, "MakePointerAvailable|NonPrivatePointer %uint_2");
}

#[test]
fn a_task_payload_takes_no_memory_operands() {
    let text = r#"OpCapability MeshShadingEXT OpExtension "SPV_EXT_mesh_shader" OpMemoryModel Logical GLSL450
        OpEntryPoint TaskEXT %main "main" %payload  OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %c1 = OpConstant %uint 1
        %to_payload = OpTypePointer TaskPayloadWorkgroupEXT %uint
        %payload = OpVariable %to_payload TaskPayloadWorkgroupEXT
        %main = OpFunction %void None %action  %entry = OpLabel  OpStore %payload %c1
        OpEmitMeshTasksEXT %c1 %c1 %c1 %payload  OpFunctionEnd"#;
    after(text, UPGRADE).has(1, "OpMemoryModel Logical Vulkan").has(0, "NonPrivatePointer");
}

#[test]
fn an_invocation_needs_no_order_with_itself() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %shared  OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0
        %alone = OpConstant %uint 4  %acquire = OpConstant %uint 0x102
        %to_shared = OpTypePointer Workgroup %uint  %shared = OpVariable %to_shared Workgroup
        %main = OpFunction %void None %action  %entry = OpLabel  OpMemoryBarrier %alone %acquire
        %x = OpAtomicLoad %uint %shared %alone %acquire  OpReturn OpFunctionEnd"#;
    after(text, UPGRADE).has(0, "OpMemoryBarrier").has(1, "%uint_4 %uint_0");
}

#[test]
fn each_side_of_a_copy_gets_its_own_operands_from_1_4() {
    let main = "%p = OpAccessChain %to_word %buffer %c0 %c0; %q = OpAccessChain %to_word %other %c0 %c0
                OpCopyMemory %p %q Aligned 4";
    let shader = Shader { decorations: "OpDecorate %other Coherent", ..code(main) };
    shader.after(UPGRADE).has(1, "Aligned|MakePointerVisible|NonPrivatePointer 4 %uint_5").has(0, "Aligned 4");
    let newer = shader.text().replace("\"main\"", "\"main\" %buffer %other");
    after(&newer, UPGRADE).has(1, "Aligned 4 Aligned|MakePointerVisible|NonPrivatePointer 4 %uint_5");
}

#[test]
fn a_patchs_barrier_orders_its_outputs() {
    let text = r#"OpCapability Tessellation OpMemoryModel Logical GLSL450 OpEntryPoint TessellationControl %main "main"
        %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0
        %c0 = OpConstant %uint 0  %c2 = OpConstant %uint 2  %c4 = OpConstant %uint 4
        %main = OpFunction %void None %action  %entry = OpLabel  OpControlBarrier %c2 %c4 %c0  OpReturn OpFunctionEnd"#;
    after(text, &format!("--target-env=vulkan1.1 {UPGRADE}")).has(1, "OpControlBarrier %uint_2 %uint_2 %uint_4104");
    assert!(refusal(text, &format!("--target-env=vulkan1.0 {UPGRADE}")).contains("needs SPIR-V 1.3"));
}

/// A shader of this stage that reads the subgroup's size, with `more` after that.
fn in_stage(stage: &str, more: &str) -> String {
    format!(
        r#"OpCapability RayTracingKHR OpCapability GroupNonUniform OpExtension "SPV_KHR_ray_tracing"
        OpMemoryModel Logical GLSL450  OpEntryPoint {stage} %main "main" %size  OpDecorate %size BuiltIn SubgroupSize
        %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
        %to_in = OpTypePointer Input %uint  %size = OpVariable %to_in Input
        %main = OpFunction %void None %action  %entry = OpLabel  %x = OpLoad %uint %size  {more}  OpReturn OpFunctionEnd"#
    )
}

#[test]
fn a_built_in_is_volatile_where_it_may_change() {
    let (spread, miss) = ("--spread-volatile-semantics", in_stage("MissKHR", "%y = OpLoad %uint %size"));
    after(&in_stage("Vertex", ""), spread).has(0, "Volatile");
    after(&miss, spread).has(1, "OpDecorate %SubgroupSize Volatile");
    after(&miss, &format!("{UPGRADE} {spread} -O")).has(2, "OpLoad %uint %SubgroupSize Volatile").has(2, "Volatile");
}

#[test]
fn maximal_reconvergence_comes_and_goes() {
    let (add, remove) = ("--modify-maximal-reconvergence=add", "--modify-maximal-reconvergence=remove");
    code("").after(&format!("{add} {add}")).has(1, "MaximallyReconvergesKHR").has(1, "OpExtension");
    code("").after(&format!("{add} {remove}")).has(0, "MaximallyReconvergesKHR").has(0, "OpExtension");
}

#[test]
fn a_derivative_outside_a_fragment_shader_becomes_a_constant() {
    let text = in_stage("Vertex", "%f = OpConvertUToF %float %x  %d = OpDPdx %float %f  %e = OpFNegate %float %d");
    let options = OptimizeOptions::from_flags(["--skip-validation", "--replace-invalid-opcode"]).unwrap();
    let replaced = optimize(&text, &options).unwrap();
    assert_eq!(replaced.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["pass.removed-instruction"]);
    let text = disassemble(&replaced.binary, &Default::default()).unwrap();
    after(&text, "--compact-ids").has(0, "OpDPdx").has(1, "OpConstant %float -6.2598534e+18");
}

const ROBUST: &str = "--target-env=vulkan1.1 --graphics-robust-access";

#[test]
fn indices_are_clamped_to_their_arrays() {
    let main = "%local = OpVariable %to_quad Function; %i = get %c0; %p = OpAccessChain %to_local %local %i
                %q = OpAccessChain %to_local %local %c7; OpStore %p %c1; OpStore %q %c2; put %i %c1";
    after(&code(main).text(), ROBUST).has(2, "SClamp").has(1, "%uint_0 %uint_3").has(1, "OpArrayLength");
}

/// Without the pass, the index is far past the end, and the run fails.
#[test]
fn a_clamped_store_lands_in_the_last_element() {
    let globals = "%to_words = OpTypePointer StorageBuffer %words  %far = OpConstant %uint 100000000";
    let main = "%all = OpAccessChain %to_words %buffer %c0; %p = OpAccessChain %to_word %all %far; OpStore %p %c7";
    let last = "%n = OpArrayLength %uint %buffer 0; %i = OpISub %uint %n %c1; put %i %c7";
    after(&Shader { globals, ..code(main) }.text(), ROBUST).runs_as(&code(last).text());
}

#[test]
fn pointers_that_cannot_be_bounded_are_refused() {
    let text = Shader { capabilities: "OpCapability VariablePointers", ..code("") }.text();
    assert!(refusal(&text, ROBUST).contains("VariablePointers"));
}

fn from_amd(set: &str, globals: &str, main: &str) -> String {
    let capabilities =
        &format!(r#"OpCapability Int64 OpExtension "SPV_AMD_{set}" %amd = OpExtInstImport "SPV_AMD_{set}""#);
    Shader { capabilities, globals, ..code(main) }.text()
}

#[test]
fn three_operands_become_two_and_two() {
    for op in ["UMin3AMD", "UMax3AMD", "UMid3AMD", "SMin3AMD", "SMax3AMD", "SMid3AMD"] {
        let main =
            format!("%a = get %c0; %b = get %c1; %c = get %c2; %x = OpExtInst %uint %amd {op} %a %b %c; put %c3 %x");
        let text = from_amd("shader_trinary_minmax", "", &main);
        after(&text, "--target-env=vulkan1.1 --check --amd-ext-to-khr").has(0, "OpExtension").has(1, "OpExtInstImport");
    }
}

#[test]
fn a_direction_gives_its_face_and_its_place_there() {
    let cases = [
        ("4 1 2", [0.0f32, 0.25, 0.375]),
        ("-4 1 2", [1.0, 0.75, 0.375]),
        ("1 4 2", [2.0, 0.625, 0.75]),
        ("1 -4 2", [3.0, 0.625, 0.25]),
        ("4 2 4", [4.0, 1.0, 0.25]),
        ("1 2 -4", [5.0, 0.375, 0.25]),
    ];
    let main = "%face = OpExtInst %float %amd CubeFaceIndexAMD %d; %st = OpExtInst %vec2 %amd CubeFaceCoordAMD %d
        %s = OpCompositeExtract %float %st 0; %t = OpCompositeExtract %float %st 1
        %a = OpBitcast %uint %face; %b = OpBitcast %uint %s; %c = OpBitcast %uint %t; put %c0 %a; put %c1 %b; put %c2 %c";
    for (direction, expected) in cases {
        let lanes: String =
            direction.split(' ').zip(0..).map(|(x, at)| format!("%d{at} = OpConstant %float {x} ")).collect();
        let globals = format!(
            "%vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3  {lanes} %d = OpConstantComposite %vec3 %d0 %d1 %d2"
        );
        let found = after(&from_amd("gcn_shader", &globals, main), "--target-env=vulkan1.1 --amd-ext-to-khr");
        let globals: &String =
            &(0..3).map(|at| format!("%e{at} = OpConstant %uint {} ", expected[at].to_bits())).collect();
        found.runs_as(&Shader { globals, ..code("put %c0 %e0; put %c1 %e1; put %c2 %e2") }.text());
    }
}

/// Four invocations each store `%x`, which `main` computes from their index `%id`.
fn in_a_quad(main: &str) -> String {
    let globals = "%ulong = OpTypeInt 64 0  %five = OpConstant %ulong 5  %uvec3 = OpTypeVector %uint 3
        %uvec4 = OpTypeVector %uint 4  %reversed = OpConstantComposite %uvec4 %c3 %c2 %c1 %c0
        %masks = OpConstantComposite %uvec3 %c1 %c2 %c1  %to_in = OpTypePointer Input %uint  %own = OpVariable %to_in Input";
    from_amd("shader_ballot", globals, &format!("%id = OpLoad %uint %own; {main}; put %id %x"))
        .replace("\"main\"", "\"main\" %own")
        .replace("LocalSize 1 1 1", "LocalSize 4 1 1  OpDecorate %own BuiltIn LocalInvocationIndex")
}

#[test]
fn ballot_instructions_become_subgroup_operations() {
    for (amd, plain) in [
        ("SwizzleInvocationsAMD %id %reversed", "%x = OpISub %uint %c3 %id"),
        ("SwizzleInvocationsMaskedAMD %id %masks", "%low = OpBitwiseAnd %uint %id %c1; %x = OpISub %uint %c3 %low"),
        ("WriteInvocationAMD %id %c7 %c2", "%is = OpIEqual %bool %id %c2; %x = OpSelect %uint %is %c7 %id"),
        ("MbcntAMD %five", "%next = OpIAdd %uint %id %c1; %x = OpUDiv %uint %next %c2"),
    ] {
        let found =
            after(&in_a_quad(&format!("%x = OpExtInst %uint %amd {amd}")), "--target-env=vulkan1.1 --amd-ext-to-khr");
        found.has(0, "OpExtension").runs_as(&in_a_quad(plain));
    }
    let sum = in_a_quad("%x = OpGroupIAddNonUniformAMD %uint %c3 Reduce %id")
        .replace("OpCapability Int64", "OpCapability Int64 OpCapability Groups OpCapability GroupNonUniformBallot");
    after(&sum, "--target-env=vulkan1.1 --amd-ext-to-khr").has(1, "OpGroupNonUniformIAdd").has(0, "Groups");
}

#[test]
fn coherence_follows_an_image_out_of_its_array() {
    let decorations = "OpDecorate %images DescriptorSet 0  OpDecorate %images Binding 2  OpDecorate %images Coherent";
    let globals = "%image = OpTypeImage %uint 2D 0 0 0 2 R32ui  %pair = OpTypeArray %image %c2
        %to_pair = OpTypePointer UniformConstant %pair  %images = OpVariable %to_pair UniformConstant
        %uvec2 = OpTypeVector %uint 2  %corner = OpConstantNull %uvec2";
    let main = "%both = OpLoad %pair %images; %one = OpCompositeExtract %image %both 1; OpImageWrite %one %corner %c1";
    after(&Shader { decorations, globals, ..code(main) }.text(), &format!("--target-env=vulkan1.1 {UPGRADE}"))
        .has(1, "MakeTexelAvailable|NonPrivateTexel");
}
