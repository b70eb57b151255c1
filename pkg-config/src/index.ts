// The entry point for browsers, workers and bundlers.
import { load } from "./runtime.js";
import type { WasmSource } from "./types.js";

export * from "./api.js";

/**
 * Loads the wasm: from `wasm` if that is given, else from the file beside this script. Browsers need it before any
 * other call; in Node the first call loads the wasm by itself. Once it has succeeded, it does nothing.
 */
export function init(wasm?: WasmSource): Promise<void> {
  return load(() => wasm ?? new URL("./spvlab.wasm", import.meta.url));
}
