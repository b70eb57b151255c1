// Compares `spvlab val` with spirv-val on seeded mutants of valid modules, and fails if they differ too often.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";

const USAGE = `usage: node scripts/compare-validator.mjs [OPTIONS] INPUT...

An INPUT is a .spv file, a folder of them, or conformance records (.jsonl.gz), which bring their own environments.
spirv-val and spirv-as must be on PATH; SPVLAB names the command under test (default: spvlab).

  --count N          how many mutants (default: 4000)
  --seed N           the same seed gives the same mutants (default: 1)
  --target-env ENV   the environment of .spv files (default: spv1.6)
  --keep DIR         save the mutants on which the two differ`;

const MOST_WRONGLY_REFUSED = 0.001;
const MOST_WRONGLY_ACCEPTED = 0.01;
const MUTANTS_PER_DRAW = 10;
const HEADER_WORDS = 5;
const TIMEOUT_MS = 60_000;

/**
 * @typedef {number[]} Instruction An opcode, then its operands.
 * @typedef {(limit: number) => number} Random A whole number below the limit.
 * @typedef {{ name: string, flags: string[], read: () => Buffer }} Original
 * @typedef {{ verdict: "valid" | "invalid" | "crashed", reason: string }} Outcome
 */

/** @type {(seed: string) => Random} */
function seeded(seed) {
  let drawn = 0;
  return (limit) => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32LE() % limit;
}

/** @type {<T>(items: T[], random: Random) => T} */
const pick = (items, random) => /** @type {NonNullable<(typeof items)[0]>} */ (items[random(items.length)]);

/**
 * Each changes the instruction at `at`, or its place in `all`.
 * @type {Record<string, (all: Instruction[], at: number, chosen: Instruction, random: Random) => void>}
 */
const MUTATIONS = {
  operand(all, at, chosen, random) {
    // What a like instruction has in the same place is plausible, so it reaches the deeper rules.
    const position = 1 + random(Math.max(1, chosen.length - 1));
    const donors = random(2) ? all.filter((other) => other[0] === chosen[0]) : all.slice(Math.max(0, at - 20), at + 1);
    const donor = pick(donors, random);
    all[at] = chosen.with(Math.min(position, chosen.length - 1), donor[position] ?? pick(donor, random));
  },
  literal(all, at, chosen, random) {
    const position = Math.max(0, chosen.length - 1 - random(Math.min(3, chosen.length)));
    const word = chosen[position] ?? 0;
    all[at] = chosen.with(position, pick([word + 1, word - 1, word ^ (1 << random(12)), random(8)], random));
  },
  opcode(all, at, chosen, random) {
    const opcode = random(2) ? pick(all, random)[0] : (chosen[0] ?? 0) + pick([-3, -2, -1, 1, 2, 3], random);
    all[at] = chosen.with(0, opcode ?? 0);
  },
  dropped: (all, at) => void all.splice(at, 1),
  doubled: (all, at, chosen) => void all.splice(at, 0, chosen),
  moved(all, at, chosen, random) {
    all.splice(at, 1);
    all.splice(random(2) ? random(all.length) : Math.max(0, at + random(9) - 4), 0, chosen);
  },
};

/** @type {(bytes: Buffer) => { header: number[], instructions: Instruction[] }} */
function decode(bytes) {
  const words = Array.from({ length: bytes.length / 4 }, (_, index) => bytes.readUInt32LE(index * 4));
  const instructions = [];
  for (let at = HEADER_WORDS; at < words.length;) {
    const first = words[at] ?? 0;
    instructions.push([first & 0xffff, ...words.slice(at + 1, (at += first >>> 16))]);
  }
  return { header: words.slice(0, HEADER_WORDS), instructions };
}

/** @type {(header: number[], instructions: Instruction[]) => Uint32Array} */
function encode(header, instructions) {
  const words = instructions.flatMap((all) => all.with(0, (all.length << 16) | ((all[0] ?? 0) & 0xffff)));
  return Uint32Array.from(header.concat(words));
}

