#!/usr/bin/env node
// `npx spvlab`: the native command's own Rust code, in the wasm.
import { readFileSync } from "node:fs";
import { sep } from "node:path";
import { isMainThread, workerData } from "node:worker_threads";
import { command } from "spvlab-bindings";
import { host } from "./host.js";
import { load } from "./runtime.js";
import { type Assignment, helpingHost, leadingHost } from "./threads.js";

// Paths in the wasm know only the forward slash, which Windows takes too.
const args = process.argv.slice(2).map((word) => word.replaceAll(sep, "/"));
if (isMainThread) {
  const wasm = await WebAssembly.compile(readFileSync(new URL("./spvlab.wasm", import.meta.url)));
  await load(() => wasm);
  process.exitCode = command(args, leadingHost(host, wasm));
} else {
  const assignment: Assignment = workerData;
  await load(() => assignment.wasm);
  command(args, helpingHost(host, assignment));
}
