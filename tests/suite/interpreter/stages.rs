//! The stages beyond compute, vertex and fragment, ray queries and cooperative matrices.

use serde_json::json;

use super::promises::{allowed, caught};
use super::{COMMON, Kind, module, run};

/// `head` is the capabilities and extensions, and `notes` the execution modes and decorations. Every variable among
/// the `globals` is in the interface, and is named as its id is.
fn stage(model: &str, head: &str, notes: &str, globals: &str, body: &str) -> String {
    let words: Vec<&str> = globals.split_whitespace().collect();
    let variables: Vec<&str> = words.windows(3).filter(|it| it[2] == "OpVariable").map(|it| it[0]).collect();
    let names: String = variables.iter().map(|id| format!("OpName {id} \"{}\" ", &id[1..])).collect();
    let (modes, decorations) = notes.split_at(notes.find("OpDecorate").unwrap_or(notes.len()));
    let end = if body.contains("OpEmitMeshTasks") { "" } else { "OpReturn" };
    format!(
        "{head}  OpMemoryModel Logical GLSL450  OpEntryPoint {model} %main \"main\" {}  {modes} {names} {decorations}
        {COMMON}  %vec3 = OpTypeVector %float 3  {globals}
        %signature = OpTypeFunction %void  %main = OpFunction %void None %signature  %start = OpLabel
        {body}  {end}  OpFunctionEnd",
        variables.join(" ")
    )
}

#[test]
fn a_patch_shares_its_outputs() {
    let control = |barrier: &str| {
        stage(
            "TessellationControl",
            "OpCapability Tessellation",
            "OpExecutionMode %main OutputVertices 2  OpDecorate %id BuiltIn InvocationId  OpDecorate %in Location 0
            OpDecorate %out Location 0  OpDecorate %last Location 1  OpDecorate %last Patch",
            "%pair = OpTypeArray %float %u2  %ins = OpTypePointer Input %pair  %outs = OpTypePointer Output %pair
            %input = OpTypePointer Input %float  %output = OpTypePointer Output %float  %number = OpTypePointer Input %uint
            %id = OpVariable %number Input  %in = OpVariable %ins Input  %out = OpVariable %outs Output
            %last = OpVariable %output Output",
            &format!(
                "%me = OpLoad %uint %id  %from = OpAccessChain %input %in %me  %to = OpAccessChain %output %out %me
                OpCopyMemory %to %from  {barrier}  %first = OpAccessChain %output %out %u0  OpCopyMemory %last %first"
            ),
        )
    };
    let whole = control("OpControlBarrier %u2 %u4 %u0");
    assert_eq!(run(&whole, "--set in=[5,7]").unwrap(), json!({"out": [5.0, 7.0], "last": 5.0}));
    caught(&whole, &control(""), "OpControlBarrier");
    caught(&whole, &whole.replace("%in %me", "%in %u0"), "out[1] is");
}

#[test]
fn an_evaluation_shader_reads_an_array_of_blocks() {
    let evaluation = stage(
        "TessellationEvaluation",
        "OpCapability Tessellation",
        "OpExecutionMode %main Triangles  OpDecorate %vertex Block  OpMemberDecorate %vertex 0 BuiltIn Position
        OpDecorate %out BuiltIn Position",
        "%vertex = OpTypeStruct %vec4  %patch = OpTypeArray %vertex %u3  %ins = OpTypePointer Input %patch
        %input = OpTypePointer Input %vec4  %output = OpTypePointer Output %vec4
        %in = OpVariable %ins Input  %out = OpVariable %output Output",
        "%from = OpAccessChain %input %in %u2 %u0  OpCopyMemory %out %from",
    );
    assert_eq!(run(&evaluation, "--set in[2].0=4").unwrap(), json!({"out": [4.0, 4.0, 4.0, 4.0]}));
    caught(&evaluation, &evaluation.replace("%in %u2", "%in %u1"), "out[");
}

#[test]
fn a_vertex_takes_the_outputs_with_it() {
    let geometry = |body: &str| {
        stage(
            "Geometry",
            "OpCapability Geometry",
            "OpExecutionMode %main InputPoints  OpExecutionMode %main OutputLineStrip
            OpExecutionMode %main OutputVertices 2  OpDecorate %out Location 0",
            "%output = OpTypePointer Output %float  %out = OpVariable %output Output",
            &body.replace("SET", "OpStore %out %f3"),
        )
    };
    let line = geometry("SET OpEmitVertex  SET OpEmitVertex  OpEndPrimitive");
    let vertex = json!({"op": "OpEmitVertex", "out": 3.0});
    assert_eq!(run(&line, "").unwrap(), json!({"call0": vertex, "call1": vertex, "call2": {"op": "OpEndPrimitive"}}));
    caught(&line, &geometry("SET OpEmitVertex  OpEmitVertex  OpEndPrimitive"), "call1.out is 3.0");
    caught(&line, &geometry("SET OpEmitVertex  OpEndPrimitive  SET OpEmitVertex"), "comes to an OpEndPrimitive");
    allowed(&geometry("SET OpEmitVertex  SET"), &geometry("SET OpEmitVertex"));
}

