// Builds the npm package's files into dist/.
import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileWasm } from "./compile-wasm.js";
import { withRanksAsNames } from "./function-order.js";
import { wasmBindgen } from "./setup.js";
import { isStale, root, run, runTool } from "./shell.js";

const dist = join(root, "dist");

/** @param {boolean} quick whether to trade the wasm's size and speed for a short build */
export async function buildPackage(quick) {
  const { wasm, bindings } = buildWasm(quick);
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  copyFileSync(wasm, join(dist, "spvlab.wasm"));
  await bundleEntryPoints(bindings);
  writeTypes();
}

/** @param {boolean} quick */
function buildWasm(quick) {
  const compiled = compileWasm(quick);
  const out = join(dirname(compiled), "package");
  const [bound, wasm] = [join(out, "spvlab_bg.wasm"), join(out, "spvlab.wasm")];
  const scripts = ["package.js", "function-order.js"].map((name) => join(import.meta.dirname, name));
  if (isStale(wasm, compiled, ...scripts)) {
    const flags = ["--no-typescript", "--omit-default-module-path", "--experimental-reset-state-function"];
    run(wasmBindgen("wasm-bindgen"), ["--target", "web", ...flags, "--out-dir", out, compiled]);
    if (!quick) shrink(bound);
    renameSync(bound, wasm);
  }
  return { wasm, bindings: join(out, "spvlab.js") };
}

/** @param {string} wasm */
function shrink(wasm) {
  const wasmOpt = (/** @type {string[]} */ ...flags) => runTool("binaryen/bin/wasm-opt", [...flags, wasm, "-o", wasm]);
  // These two passes make the file smaller, but the gzipped file larger.
  const skipped = ["--skip-pass=inlining-optimizing", "--skip-pass=memory-packing"];
  wasmOpt("-O2", "-O2", ...skipped, "--reorder-functions");
  writeFileSync(wasm, withRanksAsNames(readFileSync(wasm)));
  wasmOpt("--reorder-functions-by-name", "--strip-producers");
}

/** @param {string} bindings the script that wasm-bindgen wrote */
async function bundleEntryPoints(bindings) {
  // Not a static import: this script may be the one that has just installed it.
  const { build } = await import("esbuild");
  /** @type {(entry: string, output: string, options: import("esbuild").BuildOptions) => Promise<unknown>} */
  const bundle = (entry, output, options) =>
    build({
      absWorkingDir: root,
      entryPoints: [join("pkg-config/src", entry)],
      outfile: join(dist, output),
      alias: { "spvlab-bindings": bindings },
      bundle: true,
      format: "esm",
      target: "es2022",
      ...options,
    });
  await Promise.all([
    bundle("index.ts", "index.js", { platform: "browser" }),
    bundle("node.ts", "node.js", { platform: "node" }),
    bundle("cli.ts", "cli.js", { platform: "node" }),
    bundle("node.ts", "node.cjs", {
      platform: "node",
      format: "cjs",
      define: { "import.meta.url": "importMetaUrl" },
      banner: { js: `"use strict";\nconst importMetaUrl = require("node:url").pathToFileURL(__filename).href;` },
    }),
  ]);
}

/** The declarations are marked as CommonJS, which both kinds of module can refer to, so one copy serves. */
function writeTypes() {
  runTool("typescript/bin/tsc", ["-p", "pkg-config/tsconfig.types.json"]);
  writeFileSync(join(dist, "types/package.json"), `{ "type": "commonjs" }\n`);
  writeFileSync(join(dist, "index.d.ts"), `export * from "./types/index.js";\n`);
}
