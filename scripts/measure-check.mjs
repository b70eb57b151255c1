// Measures `spvlab check` on folders of modules: what it executes, its false alarms, what it catches, and its speed.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";

const USAGE = `usage: node scripts/measure-check.mjs [OPTIONS] JOB FOLDER...

  self      check each module against itself
  ours      against the output of spvlab opt -O
  theirs    against the output of spirv-opt -O, which must be on PATH
  planted   against copies with a wrong change, of each kind that applies
  speed     time a default check of each module against its -O output, natively and in wasm

Only valid modules with an entry point are taken. SPVLAB names the command (default: spvlab).
The first three fail on any alarm.

  --every N        take every Nth module
  --fragment       take only fragment shaders
  --fp MODE        for our optimizer and for check
  --package FILE   the npm package's entry for Node (default: dist/node.js)`;

const SPVLAB = process.env["SPVLAB"] ?? "spvlab";
const HEADER_WORDS = 5;
const [ENTRY_POINT, FUNCTION, STORE, BRANCH_CONDITIONAL] = [15, 54, 62, 250];
const FRAGMENT = 4;

/**
 * @typedef {{ name: string, bytes: Buffer }} Module
 * @typedef {{ name: string, verdict: string, inputs: number, withOutput: number, blocks: number,
 *   blocksReached: number, instructions: number, diagnostic?: { message: string } }} Entry
 * @typedef {{ verdict: string, entries: Entry[], file: string }} Report
 * @typedef {(body: Uint32Array[]) => Uint32Array[] | undefined} Plant Gives nothing where it does not apply.
 */

/** @type {(instruction: Uint32Array) => number} */
const opcode = (instruction) => (instruction[0] ?? 0) & 0xffff;

/** Copies of the module's instructions. @param {Buffer} bytes */
function instructionsOf(bytes) {
  const words = new Uint32Array(new Uint8Array(bytes).buffer);
  const instructions = [];
  for (let at = HEADER_WORDS, count = 1; at < words.length && count > 0; at += count) {
    count = (words[at] ?? 0) >>> 16;
    instructions.push(words.slice(at, at + count));
  }
  return instructions;
}

/** @type {(from: number, to: number, which: "every" | "one") => Plant} */
const replacing = (from, to, which) => (body) => {
  const found = body.filter((instruction) => opcode(instruction) === from);
  for (const instruction of which === "every" ? found : middleOf(found))
    instruction[0] = (instruction[0] ?? 0) - from + to;
  return found.length > 0 ? body : undefined;
};

/** @type {(found: Uint32Array[]) => Uint32Array[]} */
const middleOf = (found) => found.slice(found.length >> 1, (found.length >> 1) + 1);

/** @type {Record<string, Plant>} */
const PLANTS = {
  "every OpFAdd to OpFSub": replacing(129, 131, "every"),
  "one OpFAdd to OpFSub": replacing(129, 131, "one"),
  "one OpFMul to OpFDiv": replacing(133, 136, "one"),
  "one OpIAdd to OpISub": replacing(128, 130, "one"),
  "one OpSLessThan to OpSLessThanEqual": replacing(177, 179, "one"),
  "one OpFOrdLessThan to OpFOrdGreaterThan": replacing(184, 186, "one"),
  "one OpStore dropped"(body) {
    const [dropped] = middleOf(body.filter((instruction) => opcode(instruction) === STORE));
    return dropped && body.filter((instruction) => instruction !== dropped);
  },
  "one branch's targets swapped"(body) {
    const [branch] = middleOf(body.filter((instruction) => opcode(instruction) === BRANCH_CONDITIONAL));
    branch?.subarray(2, 4).reverse();
    return branch && body;
  },
};

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: "string", default: "1" },
    fragment: { type: "boolean", default: false },
    fp: { type: "string", default: "module" },
    package: { type: "string", default: "dist/node.js" },
  },
});
const fp = `--fp=${options.fp}`;
const scratch = mkdtempSync(join(tmpdir(), "measure-check-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** @type {(folder: string) => Module[]} */
function modulesIn(folder) {
  /** @type {(module: Module) => boolean} */
  const isTaken = ({ bytes }) =>
    instructionsOf(bytes).some((it) => opcode(it) === ENTRY_POINT && (!options.fragment || it[1] === FRAGMENT));
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".spv"));
  const all = names
    .toSorted()
    .map((name) => ({ name: name.replaceAll(/[\\/]/g, "-"), bytes: readFileSync(join(folder, name)) }));
  const invalid = invalidAmong(all);
  const taken = all.filter((module) => !invalid.has(module.name) && isTaken(module));
  return taken.filter((_, index) => index % Number(options.every) === 0);
}

