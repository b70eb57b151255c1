//! Short notation for the modules of the tests.
//!
//! A module is given as the body of one function, with `;` between instructions and no `Op` before an opcode. Words
//! such as `5u` and `1.5f` are constants, and `Decorate` may stand anywhere. A first word picks the frame:
//!
//! - `uint:` or `float:` is an exported function of `%x %y` (uint) and `%a %b %c` (float), which returns `%r`;
//! - `compute:` is a shader with the buffers `%first` and `%second`, each `{uint, uint[]}`, and `%id`;
//! - `fragment:` has those buffers, `%in`, `%out` and `%texture`;
//! - `kernel:` takes `%p %q`, which point at uints, and `%x %y`.

use std::collections::BTreeSet;

const TYPES: &str = "%void = OpTypeVoid  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %uchar = OpTypeInt 8 0
    %float = OpTypeFloat 32  %vec2 = OpTypeVector %float 2  %uvec3 = OpTypeVector %uint 3  %four = OpConstant %uint 4
    %array = OpTypeArray %uint %four  %local = OpTypePointer Function %uint  %locals = OpTypePointer Function %array
    %yes = OpConstantTrue %bool
    %undefined = OpUndef %uint  %spec = OpSpecConstant %uint 7  %helper_type = OpTypeFunction %uint %uint %local";

const BUFFER_DECORATIONS: &str = "OpDecorate %data ArrayStride 4  OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 1 Offset 4
    OpDecorate %first DescriptorSet 0  OpDecorate %first Binding 0
    OpDecorate %second DescriptorSet 0  OpDecorate %second Binding 1";

const BUFFERS: &str = "%data = OpTypeRuntimeArray %uint  %block = OpTypeStruct %uint %data
    %buffer = OpTypePointer StorageBuffer %block  %cell = OpTypePointer StorageBuffer %uint
    %first = OpVariable %buffer StorageBuffer  %second = OpVariable %buffer StorageBuffer
    %signature = OpTypeFunction %void";

/// Gives 1 for zero; otherwise it stores its first argument through its second, and gives twice that.
const HELPER: &str = "%helper = OpFunction %uint None %helper_type
    %given = OpFunctionParameter %uint  %place = OpFunctionParameter %local
    %helper_start = OpLabel  %is_zero = OpIEqual %bool %given 0u
    OpSelectionMerge %late None  OpBranchConditional %is_zero %early %late
    %early = OpLabel  OpReturnValue 1u
    %late = OpLabel  OpStore %place %given  %twice = OpIAdd %uint %given %given  OpReturnValue %twice  OpFunctionEnd";

const SHADER: &str = "OpCapability Shader  %std = OpExtInstImport \"GLSL.std.450\"  OpMemoryModel Logical GLSL450";

/// The text before the types, the declarations after them, the function's head and its end.
fn frame(kind: &str) -> [String; 4] {
    let main = "%f = OpFunction %void None %signature";
    let parameters = |list: &[(&str, &str)]| -> String {
        list.iter().map(|(name, ty)| format!(" %{name} = OpFunctionParameter %{ty}")).collect()
    };
    match kind {
        "compute" => [
            format!(
                "{SHADER} OpEntryPoint GLCompute %f \"f\" %first %second %id  OpExecutionMode %f LocalSize 1 1 1
                 OpDecorate %id BuiltIn GlobalInvocationId {BUFFER_DECORATIONS}"
            ),
            format!("{BUFFERS} %id_pointer = OpTypePointer Input %uvec3  %id = OpVariable %id_pointer Input"),
            main.into(),
            "OpReturn".into(),
        ],
        "fragment" => [
            format!(
                "{SHADER} OpEntryPoint Fragment %f \"f\" %first %second %in %out %texture  OpExecutionMode %f OriginUpperLeft
                 OpDecorate %in Location 0  OpDecorate %out Location 0 {BUFFER_DECORATIONS}
                 OpDecorate %texture DescriptorSet 0  OpDecorate %texture Binding 2"
            ),
            format!(
                "{BUFFERS} %in_pointer = OpTypePointer Input %float  %in = OpVariable %in_pointer Input
                 %out_pointer = OpTypePointer Output %float  %out = OpVariable %out_pointer Output
                 %image = OpTypeImage %float 2D 0 0 0 1 Unknown  %sampled = OpTypeSampledImage %image
                 %vec4 = OpTypeVector %float 4  %handle = OpTypePointer UniformConstant %sampled
                 %texture = OpVariable %handle UniformConstant"
            ),
            main.into(),
            "OpReturn".into(),
        ],
        "kernel" => [
            "OpCapability Kernel  OpCapability Addresses  OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %f \"f\""
                .into(),
            "%cell = OpTypePointer CrossWorkgroup %uint  %byte = OpTypePointer CrossWorkgroup %uchar
             %slot = OpTypePointer Function %cell  %signature = OpTypeFunction %void %cell %cell %uint %uint"
                .into(),
            main.to_owned() + &parameters(&[("p", "cell"), ("q", "cell"), ("x", "uint"), ("y", "uint")]),
            "OpReturn".into(),
        ],
        result => [
            format!("OpCapability Linkage {SHADER} OpDecorate %f LinkageAttributes \"f\" Export"),
            format!("%signature = OpTypeFunction %{result} %uint %uint %float %float %float"),
            format!("%f = OpFunction %{result} None %signature")
                + &parameters(&[("x", "uint"), ("y", "uint"), ("a", "float"), ("b", "float"), ("c", "float")]),
            "OpReturnValue %r".into(),
        ],
    }
}

pub fn words(notation: &str) -> Vec<u32> {
    let (kind, body) = notation.split_once(':').unwrap();
    let [head, declarations, function, end] = frame(kind);
    let spelt = |line: &str| if line.contains(" = ") { line.replacen(" = ", " = Op", 1) } else { format!("Op{line}") };
    let lines = body.split(';').map(str::trim).filter(|line| !line.is_empty()).map(spelt);
    let (decorations, body): (Vec<String>, Vec<String>) = lines.partition(|line| line.starts_with("OpDecorate"));
    let code = format!("{function} %start = OpLabel {} {end} OpFunctionEnd {HELPER}", body.join("\n"));

    let mut constants = BTreeSet::new();
    let named = code.split_whitespace().map(|word| match word.split_at(word.len() - 1) {
        (number, suffix @ ("u" | "f")) if number.parse::<f64>().is_ok() => {
            let (name, ty) = (format!("%k{}", word.replace('.', "_").replace('-', "n")), ["uint", "float"]);
            constants.insert(format!("{name} = OpConstant %{} {number}\n", ty[usize::from(suffix == "f")]));
            name
        }
        _ => word.into(),
    });
    let code = named.collect::<Vec<_>>().join(" ");
    let text = format!(
        "OpCapability Int8 {head} OpDecorate %spec SpecId 3 {} {TYPES} {declarations} {} {code}",
        decorations.join("\n"),
        String::from_iter(constants)
    );
    crate::assemble(&text, &Default::default()).unwrap_or_else(|error| panic!("{notation}: {error}"))
}

/// A fragment shader that writes a lane of the texel that this instruction reads at `%a` and `second`.
pub fn sampling(op: &str, second: &str, operands: &str) -> String {
    format!(
        "fragment: %a = Load %float %in; %copy = Select %float %yes %a 1f; %at = CompositeConstruct %vec2 %a {second};
         %s = Load %sampled %texture; %texel = {op} %vec4 %s %at {operands}; %r = CompositeExtract %float %texel 1;
         Store %out %r"
    )
}
