// The package's functions, as the checkout has them built.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import * as spvlab from "spvlab";
import { ALTERED, INVALID, SHADER, errorOf, testModule } from "./support.js";

const { assemble, catalog, check, disassemble, grammar, optimize, optimizeFlags, run, validate } = spvlab;
const binary = assemble(SHADER);
/** @param {string} name */
const vulkanCase = (name) => assemble(testModule(`cases/${name}`), { targetEnv: "vulkan1.1" });

test("each call is judged by its own flags, whatever the last one had", () => {
  const verdicts = ["spv1.6", "spv1.6", "opencl1.2", "spv1.6"].map((env) => {
    return validate(assemble(SHADER), { flags: [`--target-env=${env}`] }).valid;
  });
  assert.deepEqual(verdicts, [true, true, false, true]);
  for (let tries = 0; tries < 2; tries++)
    assert.equal(errorOf(() => validate(SHADER, { flags: ["--no"] })).kind, "usage");
});

test("every form of input is the same module", () => {
  const padded = new Uint8Array(binary.byteLength + 2);
  padded.set(new Uint8Array(binary.buffer), 1);
  const forms = {
    text: SHADER,
    "text from Windows": Buffer.from(`\ufeff${SHADER.replaceAll("\n", "\r\n")}`, "utf16le"),
    "array of hex": `{ ${Array.from(binary, (word) => `0x${word.toString(16).padStart(8, "0")}`).join(", ")} }`,
    buffer: /** @type {ArrayBuffer} */ (binary.buffer),
    "unaligned view": padded.subarray(1, -1),
    "other byte order": Buffer.from(binary.buffer.slice(0)).swap32(),
    "other realm": runInNewContext("Uint32Array.from(words).buffer", { words: binary }),
  };
  for (const [name, form] of Object.entries(forms)) assert.equal(disassemble(form), disassemble(binary), name);
});

test("typed options reach the assembler and the disassembler", () => {
  assert.equal(assemble(SHADER, { targetEnv: "vulkan1.1" })[1], 0x10300);
  const words = assemble("%7 = OpTypeVoid", { preserveNumericIds: true });
  assert.equal(disassemble(words, { rawId: true, noHeader: true, noIndent: true }), "%7 = OpTypeVoid\n");
});