/** @type {(path: string, env: string) => Original[]} */
function originals(path, env) {
  if (statSync(path).isDirectory()) {
    const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".spv"));
    return names.toSorted().flatMap((name) => originals(join(path, name), env));
  }
  if (!path.endsWith(".jsonl.gz"))
    return [{ name: path, flags: ["--target-env", env], read: () => readFileSync(path) }];
  const records = gunzipSync(readFileSync(path)).toString().trim().split("\n");
  return records
    .map((line) => JSON.parse(line))
    .filter((record) => record.valid)
    .map((record) => ({
      name: record.id,
      flags: ["--target-env", record.env, ...record.flags],
      read: () =>
        spawnSync("spirv-as", ["--target-env", record.as_env, ...record.as_flags, "-", "-o", "-"], {
          input: record.text,
        }).stdout,
    }));
}

/** @type {(command: string, args: string[]) => Outcome} */
function judge(command, args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: "utf8", timeout: TIMEOUT_MS });
  if (error && "code" in error && error.code === "ENOENT") throw new Error(`${command} was not found`);
  const reason = (stderr || stdout).trim().split("\n")[0] ?? "";
  return { verdict: status === 0 ? "valid" : status === 1 ? "invalid" : "crashed", reason };
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "4000" },
    seed: { type: "string", default: "1" },
    "target-env": { type: "string", default: "spv1.6" },
    keep: { type: "string" },
  },
});
const count = Number(options.count);
const pool = positionals.flatMap((path) => originals(path, options["target-env"]));
if (pool.length === 0 || !(count > 0)) {
  console.error(USAGE);
  process.exit(2);
}

const random = seeded(options.seed);
const scratch = mkdtempSync(join(tmpdir(), "spvlab-"));
const file = join(scratch, "mutant.spv");
process.on("exit", () => rmSync(scratch, { recursive: true }));
const tally = { compared: 0, valid: 0, "wrongly refused": 0, "wrongly accepted": 0, crashed: 0 };

while (tally.compared < count) {
  if (pool.length === 0) throw new Error("spirv-val accepts none of the inputs");
  const original = pick(pool, random);
  const bytes = original.read();
  writeFileSync(file, bytes);
  if (judge("spirv-val", [...original.flags, file]).verdict !== "valid") {
    pool.splice(pool.indexOf(original), 1);
    continue;
  }
  const { header, instructions } = decode(bytes);
  for (let made = 0; made < MUTANTS_PER_DRAW && tally.compared < count; made++) {
    const [kind, mutate] = pick(Object.entries(MUTATIONS), random);
    const [mutant, at] = [[...instructions], random(instructions.length)];
    mutate(mutant, at, instructions[at] ?? [], random);
    const words = encode(header, mutant);
    if (bytes.equals(new Uint8Array(words.buffer))) continue;
    writeFileSync(file, words);
    const theirs = judge("spirv-val", [...original.flags, file]);
    // Where spirv-val crashes, there is no verdict to compare with; spvlab must still give one.
    const ours = judge(process.env.SPVLAB ?? "spvlab", ["val", ...original.flags, file]);
    if (theirs.verdict === "crashed" && ours.verdict !== "crashed") continue;
    tally.compared++;
    if (theirs.verdict === "valid") tally.valid++;
    if (ours.verdict === theirs.verdict && ours.verdict !== "crashed") continue;
    const miss =
      ours.verdict === "crashed" ? "crashed" : ours.verdict === "valid" ? "wrongly accepted" : "wrongly refused";
    tally[miss]++;
    console.log(
      `${tally.compared} ${miss}: ${original.name}, instruction ${at}, ${kind}\n  ${ours.reason || theirs.reason}`,
    );
    if (options.keep) {
      mkdirSync(options.keep, { recursive: true });
      copyFileSync(file, join(options.keep, `${tally.compared}-${basename(original.name, ".spv")}.spv`));
    }
  }
}

console.log(
  Object.entries(tally)
    .map(([what, number]) => `${number} ${what}`)
    .join(", "),
);
const passes =
  tally.crashed === 0 &&
  tally["wrongly refused"] <= MOST_WRONGLY_REFUSED * count &&
  tally["wrongly accepted"] <= MOST_WRONGLY_ACCEPTED * count;
process.exitCode = passes ? 0 : 1;
