// The entry point for Node. It has the types of index.ts.
import { readFileSync } from "node:fs";
import { load, loadOnDemand } from "./runtime.js";
import type { WasmSource } from "./types/common.js";

export * from "./api.js";

const packaged = () => new URL("./spvlab.wasm", import.meta.url);

loadOnDemand(() => readFileSync(packaged()));

export function init(wasm?: WasmSource): Promise<void> {
  return load(() => {
    const source = wasm ?? packaged();
    // Node's fetch takes neither paths nor file URLs.
    if (typeof source !== "string" && !(source instanceof URL)) return source;
    if (String(source).startsWith("file:")) return readFileSync(new URL(source));
    return /^(https?|data):/.test(String(source)) ? source : readFileSync(source);
  });
}