test("disassemble prints structured code when asked", () => {
  assert.match(disassemble(binary, { code: true }), /void main\(\) \{.*if \(.*\} else \{/s);
});

test("validate returns what is wrong, with its place", () => {
  assert.deepEqual(validate(SHADER, { targetEnv: "vulkan1.3" }), { valid: true, diagnostics: [] });
  const { valid, diagnostics } = validate(INVALID);
  assert.equal(valid, false);
  assert.match(INVALID.split("\n")[Number(diagnostics[0].line) - 1], /OpStore %first %large/);
  assert.equal(validate(binary.subarray(0, 3)).valid, false);
});

test("optimize gives a smaller, valid module in an array of its own", () => {
  const { binary: optimized, stats } = optimize(binary);
  assert.equal(validate(optimized).valid, true);
  assert.doesNotMatch(disassemble(optimized), /OpBitwiseXor|OpFunctionCall/);
  assert.deepEqual([stats.before.bytes, stats.after.bytes], [binary.byteLength, optimized.buffer.byteLength]);
  assert.ok(stats.after.instructions < stats.before.instructions);
});

test("the level is -O unless an option chooses the passes", () => {
  assert.deepEqual(optimizeFlags({ fp: "strict", level: undefined }), ["-O", "--fp=strict"]);
  assert.deepEqual(optimizeFlags({ level: "Os", flags: ["--strip-debug"] }), ["-Os", "--strip-debug"]);
  assert.match(disassemble(optimize(binary, { passes: [] }).binary), /OpBitwiseXor/);
});

test("specialization constants can be set and frozen", () => {
  /** @param {spvlab.OptimizeOptions} options */
  const text = (options) => disassemble(optimize(binary, { specConstants: { 5: 77 }, ...options }).binary);
  assert.match(text({}), /OpSpecConstant %uint 77/);
  assert.match(text({ freezeSpecConstants: [4] }), /OpSpecConstant %uint 77/);
  assert.match(text({ freezeSpecConstants: [5] }), /OpConstant %uint 77/);
  assert.match(text({ freezeSpecConstants: true }), /OpConstant %uint 77/);
});

test("a pass can be disabled, and a goal reaches a level's passes", () => {
  const names = (/** @type {spvlab.OptimizeOptions} */ options) =>
    spvlab.trace(SHADER, options).passes.map(({ name }) => name);
  assert.ok(names({}).includes("simplify") && !names({ disable: ["simplify", "bitwise"] }).includes("simplify"));
  assert.throws(() => optimize(SHADER, { disable: ["simplfy"] }), /did you mean `simplify`/);
  assert.ok(optimizeFlags({ goal: "size" }).includes("-Os"));
  assert.deepEqual(optimizeFlags({ passes: ["unroll"], goal: "size" }), ["--goal=size", "--unroll"]);
});

test("legalizeHlsl mends a front end's output, or says why it cannot", () => {
  const illegal = vulkanCase("legalize/material-dxc");
  const isLegal = (/** @type {Uint32Array} */ module) => validate(module, { targetEnv: "vulkan1.1" }).valid;
  assert.equal(isLegal(illegal), false);
  assert.equal(isLegal(optimize(illegal, { legalizeHlsl: true, passes: [] }).binary), true);
  const error = errorOf(() => optimize(vulkanCase("legalize/chosen-at-run-time"), { legalizeHlsl: true }));
  assert.equal(error.diagnostics[0].code, "hlsl.illegal");
});

test("forWebgpu reports the bindings that it moves", () => {
  const shader = vulkanCase("resources/webgpu-sampler");
  assert.equal(optimize(shader).movedBindings, undefined);
  const { movedBindings } = optimize(shader, { forWebgpu: true });
  assert.deepEqual(movedBindings, [{ name: "map_sampler", kind: "sampler", set: 0, from: 1, to: 257 }]);
  assert.deepEqual(spvlab.trace(shader, { forWebgpu: true }).movedBindings, movedBindings);
});

test("legalizing comes before the level, and preparing for WebGPU after it", () => {
  assert.deepEqual(optimizeFlags({ forWebgpu: true, legalizeHlsl: true }), ["--legalize-hlsl", "-O", "--for-webgpu"]);
});

test("a pass takes its value after its name", () => {
  const { binary: moved } = optimize(binary, { passes: ["switch-descriptorset=0:3"] });
  assert.match(disassemble(moved), /DescriptorSet 3/);
});

test("run takes inputs as values or as a file's text", () => {
  const expected = [{ name: "data", value: { 0: [20, 60] } }];
  assert.deepEqual(run(SHADER, { inputs: { data: [[20, 0]] } }).outputs, expected);
  assert.deepEqual(run(SHADER, { json: `{ "inputs": { "data": [[20, 0]] } }` }).outputs, expected);
  assert.notDeepEqual(run(SHADER, { inputs: { data: [[20, 0]] }, specConstants: { 5: 20 } }).outputs, expected);
});

test("run takes the numbers that JSON lacks", () => {
  const identity = `OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpName %x "x"  OpDecorate %f LinkageAttributes "f" Export
    %float = OpTypeFloat 32  %vector = OpTypeVector %float 4  %signature = OpTypeFunction %vector %vector
    %f = OpFunction %vector None %signature  %x = OpFunctionParameter %vector
    %start = OpLabel  OpReturnValue %x  OpFunctionEnd`;
  const { outputs } = run(identity, { inputs: { x: [-0, Infinity, -Infinity, NaN] } });
  assert.deepEqual(outputs[0].value, [-0, "inf", "-inf", "nan"]);
});

test("check tells an optimized module from an altered one", () => {
  assert.equal(check(SHADER, optimize(SHADER).binary).verdict, "same");
  const { verdict, entries } = check(SHADER, ALTERED);
  assert.equal(verdict, "different");
  const { runBefore, runAfter } = entries[0].counterexample ?? assert.fail("there is no counterexample");
  assert.notDeepEqual(run(SHADER, { flags: runBefore }).outputs, run(ALTERED, { flags: runAfter }).outputs);
});

test("the catalog's pipelines, environments and examples all work", () => {
  const { pipelines, passes, targetEnvs, rules } = catalog();
  assert.deepEqual(optimize(binary, { passes: pipelines.O }).binary, optimize(binary, { level: "O" }).binary);
  assert.deepEqual(
    optimize(binary, { passes: pipelines.Os, goal: "size" }).binary,
    optimize(binary, { level: "Os" }).binary,
  );
  assert.ok(passes.length > 0 && rules.length > 0 && targetEnvs.includes("vulkan1.3"));
  for (const { name } of passes) assert.ok(validate(optimize(binary, { passes: [name] }).binary).valid, name);
  for (const { name, example } of rules) assert.ok(validate(example).valid, name);
});

test("the grammar describes operands, masks and extended sets", () => {
  const { instructions, enums, extendedSets } = grammar();
  const load = instructions.find(({ name }) => name === "OpLoad");
  assert.deepEqual(load?.operands[1], { kind: "MemoryAccess", name: "", quantifier: "optional" });
  assert.equal(enums.MemoryAccess.mask, true);
  assert.equal(enums.MemoryAccess.enumerants.find(({ name }) => name === "Aligned")?.parameters.length, 1);
  assert.equal(extendedSets["GLSL.std.450"].find(({ name }) => name === "FMix")?.operands.length, 3);
});

/** @type {[kind: string, message: RegExp, work: () => unknown][]} */
const MISTAKES = [
  ["input", /OpCapabilty/, () => assemble("OpCapabilty Shader")],
  ["input", /line \d+/, () => optimize(INVALID)],
  ["input", /multiple of 4/, () => disassemble(new Uint8Array(binary.buffer, 0, 41))],
  ["input", /GLSL/, () => optimize("#version 450\nvoid main() {}")],
  ["input", /64 MiB/, () => optimize(new Uint32Array(17 << 20).fill(binary[0]))],
  ["input", /line \d+/, () => run(INVALID)],
  ["usage", /--no-such-pass/, () => optimize(binary, { passes: ["no-such-pass"] })],
  // @ts-expect-error
  ["usage", /the input must be a string.*not undefined/, () => validate()],
  // @ts-expect-error
  ["usage", /`after` must be .* type Promise/, () => check(binary, Promise.resolve(binary))],
  // @ts-expect-error
  ["usage", /the options must be an object/, () => optimize(binary, ["-O"])],
  // @ts-expect-error
  ["usage", /`targetenv` is not an option.*targetEnv/, () => validate(binary, { targetenv: "vulkan1.3" })],
  // @ts-expect-error
  ["usage", /`vulkan9` is not a target environment/, () => validate(binary, { targetEnv: "vulkan9" })],
  // @ts-expect-error
  ["usage", /`flags` must be an array/, () => optimize(binary, { flags: "-O" })],
  // @ts-expect-error
  ["usage", /true or false/, () => optimize(binary, { skipValidation: "no" })],
];

for (const [kind, message, work] of MISTAKES) {
  test(`a mistake throws, and the next call works: ${message}`, () => {
    const error = errorOf(work);
    assert.match(error.message, message);
    assert.equal(error.kind, kind);
    assert.deepEqual(assemble(SHADER), binary);
  });
}

test("inputForm gives the verdict that the other functions act on", () => {
  const array = `{ ${binary.join(", ")} }`;
  const forms = {
    binary: [binary, new Uint8Array(binary.buffer, 0, 22)],
    array: [array, `#if 0\n${SHADER}#endif\nconst int a[] = ${array};`, "{ 0x07230203, 0x1000g }"],
    assembly: [SHADER, "OpCapabilty Shader", "; 0x07230203 0x00010000"],
    other: ["", "Buy milk.", "#version 450\nOpResult r;", "// 0x07230203, 0x00010000"],
  };
  for (const [form, inputs] of Object.entries(forms)) {
    for (const input of inputs) assert.equal(spvlab.inputForm(input), form, String(input));
  }
  assert.equal(spvlab.textOf(Buffer.from("\ufeff\x1b[34mOpNop\x1b[0m\r\n", "utf16le")), "OpNop\n");
});

test("an error's message has its notes, and names a bad word", () => {
  assert.match(errorOf(() => assemble("#version 450")).message, /looks like GLSL.*\n.*compile it with `glslang/);
  assert.match(errorOf(() => assemble("{ 0x07230203, 0x1000g }")).message, /`0x1000g`/);
});

test("a typo hides no other error", () => {
  const { diagnostics } = errorOf(() => optimize(INVALID.replace("OpReturn\n", "OpRetrun\n")));
  assert.deepEqual(
    diagnostics.map(({ code }) => code),
    ["memory.type", "text.unknown-opcode"],
  );
});

test("check and run allow for the options of an optimization", () => {
  const optimizedWith = { flags: ["--set-spec-const-default-value=5:0", "--freeze-spec-const", "-O", "--strip-debug"] };
  const output = optimize(SHADER, optimizedWith).binary;
  assert.equal(check(SHADER, output).verdict, "different");
  assert.equal(check(SHADER, output, { optimizedWith }).verdict, "same");

  const options = { optimizedWith, inputsOf: SHADER, inputs: { data: [[2, 0]] }, entry: spvlab.entries(output)[0] };
  for (const module of [SHADER, output]) {
    assert.deepEqual(
      run(module, options).outputs.map(({ name, value }) => [name, Object.values(value ?? {})]),
      [["data", [[2, 6]]]],
    );
  }
  assert.deepEqual(spvlab.entries(SHADER), ["main"]);
});
