// Times the packed package in Node against native, in-process SPIRV-Tools. docs/benchmarks.md gives the method.
// usage: node pkg-config/bench/versus.js [--rounds N] FOLDER...
import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fail, outputOf, run } from "../scripts/shell.js";
import { installTarball, node } from "../tests/support.js";

/** @typedef {{ seconds: Record<string, number | null>, peakBytes: number, loadSeconds: number }} Measurement */

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "3" } },
  allowPositionals: true,
});
if (positionals.length === 0) fail("name one or more folders of .spv files");

// Only SPIRV-Tools' own library is timed in that program, so it need not be optimized.
const PEER = ["bench", "--quiet", "--profile", "dev", "--bench", "versus"];
run("cargo", [...PEER, "--no-run"]);
const { project } = installTarball();
copyFileSync(new URL("worker.js", import.meta.url), join(project, "worker.js"));

console.log("| Job | Folder | Modules | Node ms | SPIRV-Tools ms | Ratio | Node MiB | SPIRV-Tools MiB | Load ms |");
console.log(`|${" --- |".repeat(9)}`);
for (const job of ["opt", "val"]) {
  for (const name of positionals) {
    const folder = resolve(name);
    const alone = ["--alone", "spirv-tools", "--only", job, "--rounds", values.rounds, folder];
    /** @type {Measurement[]} */
    const sides = [
      JSON.parse(node(project, "worker.js", job, values.rounds, folder)),
      JSON.parse(
        outputOf("cargo", [...PEER, "--", ...alone]) ?? fail(`cargo ${PEER.join(" ")} -- ${alone.join(" ")} failed`),
      ),
    ];
    const modules = Object.keys(sides[0].seconds).filter((path) => {
      const isTaken = sides.every(({ seconds }) => typeof seconds[path] === "number");
      if (!isTaken) console.error(`left out, as a side refuses it: ${path}`);
      return isTaken;
    });
    const times = sides.map(({ seconds }) => modules.reduce((sum, path) => sum + Number(seconds[path]) * 1000, 0));
    const figures = [
      ...times,
      times[1] / times[0],
      ...sides.map(({ peakBytes }) => peakBytes / 2 ** 20),
      sides[0].loadSeconds * 1000,
    ];
    console.log(`| ${[job, name, modules.length, ...figures.map((figure) => figure.toFixed(1))].join(" | ")} |`);
  }
}
