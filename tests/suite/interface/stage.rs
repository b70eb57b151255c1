//! Writes a stage of a pipeline from a few lines.

const TYPES: &str = "
    %void = OpTypeVoid  %signature = OpTypeFunction %void  %bool = OpTypeBool
    %int = OpTypeInt 32 1  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32  %double = OpTypeFloat 64
    %vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3  %vec4 = OpTypeVector %float 4
    %dvec4 = OpTypeVector %double 4  %uvec3 = OpTypeVector %uint 3  %mat2 = OpTypeMatrix %vec2 2
    %0 = OpConstant %int 0  %1 = OpConstant %int 1  %2 = OpConstant %int 2  %3 = OpConstant %int 3
    %4 = OpConstant %int 4
    %half = OpConstant %float 0.5  %two = OpConstant %float 2  %infinity = OpConstant %float 0x1p+128
    %floats = OpTypeArray %float %3  %vec4s = OpTypeArray %vec4 %3
    %Block = OpTypeStruct %vec4 %dvec4 %vec2";
const POINTEES: [&str; 13] =
    ["int", "uint", "float", "double", "vec2", "vec3", "vec4", "dvec4", "uvec3", "mat2", "floats", "vec4s", "Block"];

/// Each line of `variables` is `in` or `out`, a type, a name, and decorations between commas. There is a pointer type
/// such as `%in_vec4` or `%out_float` for each type. `Block` has the members `a`, `wide` and `b`.
pub fn stage(model: &str, variables: &str, code: &str) -> String {
    let modes: &[&str] = match model {
        "Fragment" => &["OriginUpperLeft"],
        "TessellationControl" => &["OutputVertices 3"],
        "TessellationEvaluation" => &["Triangles"],
        "Geometry" => &["Triangles", "Invocations 1", "OutputPoints", "OutputVertices 3"],
        "MeshEXT" => &["LocalSize 1 1 1", "OutputPoints", "OutputVertices 3", "OutputPrimitivesEXT 3"],
        _ => &[],
    };
    let modes: String = modes.iter().map(|mode| format!("OpExecutionMode %main {mode}\n")).collect();
    let [mut listed, mut names, mut decorations, mut declarations] = <[String; 4]>::default();
    for ty in POINTEES {
        declarations += &format!("%in_{ty} = OpTypePointer Input %{ty}  %out_{ty} = OpTypePointer Output %{ty}\n");
    }
    for line in variables.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let [way, ty, name, rest] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        listed += &format!(" %{name}");
        names += &format!("OpName %{name} \"{name}\"\n");
        decorations.extend(rest.split(',').map(|decoration| format!("OpDecorate %{name} {decoration}\n")));
        declarations += &format!("%{name} = OpVariable %{way}_{ty} {}\n", if way == "in" { "Input" } else { "Output" });
    }
    format!(
        "OpCapability Shader  OpCapability Tessellation  OpCapability Geometry  OpCapability Float64
         OpCapability SampleRateShading  OpCapability TransformFeedback  OpCapability InterpolationFunction
         OpCapability MeshShadingEXT  OpExtension \"SPV_EXT_mesh_shader\"
         %glsl = OpExtInstImport \"GLSL.std.450\"
         OpMemoryModel Logical GLSL450
         OpEntryPoint {model} %main \"main\"{listed}
         {modes}{names}
         OpMemberName %Block 0 \"a\"  OpMemberName %Block 1 \"wide\"  OpMemberName %Block 2 \"b\"
         {decorations}OpDecorate %Block Block
         {TYPES}\n{declarations}
         %main = OpFunction %void None %signature  %start = OpLabel
         {code}
         OpReturn  OpFunctionEnd"
    )
}
