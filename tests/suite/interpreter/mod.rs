//! `run` and `check`.

mod command;
mod guided;
mod planted;
mod promises;
mod running;
mod stages;

use serde_json::Value;
use spvlab::{Error, RunOptions};

/// Types and constants that any test may use.
const COMMON: &str = "
    %void = OpTypeVoid  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %uvec3 = OpTypeVector %uint 3  %vec2 = OpTypeVector %float 2  %vec4 = OpTypeVector %float 4
    %u0 = OpConstant %uint 0  %u1 = OpConstant %uint 1  %u2 = OpConstant %uint 2  %u3 = OpConstant %uint 3
    %u4 = OpConstant %uint 4  %f0 = OpConstant %float 0  %f1 = OpConstant %float 1  %f3 = OpConstant %float 3";

#[derive(Clone, Copy)]
enum Kind {
    /// An exported function of a shader library, or a kernel library, of `%x` and `%y` of this type.
    Function(&'static str),
    KernelFunction(&'static str),
    /// Four invocations, which have their number in `%me`, and the buffers `%a` and `%b` of `%uint`.
    Compute,
    /// Has the input `%uv` in `%at`, the texture `%texture` and the output `%color`.
    Fragment,
}

/// A module around `body`. Lines may begin with `@` to go among the decorations, or with `!` among the types.
fn module(kind: Kind, body: &str) -> String {
    let section = |mark: Option<char>| {
        let mark_of = |line: &str| line.chars().next().filter(|first| "@!".contains(*first));
        let lines = body.lines().map(str::trim).filter(|line| mark_of(line) == mark);
        lines.map(|line| line.trim_start_matches(['@', '!'])).collect::<Vec<_>>().join("\n")
    };
    let (notes, types, code) = (section(Some('@')), section(Some('!')), section(None));
    let shader = "OpCapability Shader  OpCapability GroupNonUniformArithmetic  OpCapability DemoteToHelperInvocation
        OpCapability DerivativeControl
        %std = OpExtInstImport \"GLSL.std.450\"  OpMemoryModel Logical GLSL450";
    let kernel = "OpCapability Kernel  OpCapability Addresses  OpCapability Float16Buffer  OpCapability Int64
        %std = OpExtInstImport \"OpenCL.std\"  OpMemoryModel Physical64 OpenCL";
    let main = "%signature = OpTypeFunction %void  %main = OpFunction %void None %signature  %start = OpLabel";
    match kind {
        Kind::Function(ty) | Kind::KernelFunction(ty) => {
            let (types, imports) = types.split_once("%import").map_or((&*types, String::new()), |(types, rest)| (types, format!("%import{rest}")));
            format!(
                "OpCapability Linkage  {}
                OpName %x \"x\"  OpName %y \"y\"  OpDecorate %f LinkageAttributes \"f\" Export  {notes}  {COMMON}
                {types}  %signature = OpTypeFunction {ty} {ty} {ty}  {imports}
                %f = OpFunction {ty} None %signature  %x = OpFunctionParameter {ty}  %y = OpFunctionParameter {ty}
                %start = OpLabel\n{code}\nOpReturnValue %r  OpFunctionEnd",
                if matches!(kind, Kind::Function(_)) { shader } else { kernel }
            )
        }
        Kind::Compute => format!(
            "{shader}  OpEntryPoint GLCompute %main \"main\" %index %a %b %shared  OpExecutionMode %main LocalSize 4 1 1
            OpName %a \"a\"  OpName %b \"b\"  OpMemberName %block 0 \"items\"
            OpDecorate %index BuiltIn LocalInvocationIndex  OpDecorate %items ArrayStride 4  OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0  OpDecorate %a DescriptorSet 0  OpDecorate %a Binding 0
            OpDecorate %b DescriptorSet 0  OpDecorate %b Binding 1  {notes}  {COMMON}
            %items = OpTypeRuntimeArray %uint  %block = OpTypeStruct %items  %buffer = OpTypePointer StorageBuffer %block
            %item = OpTypePointer StorageBuffer %uint  %input = OpTypePointer Input %uint
            %cell = OpTypePointer Workgroup %uint  %shared = OpVariable %cell Workgroup
            %index = OpVariable %input Input  %a = OpVariable %buffer StorageBuffer  %b = OpVariable %buffer StorageBuffer
            {types}  {main}  %me = OpLoad %uint %index
            %mine = OpAccessChain %item %a %u0 %me  %other = OpAccessChain %item %b %u0 %me\n{code}\nOpReturn  OpFunctionEnd"
        ),
        Kind::Fragment => format!(
            "{shader}  OpEntryPoint Fragment %main \"main\" %uv %color %texture  OpExecutionMode %main OriginUpperLeft
            OpName %uv \"uv\"  OpName %color \"color\"  OpName %texture \"texture\"  OpDecorate %uv Location 0
            OpDecorate %color Location 0  OpDecorate %texture DescriptorSet 0  OpDecorate %texture Binding 0  {notes}
            {COMMON}  %image = OpTypeImage %float 2D 0 0 0 1 Unknown  %sampled = OpTypeSampledImage %image
            %input = OpTypePointer Input %vec2  %output = OpTypePointer Output %vec4
            %bound = OpTypePointer UniformConstant %sampled  %texture = OpVariable %bound UniformConstant
            %uv = OpVariable %input Input  %color = OpVariable %output Output  {types}  {main}
            %at = OpLoad %vec2 %uv  %u = OpCompositeExtract %float %at 0  %t = OpLoad %sampled %texture\n{code}
            OpReturn  OpFunctionEnd"
        ),
    }
}

/// The outputs as one object.
fn run(text: &str, flags: &str) -> Result<Value, Error> {
    let execution = spvlab::run(text, &RunOptions::from_flags(flags.split_whitespace())?)?;
    Ok(Value::Object(execution.outputs.into_iter().map(|output| (output.name, output.value)).collect()))
}
