// Loading the wasm in Node, which can do so synchronously.
import { readFileSync } from "node:fs";
import { load, loadOnDemand } from "./runtime.js";
import type { WasmSource } from "./types.js";

/** Has the first call load the wasm that `packaged` gives, and returns the package's `init`. */
export function loadFrom(packaged: () => Uint8Array): (wasm?: WasmSource) => Promise<void> {
  loadOnDemand(packaged);
  return (wasm) => load(() => readIfFile(wasm ?? packaged()));
}

/** Node's fetch takes neither paths nor file URLs. */
function readIfFile(source: WasmSource): WasmSource {
  if (typeof source !== "string" && !(source instanceof URL)) return source;
  if (String(source).startsWith("file:")) return readFileSync(new URL(source));
  return /^(https?|data):/.test(String(source)) ? source : readFileSync(source);
}