const MESH: &str = "OpCapability MeshShadingEXT  OpExtension \"SPV_EXT_mesh_shader\"";
const TASK_PAYLOAD: &str =
    "%task = OpTypePointer TaskPayloadWorkgroupEXT %uint  %data = OpVariable %task TaskPayloadWorkgroupEXT";

#[test]
fn a_task_hands_its_payload_to_meshes() {
    let body = "OpStore %data %u4  OpEmitMeshTasksEXT %u3 %u2 %u1 %data";
    let task = stage("TaskEXT", MESH, "OpExecutionMode %main LocalSize 1 1 1", TASK_PAYLOAD, body);
    let launch = json!({"op": "OpEmitMeshTasksEXT", "x": 3, "y": 2, "z": 1});
    assert_eq!(run(&task, "").unwrap(), json!({"data": 4, "call0": launch}));
    caught(&task, &task.replace("%u3 %u2 %u1", "%u2 %u3 %u1"), "call0.x is 3");
    caught(&task, &task.replace("%data %u4", "%data %u3"), "data is 4");

    let mesh = stage(
        "MeshEXT",
        MESH,
        "OpExecutionMode %main LocalSize 2 1 1  OpExecutionMode %main OutputVertices 2
        OpExecutionMode %main OutputPrimitivesEXT 1  OpExecutionMode %main OutputPoints
        OpDecorate %id BuiltIn LocalInvocationIndex  OpDecorate %out Location 0",
        &format!(
            "{TASK_PAYLOAD}  %pair = OpTypeArray %uint %u2  %outs = OpTypePointer Output %pair
            %output = OpTypePointer Output %uint  %input = OpTypePointer Input %uint
            %id = OpVariable %input Input  %out = OpVariable %outs Output"
        ),
        "OpSetMeshOutputsEXT %u2 %u0  %me = OpLoad %uint %id  %base = OpLoad %uint %data
        %sum = OpIAdd %uint %base %me  %to = OpAccessChain %output %out %me  OpStore %to %sum",
    );
    assert_eq!(run(&mesh, "--set payload=10").unwrap()["out"], json!([10, 11]));
    caught(&mesh, &mesh.replace("OpIAdd", "OpISub"), "out[1] is");
    caught(&mesh, &mesh.replace("EXT %u2 %u0", "EXT %u1 %u0"), "call0@0.vertices is 2");
}

/// It has `%world` to trace in, the ray `%RAY`, and the payloads `%incoming`, where the stage may, and `%outgoing`.
fn ray_stage(model: &str, globals: &str, body: &str) -> String {
    let head = "OpCapability RayTracingKHR  OpCapability RayQueryKHR
        OpExtension \"SPV_KHR_ray_tracing\"  OpExtension \"SPV_KHR_ray_query\"";
    let globals = format!(
        "%tree = OpTypeAccelerationStructureKHR  %bound = OpTypePointer UniformConstant %tree
        %top = OpVariable %bound UniformConstant  %up = OpConstantComposite %vec3 %f0 %f1 %f0  {globals}"
    );
    let body = format!("%world = OpLoad %tree %top  {body}").replace("%RAY", "%up %f0 %up %f3");
    stage(model, head, "OpDecorate %top DescriptorSet 0  OpDecorate %top Binding 0", &globals, &body)
}

fn variable(name: &str, class: &str) -> String {
    format!("%to_{name} = OpTypePointer {class} %float  %{name} = OpVariable %to_{name} {class} ")
}

#[test]
fn a_traced_ray_is_compared_and_changes_its_payload() {
    let payloads = variable("incoming", "IncomingRayPayloadKHR") + &variable("outgoing", "RayPayloadKHR");
    let hit = |body: &str| {
        let body = body.replace("TRACE", "OpTraceRayKHR %world %u0 %u1 %u0 %u0 %u0 %RAY %outgoing");
        ray_stage("ClosestHitKHR", &payloads, &body)
    };
    let bounce = hit("OpStore %outgoing %f3  TRACE  OpCopyMemory %incoming %outgoing");
    let call = &run(&bounce, "").unwrap()["call0"];
    assert_eq!([&call["structure"], &call["tmax"], &call["payload"]], [&json!("top"), &json!(3.0), &json!(3.0)]);
    caught(&bounce, &hit("TRACE  OpCopyMemory %incoming %outgoing"), "call0.payload is 3.0");
    caught(&bounce, &hit("OpStore %outgoing %f3  TRACE  OpStore %incoming %f3"), "incoming is");
    caught(&bounce, &bounce.replace("%up %f0 %up %f3", "%up %f1 %up %f3"), "call0.tmin is 0.0");
    caught(&hit("TRACE"), &hit(""), "OpTraceRayKHR");
    allowed(&hit("TRACE  OpCopyMemory %incoming %outgoing"), &bounce);
}

