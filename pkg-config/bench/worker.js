// Measures the installed package at one job, and prints what the Rust benchmark's worker prints, with the time to load.
// It is copied beside the installed tarball, so that "spvlab" is that copy.
// usage: node worker.js opt|val ROUNDS FOLDER
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

const [job, rounds, folder] = process.argv.slice(2);

/**
 * The CPU time of the whole process: the compiler's and the collector's threads count against us.
 * @param {() => unknown} work
 */
async function cpuSeconds(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return result ? (user + system) / 1e6 : null;
}

/** @type {typeof import("spvlab")} */
let spvlab;
const loadSeconds = await cpuSeconds(async () => {
  spvlab = await import("spvlab");
  return spvlab.assemble("OpCapability Shader");
});

/** @param {Uint8Array} bytes */
function perform(bytes) {
  if (job === "val") return spvlab.validate(bytes, { flags: ["--scalar-block-layout"] }).valid;
  try {
    return spvlab.optimize(bytes, { flags: ["-O", "--skip-validation"] });
  } catch {
    return false;
  }
}

const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".spv"));
/** @type {Record<string, number | null>} */
const seconds = {};
for (let round = 0; round < Number(rounds); round++) {
  for (const path of names.sort().map((name) => join(folder, name))) {
    const bytes = readFileSync(path);
    const taken = await cpuSeconds(() => perform(bytes));
    seconds[path] = taken === null ? null : Math.min(taken, seconds[path] ?? Infinity);
  }
}
console.log(JSON.stringify({ seconds, peakBytes: process.resourceUsage().maxRSS * 1024, loadSeconds }));