/** Their names. @param {Module[]} modules */
function invalidAmong(modules) {
  const { stdout } = spawnSync(SPVLAB, ["val", "--json", save(modules)], { encoding: "utf8", maxBuffer: 1 << 30 });
  /** @type {{ valid: boolean, file: string }[]} */
  const verdicts = jsonLines(stdout);
  return new Set(verdicts.filter(({ valid }) => !valid).map(({ file }) => basename(file)));
}

/** @param {string} text */
const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A new folder that holds them. @param {Module[]} modules */
function save(modules) {
  const folder = mkdtempSync(join(scratch, "modules-"));
  for (const { name, bytes } of modules) writeFileSync(join(folder, name), bytes);
  return folder;
}

/** @type {(command: string, ...words: string[]) => string} */
function execute(command, ...words) {
  const { error, stdout, stderr } = spawnSync(command, words, { encoding: "utf8", maxBuffer: 1 << 30 });
  if (error) throw error;
  process.stderr.write(stderr);
  return stdout;
}

/** @type {(before: string, after: string) => Report[]} */
const check = (before, after) => jsonLines(execute(SPVLAB, "check", "--json", fp, before, after));

/** @type {(before: string) => string} */
function optimizedByUs(before) {
  execute(SPVLAB, "opt", "-O", fp, "--out-dir", `${before}-ours`, before);
  return `${before}-ours`;
}

/** @type {(before: string) => string} */
function optimizedByThem(before) {
  mkdirSync(`${before}-theirs`);
  for (const name of readdirSync(before))
    execute("spirv-opt", "-O", join(before, name), "-o", join(`${before}-theirs`, name));
  return `${before}-theirs`;
}

/** @type {(part: number, whole: number) => string} */
const share = (part, whole) => `${part} of ${whole} (${((100 * part) / Math.max(whole, 1)).toFixed(1)}%)`;

/** @type {<T>(items: T[], amount: (item: T) => number | boolean) => number} */
const total = (items, amount) => items.reduce((sum, item) => sum + Number(amount(item)), 0);

/** @type {(transform: (before: string) => string) => (modules: Module[]) => void} */
const against = (transform) => (modules) => {
  const before = save(modules);
  const reports = check(before, transform(before));
  for (const { file, entries } of reports) {
    for (const { name, verdict, diagnostic } of entries.filter((entry) => entry.verdict !== "same")) {
      console.log(`    ${verdict}: ${basename(file)} ${name} ${diagnostic?.message ?? ""}`);
    }
  }
  const entries = reports.flatMap((report) => report.entries);
  const alarms = total(reports, (report) => report.verdict === "different");
  console.log(
    `  modules wholly executed: ${share(
      total(reports, (report) => report.verdict === "same"),
      modules.length,
    )}`,
  );
  console.log(
    `  entries with a defined output: ${share(
      total(entries, (entry) => entry.withOutput > 0),
      entries.length,
    )}`,
  );
  console.log(
    `  blocks reached: ${share(
      total(entries, (entry) => entry.blocksReached),
      total(entries, (entry) => entry.blocks),
    )}`,
  );
  console.log(`  alarms: ${alarms}`);
  if (alarms > 0 || reports.length < modules.length) process.exitCode = 1;
};

