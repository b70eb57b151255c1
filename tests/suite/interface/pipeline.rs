use spvlab::{Error, OptimizeOptions, Optimized, Variable};

use super::stage::stage;
use super::{fixture, text};
use crate::support::Scratch;

pub fn together(stages: &[&str], flags: &str) -> Result<Vec<Optimized>, Error> {
    let named: Vec<_> =
        ["first", "second", "third", "fourth"].into_iter().zip(stages.iter().map(|&text| text.into())).collect();
    let flags = flags.split_whitespace().chain(["--target-env=vulkan1.3"]);
    spvlab::optimize_pipeline(&named, &OptimizeOptions::from_flags(flags).unwrap())
}

/// Such as `vec2[3] uv@1.2 Flat`, in the order of their locations.
fn described(variables: &[Variable]) -> String {
    let mut located: Vec<_> = variables.iter().filter(|variable| variable.location.is_some()).collect();
    located.sort_by_key(|variable| (variable.location, variable.component));
    let describe = |variable: &&Variable| {
        let array: String =
            variable.r#type.array.iter().map(|extent| format!("[{}]", extent.length.unwrap())).collect();
        let component = variable.component.map(|component| format!(".{component}")).unwrap_or_default();
        let qualifiers: String = variable.qualifiers.iter().map(|qualifier| format!(" {qualifier}")).collect();
        format!(
            "{}{array} {}@{}{component}{qualifiers}",
            variable.r#type.name,
            variable.name,
            variable.location.unwrap()
        )
    };
    located.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn entry(stage: &Optimized) -> spvlab::EntryPoint {
    spvlab::reflect(&stage.binary).unwrap().entry_points.remove(0)
}

/// Checks what crosses from the first stage to the second, and returns the code of both.
#[track_caller]
fn crosses_with(flags: &str, stages: [&str; 2], outputs: &str, inputs: &str) -> [String; 2] {
    let done = together(&stages, flags).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!([described(&entry(&done[0]).outputs), described(&entry(&done[1]).inputs)], [outputs, inputs]);
    [0, 1].map(|index| text(&done[index].binary))
}

#[track_caller]
fn crosses(stages: [&str; 2], outputs: &str, inputs: &str) -> [String; 2] {
    crosses_with("-O", stages, outputs, inputs)
}

/// `%p` is an attribute, and `%x` and `%y` are its first lanes.
fn vertex(outputs: &str, code: &str) -> String {
    let start = "%p = OpLoad %vec4 %point  %x = OpCompositeExtract %float %p 0  %y = OpCompositeExtract %float %p 1";
    stage("Vertex", &format!("in vec4 point Location 0\n{outputs}"), &format!("{start}\n{code}"))
}

/// The code computes the float `%r`.
fn fragment(inputs: &str, code: &str) -> String {
    stage("Fragment", &format!("out float color Location 0\n{inputs}"), &format!("{code}\nOpStore %color %r"))
}

const DIVIDE: &str =
    "%u = OpLoad %float %a  %v = OpLoad %float %b  %w = OpFAdd %float %v %two  %r = OpFDiv %float %u %w";
const THIRD_LANE: &str = "%whole = OpLoad %vec4 %a  %r = OpCompositeExtract %float %whole 2";

#[test]
fn what_is_unread_constant_or_repeated_goes_with_its_code() {
    let (vertex, fragment) = (fixture("lit.vert"), fixture("lit.frag"));
    for flags in ["-O", "-Os", ""] {
        let [code, _] = crosses_with(flags, [&vertex, &fragment], "vec2 uv@1", "vec2 uv@1");
        assert!(!code.contains("Normalize") && code.contains("BuiltIn Position"), "{code}");
    }
    let reversed = together(&[&fragment, &vertex], "-O").unwrap();
    assert_eq!(described(&entry(&reversed[1]).outputs), "vec2 uv@1");
    assert_eq!(reversed[1].stats.after.bytes, reversed[1].binary.len() * 4);
}

#[test]
fn invariant_and_captured_outputs_stay() {
    let outputs = "out vec4 a Location 0,Invariant\nout vec4 b Location 1,Invariant\nout float c Location 2,XfbBuffer 0,XfbStride 4,Offset 0";
    let earlier = vertex(outputs, "OpStore %a %p  OpStore %b %p  OpStore %c %half");
    let later = fragment("in vec4 a Location 0", THIRD_LANE);
    let [code, _] = crosses([&earlier, &later], "vec4 a@0 Invariant, vec4 b@1 Invariant, float c@2", "vec4 a@0");
    assert_eq!(code.matches("OpStore").count(), 3);
}

#[test]
fn duplicates_become_one_only_if_they_are_interpolated_alike() {
    let earlier = vertex("out float a Location 0\nout float b Location 1", "OpStore %a %x  OpStore %b %x");
    let later = |a: &str, b: &str| fragment(&format!("in float a Location 0{a}\nin float b Location 1{b}"), DIVIDE);
    crosses([&earlier, &later(",Flat", ",Flat")], "float a@0", "float a@0 Flat");
    for other in ["Flat", "NoPerspective", "Centroid", "Sample", "RelaxedPrecision"] {
        crosses(
            [&earlier, &later("", &format!(",{other}"))],
            "float a@0, float b@1",
            &format!("float a@0, float b@1 {other}"),
        );
    }
}

#[test]
fn a_store_that_may_not_happen_is_neither_a_constant_nor_a_duplicate() {
    let maybe = |code: &str| {
        format!(
            "%c = OpFOrdLessThan %bool %x %y  OpSelectionMerge %end None  OpBranchConditional %c %then %end
                 %then = OpLabel  {code}  OpBranch %end  %end = OpLabel"
        )
    };
    let later = fragment("in float a Location 0\nin float b Location 1", DIVIDE);
    for code in [
        format!("OpStore %a %x  OpStore %b %x  {}", maybe("OpStore %b %y")),
        format!("OpStore %a %x  {}", maybe("OpStore %b %x")),
        format!("OpStore %a %x  {}", maybe("OpStore %b %half")),
        format!("OpStore %a %x  OpStore %b %two  {}", maybe("OpStore %b %half")),
    ] {
        for flags in ["-O", ""] {
            let earlier = vertex("out float a Location 0\nout float b Location 1", &code);
            crosses_with(flags, [&earlier, &later], "float a@0, float b@1", "float a@0, float b@1");
        }
    }
}

#[test]
fn stores_on_either_side_of_a_call_are_no_duplicates() {
    let code = "OpStore %a %x  %done = OpFunctionCall %void %both  OpStore %b %x  OpReturn  OpFunctionEnd
        %both = OpFunction %void None %signature  %body = OpLabel  OpStore %a %half  OpStore %b %half";
    let earlier = vertex("out float a Location 0\nout float b Location 1", code);
    let later = fragment("in float a Location 0\nin float b Location 1", DIVIDE);
    crosses_with("", [&earlier, &later], "float a@0, float b@1", "float a@0, float b@1");
}

#[test]
fn a_constant_crosses_where_interpolation_could_change_it() {
    let earlier = |value| vertex("out float a Location 0", &format!("OpStore %a %{value}"));
    let later = |more| fragment(&format!("in float a Location 0{more}"), "%r = OpLoad %float %a");
    assert!(crosses([&earlier("half"), &later("")], "", "")[1].contains("OpStore %color %float_0_5"));
    crosses_with("-O --fp=strict", [&earlier("half"), &later("")], "float a@0", "float a@0");
    crosses_with("-O --fp=strict", [&earlier("half"), &later(",Flat")], "", "");
    crosses([&earlier("infinity"), &later("")], "float a@0", "float a@0");
    crosses([&earlier("half"), &later(",Sample")], "float a@0", "float a@0 Sample");
    let specialized = earlier("half").replace("%half = OpConstant", "%half = OpSpecConstant");
    crosses([&specialized, &later("")], "float a@0", "float a@0");
}

#[test]
fn an_input_that_is_interpolated_by_hand_stays_whole() {
    let later = fragment(
        "in vec4 a Location 0",
        "%v = OpExtInst %vec4 %glsl InterpolateAtCentroid %a  %r = OpCompositeExtract %float %v 0",
    );
    crosses([&vertex("out vec4 a Location 0", "OpStore %a %p"), &later], "vec4 a@0", "vec4 a@0");
}

#[test]
fn a_type_that_can_only_be_stored_gets_no_undefined_value() {
    let narrow = |stage: String| {
        let capability = r#"OpCapability StorageInputOutput16  OpExtension "SPV_KHR_16bit_storage"  OpExtension"#;
        let types = "%short = OpTypeInt 16 0  %in_short = OpTypePointer Input %short
            %out_short = OpTypePointer Output %short  %in_int =";
        stage.replace("OpExtension", capability).replace("%in_int =", types)
    };
    let earlier = narrow(vertex("out short a Location 0", ""));
    let later =
        narrow(fragment("in short a Location 0,Flat", "%unused = OpLoad %short %a  %r = OpFNegate %float %two"));
    crosses_with("", [&earlier, &later], "uint16_t a@0", "uint16_t a@0 Flat");
    crosses([&earlier, &later], "", "");
}

#[test]
fn components_keep_their_places_and_both_sides_get_one_width() {
    let earlier = vertex(
        "out float b Location 0\nout vec3 a Location 0,Component 1",
        "%v = OpVectorShuffle %vec3 %p %p 1 2 3  OpStore %a %v  OpStore %b %x",
    );
    let later = fragment("in vec2 a Location 0,Component 1", "%v = OpLoad %vec2 %a  %r = OpDot %float %v %v");
    crosses([&earlier, &later], "vec2 a@0.1", "vec2 a@0.1");
}

#[test]
fn blocks_and_matrices_lose_their_unread_parts() {
    let earlier = vertex(
        "out Block block Location 1\nout mat2 m Location 5",
        "%d = OpFConvert %dvec4 %p  %xy = OpVectorShuffle %vec2 %p %p 0 1  %zw = OpVectorShuffle %vec2 %p %p 2 3
         %all = OpCompositeConstruct %Block %p %d %xy  OpStore %block %all
         %both = OpCompositeConstruct %mat2 %xy %zw  OpStore %m %both",
    );
    let later = fragment(
        "in Block block Location 1,Flat\nin mat2 m Location 5",
        "%all = OpLoad %Block %block  %d = OpCompositeExtract %double %all 1 3  %f = OpFConvert %float %d
         %b = OpCompositeExtract %vec2 %all 2  %at = OpAccessChain %in_vec2 %m %1  %column = OpLoad %vec2 %at
         %dot = OpDot %float %b %column  %r = OpFMul %float %dot %f",
    );
    let inputs = "double block.wide@2 Flat, vec2 block.b@4 Flat, vec2 m[1]@6";
    crosses([&earlier, &later], &inputs.replace(" Flat", ""), inputs);
}

#[test]
fn an_array_with_a_variable_index_stays_whole() {
    let earlier = vertex(
        "out floats a Location 0\nout int i Location 3",
        "%all = OpCompositeConstruct %floats %x %x %half  OpStore %a %all  %n = OpConvertFToS %int %y  OpStore %i %n",
    );
    let later = fragment(
        "in floats a Location 0\nin int i Location 3,Flat",
        "%n = OpLoad %int %i  %at = OpAccessChain %in_float %a %n  %r = OpLoad %float %at",
    );
    crosses([&earlier, &later], "float[3] a@0, int i@3", "float[3] a@0, int i@3 Flat");
}

#[test]
fn a_control_shader_keeps_what_it_reads_back_and_trimming_goes_on_upstream() {
    let first =
        vertex("out vec4 a Location 0\nout vec4 b Location 1", "OpStore %a %p  %q = OpFMul %vec4 %p %p  OpStore %b %q");
    let control = stage(
        "TessellationControl",
        "in int id BuiltIn InvocationId\nin vec4s a Location 0\nin vec4s b Location 1
         out vec4s shared Location 0\nout vec4s unread Location 1\nout float edge Location 0,Patch\nout float fixed Location 2,Patch",
        "%i = OpLoad %int %id
         %from_a = OpAccessChain %in_vec4 %a %i  %va = OpLoad %vec4 %from_a
         %to_shared = OpAccessChain %out_vec4 %shared %i  OpStore %to_shared %va
         %from_b = OpAccessChain %in_vec4 %b %i  %vb = OpLoad %vec4 %from_b
         %to_unread = OpAccessChain %out_vec4 %unread %i  OpStore %to_unread %vb
         OpControlBarrier %2 %4 %0
         %back = OpAccessChain %out_float %shared %1 %3  %w = OpLoad %float %back  OpStore %edge %w  OpStore %fixed %two",
    );
    let evaluation = stage(
        "TessellationEvaluation",
        "in vec4s shared Location 0\nin float a Location 0,Patch\nin float b Location 2,Patch\nout float last Location 0",
        &format!(
            "{DIVIDE}  %at = OpAccessChain %in_float %shared %2 %1  %y = OpLoad %float %at  %s = OpFMul %float %r %y  OpStore %last %s"
        ),
    );
    let done = together(&[&first, &control, &evaluation], "-O").unwrap();
    let sorted = |variables: &[Variable]| {
        let mut all: Vec<String> = described(variables).split(", ").map(str::to_owned).collect();
        all.sort();
        all.join(", ")
    };
    assert_eq!(described(&entry(&done[0]).outputs), "vec2 a@0");
    assert_eq!(sorted(&entry(&done[1]).outputs), "float edge@0 Patch, vec2[3] shared@0");
    assert_eq!(sorted(&entry(&done[2]).inputs), "float a@0 Patch, vec2[3] shared@0");
    assert_eq!(described(&entry(&done[2]).outputs), "float last@0");
}

#[test]
fn stores_on_either_side_of_an_emitted_vertex_are_no_duplicates() {
    let geometry = |code: &str| {
        let start = "%at = OpAccessChain %in_float %given %0  %x = OpLoad %float %at";
        stage(
            "Geometry",
            "in floats given Location 0\nout float a Location 0\nout float b Location 1",
            &format!("{start} {code}"),
        )
    };
    let later = fragment("in float a Location 0\nin float b Location 1", DIVIDE);
    crosses([&geometry("OpStore %a %x  OpStore %b %x  OpEmitVertex"), &later], "float a@0", "float a@0");
    let apart =
        geometry("OpStore %a %half  OpStore %b %half  OpStore %a %x  OpEmitVertex  OpStore %b %x  OpEmitVertex");
    crosses_with("", [&apart, &later], "float a@0, float b@1", "float a@0, float b@1");
}

#[test]
fn a_mesh_shader_writes_for_each_vertex_and_each_primitive() {
    let mesh = stage(
        "MeshEXT",
        "in uvec3 id BuiltIn GlobalInvocationId\nout floats a Location 0\nout floats b Location 1\nout floats c Location 2,PerPrimitiveEXT",
        "%ids = OpLoad %uvec3 %id  %i = OpCompositeExtract %uint %ids 0  %x = OpConvertUToF %float %i
         %to_a = OpAccessChain %out_float %a %i  OpStore %to_a %x  %to_b = OpAccessChain %out_float %b %0  OpStore %to_b %x
         %to_c = OpAccessChain %out_float %c %i  OpStore %to_c %x",
    );
    let both = "in float a Location 0\nin float b Location 1";
    crosses([&mesh, &fragment(both, DIVIDE)], "float[3] a@0, float[3] b@1", "float a@0, float b@1");
    let later = fragment("in float a Location 0\nin float b Location 2,PerPrimitiveEXT", DIVIDE);
    crosses([&mesh, &later], "float[3] a@0, float[3] c@2 PerPrimitiveEXT", "float a@0, float b@2 PerPrimitiveEXT");
    let error = together(&[&mesh, &later.replace("OpDecorate %b PerPrimitiveEXT", "")], "-O").unwrap_err();
    assert_eq!(error.diagnostics[0].code, "pipeline.per-primitive");
}

#[test]
fn a_mismatch_is_an_error_in_the_users_names_if_it_is_read() {
    let earlier = vertex(
        "out vec2 a Location 0\nout int n Location 1",
        "%v = OpVectorShuffle %vec2 %p %p 0 1  OpStore %a %v  OpStore %n %1",
    );
    let message =
        |inputs, code| together(&[&earlier, &fragment(inputs, code)], "-O --strip-debug").unwrap_err().to_string();
    assert_eq!(
        message("in vec4 a Location 0", THIRD_LANE),
        "`second` has the input `a` (vec4) at location 0, but `first` has the output `a` (vec2) there [pipeline.type]"
    );
    assert_eq!(
        message("in float a Location 4\nin float b Location 1", DIVIDE),
        "`second` has the input `a` (float) at location 4, but `first` has no output there; it has the output `a` (vec2) at \
         location 0 [pipeline.missing-output]\n\
         `second` has the input `b` (float) at location 1, but `first` has the output `n` (int) there [pipeline.type]"
    );
    let harmless = fragment("in vec4 a Location 0\nin float b Location 7", &THIRD_LANE.replace("whole 2", "whole 1"));
    let done = together(&[&earlier, &harmless], "-O").unwrap();
    assert_eq!(
        done[1].diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(),
        ["pipeline.type", "pipeline.missing-output"]
    );
    assert_eq!(described(&entry(&done[1]).inputs), "float a@0");
}

#[test]
fn a_boundary_whose_locations_depend_on_specialization_is_left_alone() {
    let earlier = vertex("out floats a Location 0\nout float b Location 9", "OpStore %b %x");
    let earlier = earlier.replace("%3 = OpConstant", "%3 = OpSpecConstant");
    let done = together(&[&earlier, &fragment("", "%r = OpCopyObject %float %half")], "-O").unwrap();
    assert_eq!(done[1].diagnostics[0].code, "pipeline.unknown-locations");
    assert_eq!(entry(&done[0]).outputs.len(), 2);
}

#[test]
fn the_command_reports_the_bindings_that_it_moves() {
    let scratch = Scratch::new();
    scratch.write("v.spvasm", stage("Vertex", "out vec3 position Location 0\nout vec2 uv Location 1", ""));
    scratch.write("f.spvasm", fixture("lights"));
    let log = scratch.spvlab("opt -O --for-webgpu --pipeline --out-dir out v.spvasm f.spvasm").ok().stderr;
    assert!(log.contains("f.spvasm: moved the sampler `albedo_sampler`"), "{log}");
}

#[test]
fn the_command_refuses_what_is_no_pipeline_and_then_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.spvasm", fixture("lit.vert"));
    scratch.write("b.spvasm", fixture("lit.frag"));
    scratch.write("control.spvasm", stage("TessellationControl", "", ""));
    scratch.write("kernel.spvasm", fixture("kernels"));
    scratch.write("typo.spvasm", "OpCapability Shadr");
    for (rest, status, message) in [
        ("a.spvasm", 2, "two stages or more"),
        ("b.spvasm shader.spv", 1, "`b.spvasm` and `shader.spv` are both Fragment stages"),
        (
            "a.spvasm control.spvasm b.spvasm",
            1,
            "cannot come straight after the TessellationControl stage `control.spvasm`",
        ),
        ("a.spvasm kernel.spvasm", 1, "--> kernel.spvasm"),
        ("a.spvasm typo.spvasm", 1, "--> typo.spvasm:1:14"),
        ("a.spvasm shader.spv", 1, "`shader.spv` has the input `mode` (int) at location 1"),
        ("a.spvasm b.spvasm --preserve-interface", 2, "--preserve-interface"),
        ("a.spvasm b.spvasm --diff", 2, "`spvlab diff`"),
    ] {
        scratch.spvlab(&format!("opt -O --pipeline --out-dir out {rest}")).expect(status, message);
        assert!(!scratch.path("out").exists());
    }
    scratch.spvlab("opt -O --pipeline --out-dir out a.spvasm b.spvasm").ok();
    assert!(!scratch.spvlab("reflect out/a.spv").ok().text().contains("normal"));
}

