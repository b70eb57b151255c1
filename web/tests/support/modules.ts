/** Inputs on which any sound optimizer does something that a test can look for. */

/** `%dead` goes, `%zero` folds, `%kept` stays, and the loop cannot go. */
export const SHADER = `OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
%file = OpString "shader.frag"
OpDecorate %in Location 0
OpDecorate %in Flat
OpDecorate %out Location 0
OpDecorate %scale SpecId 7
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%main_type = OpTypeFunction %void
%in_uint = OpTypePointer Input %uint
%out_uint = OpTypePointer Output %uint
%two = OpConstant %uint 2
%scale = OpSpecConstant %uint 3
%in = OpVariable %in_uint Input
%out = OpVariable %out_uint Output
%main = OpFunction %void None %main_type
%entry = OpLabel
%x = OpLoad %uint %in
OpLine %file 12 1
%dead = OpIMul %uint %x %x
OpNoLine
%zero = OpBitwiseXor %uint %x %x
%start = OpBitwiseOr %uint %zero %x
OpBranch %loop
%loop = OpLabel
%rest = OpPhi %uint %start %entry %half %again
%more = OpUGreaterThan %bool %rest %two
OpLoopMerge %done %again None
OpBranchConditional %more %again %done
%again = OpLabel
%half = OpShiftRightLogical %uint %rest %two
OpBranch %loop
%done = OpLabel
%kept = OpIMul %uint %rest %scale
OpStore %out %kept
OpReturn
OpFunctionEnd
`;

/** Valid SPIR-V that Vulkan refuses, as an integer input must be Flat. */
export const NOT_FOR_VULKAN = SHADER.replace("OpDecorate %in Flat\n", "");

/** Under Vulkan, valid only with `--scalar-block-layout`: a vector straddles a boundary of 16 bytes. */
export const SCALAR_LAYOUT = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpMemberDecorate %Data 1 Offset 12
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%main_type = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%Data = OpTypeStruct %uvec3 %uvec3
%to_Data = OpTypePointer StorageBuffer %Data
%to_uvec3 = OpTypePointer StorageBuffer %uvec3
%one = OpConstant %uint 1
%data = OpVariable %to_Data StorageBuffer
%main = OpFunction %void None %main_type
%entry = OpLabel
%member = OpAccessChain %to_uvec3 %data %one
%old = OpLoad %uvec3 %member
%new = OpIAdd %uvec3 %old %old
OpStore %member %new
OpReturn
OpFunctionEnd
`;

export const lineOf = (text: string, part: string) => text.split("\n").findIndex((line) => line.includes(part)) + 1;

/** A fragment shader of about this many instructions, with calls, locals, branches and things to fold. */
export function generatedShader(instructions: number): string {
  const [head] = SHADER.split("%main = OpFunction");
  const steps = Array.from({ length: Math.round((instructions - 35) / 15) }, (_, index) => index);
  const body = steps.map(
    (n) => `%a${n} = OpLoad %uint %sum
%b${n} = OpFunctionCall %uint %mix %a${n}
%c${n} = OpBitwiseXor %uint %a${n} %a${n}
%d${n} = OpBitwiseOr %uint %b${n} %c${n}
%e${n} = OpIAdd %uint %d${n} %k${n}
OpStore %sum %e${n}
%f${n} = OpULessThan %bool %e${n} %x
OpSelectionMerge %join${n} None
OpBranchConditional %f${n} %then${n} %join${n}
%then${n} = OpLabel
%g${n} = OpIMul %uint %e${n} %scale
OpStore %sum %g${n}
OpBranch %join${n}
%join${n} = OpLabel
`,
  );
  const constants = steps.map((n) => `%k${n} = OpConstant %uint ${Math.imul(n + 5, 2654435761) >>> 0 || 5}\n`);
  return `${head}${constants.join("")}%local_uint = OpTypePointer Function %uint
%mix_type = OpTypeFunction %uint %uint
%mix = OpFunction %uint None %mix_type
%value = OpFunctionParameter %uint
%mix_entry = OpLabel
%shifted = OpShiftRightLogical %uint %value %two
%mixed = OpBitwiseXor %uint %value %shifted
OpReturnValue %mixed
OpFunctionEnd
%main = OpFunction %void None %main_type
%entry = OpLabel
%sum = OpVariable %local_uint Function
%x = OpLoad %uint %in
OpStore %sum %x
${body.join("")}%result = OpLoad %uint %sum
OpStore %out %result
OpReturn
OpFunctionEnd
`;
}
