// The entry point for a program that is bundled for Node. A bundle leaves the package's files behind, so this script
// holds the wasm. Its types are those of index.ts.
import base64 from "spvlab.wasm";
import { loadFrom } from "./node-loading.js";

export * from "./api.js";

export const init = loadFrom(() => Buffer.from(base64, "base64"));