#[test]
fn stages_are_prepared_for_webgpu_after_they_are_cleaned() {
    let start = "OpMemoryModel Logical GLSL450";
    let types =
        "%void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32  %two = OpConstant %float 2
        %to_in = OpTypePointer Input %float  %to_out = OpTypePointer Output %float
        %in = OpVariable %to_in Input  %out = OpVariable %to_out Output
        %main = OpFunction %void None %action  %entry = OpLabel";
    let places = "OpDecorate %in Location 0  OpDecorate %out Location 0";
    let vertex = format!(
        r#"OpCapability Shader {start} OpEntryPoint Vertex %main "main" %in %out {places} {types}
        OpStore %out %two  OpReturn  OpFunctionEnd"#
    );
    let fragment = format!(
        r#"OpCapability Shader OpCapability DemoteToHelperInvocation {start} OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft {places} {types}
        %x = OpLoad %float %in  OpDemoteToHelperInvocation  OpStore %out %x  OpReturn  OpFunctionEnd"#
    );
    let options = spvlab::OptimizeOptions::from_flags(["-O", "--for-webgpu"]).unwrap();
    let stages = spvlab::optimize_pipeline(&[("v", (&vertex).into()), ("f", (&fragment).into())], &options).unwrap();
    let text = spvlab::disassemble(&stages[1].binary, &Default::default()).unwrap();
    assert!(text.contains("OpKill") && text.contains("OpStore") && !text.contains("OpLoad"), "{text}");
}
