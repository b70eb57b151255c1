// Compares `spvlab reduce` with spirv-reduce on faults planted in real shaders.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE = `usage: node scripts/measure-reduce.mjs [OPTIONS] FOLDER

Plants each fault in the largest shader that shows it and has no fault yet, reduces that with both tools, and prints a
table. A shader on which spirv-reduce leaves no result is named, and the next is taken. It fails if spvlab ends larger,
or runs the test as often. SPIRV-Tools and GNU grep must be on PATH. SPVLAB names the command (default: spvlab).

  --kind KIND     only the faults that are a "crash", or a "miscompile"
  --max-bytes N   only shaders of up to N bytes`;

const SPVLAB = process.env["SPVLAB"] ?? "spvlab";
const ENVIRONMENT = ["--target-env", "vulkan1.3"];
const HEADER_WORDS = 5;

/**
 * A compiler that crashes on a pattern in the disassembly.
 * @param {string} pattern
 */
const crash = (pattern) => `spirv-dis --raw-id "$1" | grep -Pzq '(?s)${pattern}'`;

/**
 * A compiler that confuses two operations, in a way that changes the results.
 * @param {string} right
 * @param {string} wrong
 */
const miscompile = (right, wrong) => `spirv-dis --raw-id "$1" > right.spvasm
grep -q ' ${right} ' right.spvasm || exit 1
sed 's/ ${right} / ${wrong} /' right.spvasm > wrong.spvasm
"$SPVLAB" check --max-steps 200000 --trials 16 right.spvasm wrong.spvasm > /dev/null 2>&1
test $? = 1`;

/** @param {string} opcode */
const inLoop = (opcode) => String.raw`OpLoopMerge (%\d+) (?:(?!\1 = OpLabel).)*?${opcode}`;

/** @type {[name: string, script: string][]} */
const CRASHES = [
  ["Crash on `Pow`", crash(" Pow ")],
  ["Crash on a sample in a loop", crash(inLoop("OpImageSample"))],
  ["Crash on a loop in a loop", crash(inLoop("OpLoopMerge"))],
  ["Crash on a negated dot product", crash(String.raw`(%\d+) = OpDot .*OpFNegate \S+ \1\n`)],
  ["Crash on a barrier after a branch", crash("OpBranchConditional.*OpControlBarrier")],
];

/** @type {[name: string, script: string][]} */
const MISCOMPILES = [
  ["`OpFSub` adds", miscompile("OpFSub", "OpFAdd")],
  ["`FMax` takes the least", miscompile("FMax", "FMin")],
  ["`OpSLessThan` includes equality", miscompile("OpSLessThan", "OpSLessThanEqual")],
  ["`Cross` reflects", miscompile("Cross", "Reflect")],
  ["`OpFDiv` multiplies", miscompile("OpFDiv", "OpFMul")],
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { kind: { type: "string" }, "max-bytes": { type: "string" } },
});
const faults = { all: [...CRASHES, ...MISCOMPILES], crash: CRASHES, miscompile: MISCOMPILES }[values.kind ?? "all"];
if (positionals[0] === undefined || faults === undefined) {
  console.error(USAGE);
  process.exit(2);
}
const folder = resolve(positionals[0]);
const scratch = mkdtempSync(join(tmpdir(), "measure-reduce-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const [TEST, RUNS, OUTPUT] = [join(scratch, "test.sh"), join(scratch, "runs"), join(scratch, "reduced.spv")];
const spvlab = SPVLAB.includes("/") ? resolve(SPVLAB) : SPVLAB;

/**
 * @param {string} program
 * @param {string[]} args
 */
function succeeds(program, args) {
  const env = { ...process.env, SPVLAB: spvlab };
  const { error, status } = spawnSync(program, args, { cwd: scratch, env, stdio: "ignore" });
  if (error) throw error;
  return status === 0;
}

/** @param {string} path */
function instructions(path) {
  const bytes = readFileSync(path);
  let count = 0;
  for (let at = HEADER_WORDS * 4; at < bytes.length; at += bytes.readUInt16LE(at + 2) * 4) count++;
  return count;
}

/**
 * Runs a reducer. There is no result unless it leaves a valid module that still shows the fault.
 * @param {string} program
 * @param {string[]} args
 * @param {string[]} validity
 */
function reduce(program, args, validity) {
  writeFileSync(RUNS, "");
  rmSync(OUTPUT, { force: true });
  // spirv-reduce fails at its step limit, but still leaves its best.
  const isComplete = succeeds(program, [...args, "-o", OUTPUT, "--", TEST]);
  const runs = statSync(RUNS).size;
  if (!succeeds("spirv-val", [...validity, OUTPUT]) || !succeeds(TEST, [OUTPUT])) return undefined;
  return { size: instructions(OUTPUT), runs, mark: isComplete ? "" : " (stopped)" };
}

/** @param {string} path */
const showsFault = (path) => succeeds(TEST, [path]) && succeeds("spirv-val", [...ENVIRONMENT, path]);

const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".spv"));
const isSmallEnough = (/** @type {string} */ path) => statSync(path).size <= Number(values["max-bytes"] ?? Infinity);
const paths = names
  .sort()
  .map((name) => join(folder, name))
  .filter(isSmallEnough);
const unused = new Set(paths.sort((a, b) => statSync(b).size - statSync(a).size));

/** Reduces the largest shader that shows the current fault, and that spirv-reduce can reduce. */
function compare() {
  for (const shader of unused) {
    if (!showsFault(shader)) continue;
    const ours = reduce(spvlab, ["reduce", ...ENVIRONMENT, shader], ENVIRONMENT);
    if (!ours) throw new Error(`spvlab left no result for ${shader}`);
    const theirs = reduce("spirv-reduce", [shader], []);
    unused.delete(shader);
    if (theirs) return { shader, ours, theirs };
    console.error(`spirv-reduce left no result for ${relative(folder, shader)}; spvlab left ${ours.size} instructions`);
  }
  throw new Error(`too few shaders in ${folder} show the fault`);
}

console.log("| Fault | Shader | Instructions | spvlab | spirv-reduce | Runs by spvlab | Runs by spirv-reduce |");
console.log("| --- | --- | --- | --- | --- | --- | --- |");
for (const [name, script] of faults) {
  writeFileSync(TEST, `#!/bin/sh\necho >> runs\n${script}\n`, { mode: 0o755 });
  const { shader, ours, theirs } = compare();
  const sizes = [instructions(shader), ours.size, theirs.size];
  const row = [name, relative(folder, shader), ...sizes, ours.runs + ours.mark, theirs.runs + theirs.mark];
  console.log(`| ${row.join(" | ")} |`);
  if (ours.size > theirs.size || ours.runs >= theirs.runs) process.exitCode = 1;
}
