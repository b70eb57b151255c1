// `draw`, on a shader whose every pixel is known.
import assert from "node:assert/strict";
import { test } from "node:test";
import { draw } from "spvlab";
import { errorOf, testModule } from "./support.js";

/** @param {string} ending what follows the store of (u, v, the pixel's x, `level`) */
const shader = (ending = "OpReturn") => `OpCapability Shader  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %uv %place %color %push  OpExecutionMode %main OriginUpperLeft
  OpName %uv "uv"  OpName %push "push"  OpMemberName %block 0 "level"
  OpDecorate %uv Location 0  OpDecorate %color Location 0  OpDecorate %place BuiltIn FragCoord
  OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0
  %void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %float = OpTypeFloat 32
  %vec2 = OpTypeVector %float 2  %vec4 = OpTypeVector %float 4  %block = OpTypeStruct %float  %one = OpConstant %float 1
  %in2 = OpTypePointer Input %vec2  %in4 = OpTypePointer Input %vec4  %out = OpTypePointer Output %vec4
  %pushed = OpTypePointer PushConstant %block  %push = OpVariable %pushed PushConstant
  %uv = OpVariable %in2 Input  %place = OpVariable %in4 Input  %color = OpVariable %out Output
  %main = OpFunction %void None %fn  %entry = OpLabel
  %at = OpLoad %vec2 %uv  %pixel = OpLoad %vec4 %place  %x = OpCompositeExtract %float %pixel 0
  %all = OpLoad %block %push  %level = OpCompositeExtract %float %all 0
  %value = OpCompositeConstruct %vec4 %at %x %level  OpStore %color %value
  ${ending}  OpFunctionEnd`;

test("each pixel has its own inputs, and the uniforms that were given", () => {
  const { colors, uniforms } = draw(shader(), { size: 4, start: 2, inputs: { "push.level": 7 } });
  const expected = [2, 3].flatMap((y) => [0, 1, 2, 3].flatMap((x) => [(x + 0.5) / 4, (y + 0.5) / 4, x + 0.5, 7]));
  assert.deepEqual([...colors], expected);
  assert.deepEqual(uniforms, [{ name: "push.level", value: 7 }]);
});

test("an input that is given does not vary", () => {
  const { colors } = draw(shader(), { size: 2, inputs: { uv: [3, 4] } });
  assert.deepEqual([...colors.subarray(0, 2), ...colors.subarray(12, 14)], [3, 4, 3, 4]);
});

test("discarded pixels are told apart", () => {
  const ending = `%right = OpFOrdGreaterThan %bool %x %one  OpSelectionMerge %end None
    OpBranchConditional %right %gone %end  %gone = OpLabel  OpKill  %end = OpLabel  OpReturn`;
  assert.deepEqual([...draw(shader(ending), { size: 2 }).discarded], [0, 1, 0, 1]);
});

test("a shader that never ends leaves the picture undefined, and says why", () => {
  const ending = "OpBranch %top  %top = OpLabel  OpLoopMerge %end %top None  OpBranch %top  %end = OpLabel  OpReturn";
  const { colors, diagnostics } = draw(shader(ending), { flags: ["--max-steps=1000"] });
  assert.deepEqual([colors.every(Number.isNaN), diagnostics.map(({ code }) => code)], [true, ["run.budget"]]);
});

test("what cannot be drawn is refused", () => {
  assert.match(errorOf(() => draw(testModule("fixtures/lit.vert"))).message, /not a fragment shader/);
  for (const area of [{ size: 3 }, { size: 0 }, { size: 2048 }, { start: 4, end: 2 }, { end: 66 }])
    assert.equal(errorOf(() => draw(shader(), area)).kind, "usage");
});
