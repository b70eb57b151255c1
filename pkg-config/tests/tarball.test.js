// What the packed tarball holds, and what other tools make of it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { publint } from "publint";
import { catalog } from "spvlab";
import { root } from "../scripts/shell.js";
import { installTarball, node, scratchFolder } from "./support.js";

const WASM_BUDGET = 1_500_000;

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
  // npm counts `prepare` among them unless the package comes from a registry. An install from git runs `postprepare`
  // in its clone, which serves as well.
  for (const script of ["preinstall", "install", "postinstall", "prepare"]) {
    assert.equal(manifest.scripts[script], undefined, script);
  }
});

test("installing it runs no script, and warns of none", () => {
  const args = ["install", "--offline", "--no-audit", "--foreground-scripts", "--loglevel=info", tarball];
  const cwd = scratchFolder({ "package.json": "{}" });
  const { status, stdout, stderr } = spawnSync("npm", args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stdout + stderr, /^> |npm info run|install.scripts/m);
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

/**
 * Compiles a user's program strictly, as both kinds of module.
 * @param {string} libraries
 * @param {string} source
 */
function assertCompiles(libraries, source) {
  const files = ["user.mts", "user.cts"];
  for (const file of files) writeFileSync(join(project, file), source);
  const options = ["--strict", "--noEmit", "--module", "node16", "--lib", libraries];
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...options, ...files], { cwd: project });
  assert.deepEqual({ status, errors: String(stdout) }, { status: 0, errors: "" });
}

test("the types serve a project that has no DOM library", () => {
  const source = `import { optimize, type Diagnostic } from "spvlab";
    export const { binary, diagnostics }: { binary: Uint32Array; diagnostics: Diagnostic[] } = optimize("");
    // @ts-expect-error: there is no such level
    optimize("", { level: "O3" });`;
  assertCompiles("es2022", source);
});

test("a Blob takes each binary", () => {
  const source = `import { assemble, link, optimize, optimizePipeline, trace } from "spvlab";
    new Blob([link({}).binary, optimizePipeline({ vertex: "" }).vertex.binary]);
    const traced = trace("");
    new Blob([assemble(""), optimize("").binary, traced.binary, traced.input.binary, traced.passes[0].snapshot.binary]);`;
  assertCompiles("es2022,dom", source);
});

test("no type is `any`", () => {
  const folder = join(installed, "dist/types");
  for (const name of readdirSync(folder)) {
    assert.doesNotMatch(readFileSync(join(folder, name), "utf8").replaceAll(/\/\*\*.*?\*\//gs, ""), /\bany\b/, name);
  }
});

test("the last release's types and functions still serve", () => {
  const released = readFileSync(join(root, "pkg-config/tests/snapshots/released.d.ts"), "utf8");
  writeFileSync(join(project, "released.d.cts"), released);
  const types = [...released.matchAll(/^export (?:interface|type) (\w+)/gm)].map(([, name]) => {
    const isGiven = /Options$|^(Input|WasmSource)$/.test(name);
    return isGiven ? `Fits<Old.${name}, New.${name}>` : `Fits<New.${name}, Old.${name}>`;
  });
  const functions = [...released.matchAll(/^export declare function (\w+)/gm)].flatMap(([, name]) => [
    `Fits<ReturnType<typeof New.${name}>, ReturnType<typeof Old.${name}>>`,
    `Fits<WithNewTrace<Parameters<typeof Old.${name}>>, Parameters<typeof New.${name}>>`,
  ]);
  assert.ok(types.length > 0 && functions.length > 0);
  const source = `import type * as New from "spvlab";
    import type * as Old from "./released.cjs";
    type Fits<Given extends Wanted, Wanted> = Given;
    type WithNewTrace<Args> = Args extends [Old.Trace, ...infer Rest] ? [New.Trace, ...Rest] : Args;
    export type Checks = [${[...types, ...functions].join(",\n")}];`;
  assertCompiles("es2022", source);
});
