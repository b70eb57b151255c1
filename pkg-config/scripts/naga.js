// Builds the playground's second wasm into web/naga/dist.
import { join } from "node:path";
import { WASM_TARGET, targetFolder, wasmRust, writeBindings } from "./setup.js";
import { isStale, root, run, runTool } from "./shell.js";

export const NAGA_CRATE = ["--package", "spvlab-naga", "--target", WASM_TARGET];

export function buildNaga() {
  run("cargo", ["build", ...NAGA_CRATE, "--profile", "naga"], wasmRust());
  const compiled = join(targetFolder(), WASM_TARGET, "naga/spvlab_naga.wasm");
  const out = join(root, "web/naga/dist");
  const wasm = join(out, "spvlab_naga_bg.wasm");
  if (!isStale(wasm, compiled)) return;
  writeBindings(compiled, out);
  runTool("binaryen/bin/wasm-opt", ["--strip-debug", "--strip-producers", wasm, "-o", wasm]);
}