#[test]
fn the_other_ray_stages_run() {
    let call = ray_stage("RayGenerationKHR", &variable("data", "CallableDataKHR"), "OpExecuteCallableKHR %u1 %data");
    caught(&call, &call.replace("CallableKHR %u1", "CallableKHR %u2"), "call0.index is 1");
    for (model, class) in [("CallableKHR", "IncomingCallableDataKHR"), ("MissKHR", "IncomingRayPayloadKHR")] {
        let body = "%v = OpLoad %float %data  %w = OpFMul %float %v %f3  OpStore %data %w";
        assert_eq!(
            run(&ray_stage(model, &variable("data", class), body), "--set data=2").unwrap(),
            json!({"data": 6.0})
        );
    }

    let attributes = variable("at", "HitAttributeKHR");
    let report = "%hit = OpReportIntersectionKHR %bool %f1 %u0";
    let intersection = |body: &str| ray_stage("IntersectionKHR", &attributes, body);
    let [early, late] = [format!("OpStore %at %f3  {report}"), format!("{report}  OpStore %at %f3")];
    caught(&intersection(&early), &intersection(&late), "call0.attributes is 3.0");

    let any_hit = |end: &str| {
        let globals = attributes.clone() + &variable("data", "IncomingRayPayloadKHR");
        ray_stage("AnyHitKHR", &globals, "OpCopyMemory %data %at").replace("OpReturn", end)
    };
    assert_eq!(run(&any_hit("OpTerminateRayKHR"), "--set at=2").unwrap()["data"], json!(2.0));
    caught(&any_hit("OpIgnoreIntersectionKHR"), &any_hit("OpTerminateRayKHR"), "comes to an OpTerminateRayKHR");
}

#[test]
fn a_ray_query_is_read_as_it_stands() {
    let globals = variable("data", "IncomingRayPayloadKHR")
        + "%query = OpTypeRayQueryKHR  %private = OpTypePointer Private %query  %q = OpVariable %private Private";
    let with = |steps: &[&str]| {
        let start = "OpRayQueryInitializeKHR %q %world %u0 %u1 %RAY";
        ray_stage("MissKHR", &globals, &format!("{start}  {}  OpStore %data %t", steps.join(" ")))
    };
    let (proceed, distance) =
        ("%more = OpRayQueryProceedKHR %bool %q", "%t = OpRayQueryGetIntersectionTKHR %float %q %u1");
    let plain = with(&[proceed, distance]);
    caught(&plain, &with(&[distance, proceed]), "data is");
    caught(&plain, &with(&[proceed, &distance.replace("%u1", "%u0")]), "data is");
    caught(&plain, &with(&[proceed, distance, "OpRayQueryTerminateKHR %q"]), "OpRayQueryTerminateKHR");
    allowed(&with(&[proceed, "%unused = OpRayQueryGetRayTMinKHR %float %q", distance]), &plain);
}

#[test]
fn cooperative_matrices_multiply() {
    let product = |layout: &str| {
        let body = format!(
            "!%A = OpTypeCooperativeMatrixKHR %uint %u3 %u2 %u3 %u0  %B = OpTypeCooperativeMatrixKHR %uint %u3 %u3 %u2 %u1
            !%C = OpTypeCooperativeMatrixKHR %uint %u3 %u2 %u2 %u2  %ones = OpConstantComposite %C %u1
            %from = OpAccessChain %item %b %u0 %u0  %to = OpAccessChain %item %a %u0 %u0
            %left = OpCooperativeMatrixLoadKHR %A %from %u0 %u3  %right = OpCooperativeMatrixLoadKHR %B %from %u0 %u2
            %sum = OpCooperativeMatrixMulAddKHR %C %left %right %ones  %twos = OpCompositeConstruct %C %u2
            %twice = OpIMul %C %sum %twos  OpCooperativeMatrixStoreKHR %to %twice {layout} %u2"
        );
        let head = "OpCapability CooperativeMatrixKHR  OpCapability VulkanMemoryModel
            OpExtension \"SPV_KHR_cooperative_matrix\"  %std =";
        module(Kind::Compute, &body).replace("%std =", head).replace("Logical GLSL450", "Logical Vulkan")
    };
    let inputs = "--set a.items=[0,0,0,0] --set b.items=[1,2,3,4,5,6]";
    assert_eq!(run(&product("%u0"), inputs).unwrap()["a"]["items"], json!([46, 58, 100, 130]));
    assert_eq!(run(&product("%u1"), inputs).unwrap()["a"]["items"], json!([46, 100, 58, 130]));
    caught(&product("%u0"), &product("%u1"), "a.items[1] is");
}
