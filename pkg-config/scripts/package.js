// Builds the npm package's files into dist/.
import { copyFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileWasm } from "./compile-wasm.js";
import { writeBindings } from "./setup.js";
import { isStale, root, runTool } from "./shell.js";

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
  if (isStale(wasm, compiled, import.meta.filename)) {
    writeBindings(compiled, out);
    // In the order of their names, like functions stand together, and compress better.
    const passes = ["-O2", "--reorder-functions-by-name", "--strip-producers"];
    if (!quick) runTool("binaryen/bin/wasm-opt", [...passes, bound, "-o", bound]);
    renameSync(bound, wasm);
  }
  return { wasm, bindings: join(out, "spvlab.js") };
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
      alias: { "spvlab-bindings": bindings, "spvlab.wasm": join(dist, "spvlab.wasm") },
      loader: { ".wasm": "base64" },
      bundle: true,
      format: "esm",
      target: "es2022",
      ...options,
    });
  await Promise.all([
    bundle("index.ts", "index.js", { platform: "browser" }),
    bundle("node.ts", "node.js", { platform: "node" }),
    bundle("node-bundled.ts", "node-bundled.js", { platform: "node" }),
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