/** A change that makes the module invalid is not counted. One that cannot be executed counts as missed. @param {Module[]} modules */
function planted(modules) {
  for (const [title, plant] of Object.entries(PLANTS)) {
    const changed = modules.flatMap(({ name, bytes }) => {
      const instructions = instructionsOf(bytes);
      const body = plant(
        instructions.splice(instructions.findIndex((instruction) => opcode(instruction) === FUNCTION)),
      );
      const parts = [...instructions, ...(body ?? [])].map((instruction) => new Uint8Array(instruction.buffer));
      return body ? [{ name, bytes: Buffer.concat([bytes.subarray(0, 4 * HEADER_WORDS), ...parts]) }] : [];
    });
    if (changed.length === 0) continue;
    const reports = check(
      save(modules.filter(({ name }) => changed.some((other) => other.name === name))),
      save(changed),
    );
    console.log(
      `  ${title}: caught in ${share(
        total(reports, (report) => report.verdict === "different"),
        reports.length,
      )}`,
    );
  }
}

/** @typedef {(before: string, after: string) => { report: Report, seconds: number }} Timed In CPU time. */

/** The time is a whole process's. @type {Timed} */
function timeNatively(before, after) {
  const words = ["-c", 'TIMEFORMAT="%3U %3S"; time "$@"', "bash", SPVLAB, "check", "--json", fp, before, after];
  const { stdout, stderr } = spawnSync("bash", words, { encoding: "utf8" });
  return { report: JSON.parse(stdout), seconds: total(stderr.split(" "), Number) };
}

/** Each time is the least of two. @param {Module[]} modules */
async function speed(modules) {
  const before = save(modules);
  const after = optimizedByUs(before);
  const wasm = await import(pathToFileURL(resolve(options.package)).href);
  /** @type {Timed} */
  const timeInWasm = (first, second) => {
    const start = process.cpuUsage();
    const report = wasm.check(readFileSync(first), readFileSync(second), { flags: [fp] });
    const { user, system } = process.cpuUsage(start);
    return { report, seconds: (user + system) / 1e6 };
  };
  for (const [host, time] of Object.entries({ native: timeNatively, wasm: timeInWasm })) {
    const runs = modules.map(({ name }) => {
      const once = () => time(join(before, name), join(after, name));
      const { report, seconds } = once();
      return {
        seconds: Math.min(seconds, once().seconds),
        instructions: total(report.entries, (entry) => entry.instructions),
      };
    });
    const times = runs.map((run) => 1000 * run.seconds).toSorted((a, b) => a - b);
    const [median, high] = [0.5, 0.9].map((rank) => times[Math.floor(rank * times.length)]?.toFixed(0));
    const rate = total(runs, (run) => run.instructions) / total(runs, (run) => run.seconds) / 1e6;
    console.log(
      `  ${host}: ${rate.toFixed(0)} million instructions a second; median ${median} ms, 90th percentile ${high} ms`,
    );
  }
  const alike = modules.flatMap(({ name, bytes }) => {
    const { status, stdout } = spawnSync(SPVLAB, ["run", "--json", join(before, name)], { maxBuffer: 1 << 30 });
    return status === 0 ? [isDeepStrictEqual(JSON.parse(String(stdout)).outputs, wasm.run(bytes).outputs)] : [];
  });
  console.log(`  run gives the same outputs in both: ${share(total(alike, Boolean), alike.length)}`);
}

/** @type {Record<string, (modules: Module[]) => void | Promise<void>>} */
const JOBS = {
  self: against((before) => before),
  ours: against(optimizedByUs),
  theirs: against(optimizedByThem),
  planted,
  speed,
};

const [jobName = "", ...folders] = positionals;
const job = JOBS[jobName];
if (!job || folders.length === 0) {
  console.error(USAGE);
  process.exit(2);
}
for (const folder of folders) {
  console.log(folder);
  await job(modulesIn(folder));
}
