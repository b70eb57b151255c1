// Compiles the crate to wasm.
import { join } from "node:path";
import { WASM_TARGET, targetFolder, wasmRust } from "./setup.js";
import { run } from "./shell.js";

/** Cargo's arguments for the crate as the package has it. */
export const WASM_CRATE = ["--lib", "--target", WASM_TARGET, "--no-default-features", "--features", "wasm"];

/** For copies of 16 bytes at a time. No arithmetic changes. */
const SIMD = "-Ctarget-feature=+simd128";

/**
 * @param {boolean} quick whether to trade the wasm's size and speed for a short build
 * @returns {string} the file
 */
export function compileWasm(quick) {
  const profile = quick ? "quick" : "wasm";
  run("cargo", ["rustc", ...WASM_CRATE, "--crate-type", "cdylib", "--profile", profile, "--", SIMD], wasmRust());
  return join(targetFolder(), WASM_TARGET, profile, "spvlab.wasm");
}
