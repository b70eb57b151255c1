#!/usr/bin/env node
// `npx spvlab`: the native command's own Rust code, in the wasm.
import { sep } from "node:path";
import { command } from "spvlab-bindings";
import { host } from "./host.js";
import { init } from "./node.js";

// Paths in the wasm know only the forward slash, which Windows takes too.
const args = process.argv.slice(2).map((word) => word.replaceAll(sep, "/"));
await init();
process.exitCode = command(args, host);
