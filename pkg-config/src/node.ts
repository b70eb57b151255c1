// The entry point for Node, as ESM and as CommonJS. Its types are those of index.ts.
import { readFileSync } from "node:fs";
import { loadFrom } from "./node-loading.js";

export * from "./api.js";

export const init = loadFrom(() => readFileSync(new URL("./spvlab.wasm", import.meta.url)));
