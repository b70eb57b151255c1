// What the packed tarball holds, and what other tools make of it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { publint } from "publint";
import { catalog } from "spvlab";
import { root } from "../scripts/shell.js";
import { installTarball, node } from "./support.js";

const WASM_BUDGET = 1_200_000;

const { project, tarball } = installTarball();
const installed = join(project, "node_modules/spvlab");
const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));

test("it holds one wasm file, and nothing that users do not need", () => {
  const entries = readdirSync(installed, { recursive: true, encoding: "utf8" });
  const wasm = entries.filter((name) => name.endsWith(".wasm"));
  const strays = entries.filter((name) => !/^(dist|README\.md$|package\.json$|LICENSE|NOTICE)/.test(name));
  assert.deepEqual({ wasm, strays }, { wasm: ["dist/spvlab.wasm"], strays: [] });
});

test("it has no dependency and no install script", () => {
  assert.equal(manifest.dependencies, undefined);
  for (const script of ["preinstall", "install", "postinstall"]) assert.equal(manifest.scripts[script], undefined);
});

test("its version is the crate's", () => {
  assert.equal(manifest.version, catalog().version);
});

test(`the wasm is at most ${WASM_BUDGET} bytes gzipped`, (context) => {
  const { length } = gzipSync(readFileSync(join(installed, "dist/spvlab.wasm")));
  context.diagnostic(`${length} bytes`);
  assert.ok(length <= WASM_BUDGET, `it is ${length}`);
});

test("publint finds nothing", async () => {
  const { messages } = await publint({ pkgDir: installed, pack: false });
  assert.deepEqual(messages, []);
});

test("attw finds nothing", () => {
  const attw = join(root, "node_modules/@arethetypeswrong/cli/dist/index.js");
  const report = node(project, attw, tarball, "--no-definitely-typed", "--exclude-entrypoints", "spvlab.wasm");
  assert.match(report, /No problems found/);
});

test("the types serve a strict project of either module kind that has no DOM library", () => {
  const source = `import { optimize, type Diagnostic } from "spvlab";
    export const { binary, diagnostics }: { binary: Uint32Array; diagnostics: Diagnostic[] } = optimize("");
    // @ts-expect-error: there is no such level
    optimize("", { level: "O3" });`;
  const files = ["user.mts", "user.cts"];
  for (const file of files) writeFileSync(join(project, file), source);
  const options = ["--strict", "--noEmit", "--module", "node16", "--lib", "es2022"];
  assert.equal(node(project, join(root, "node_modules/typescript/bin/tsc"), ...options, ...files), "");
});
