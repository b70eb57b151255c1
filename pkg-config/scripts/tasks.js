// What the scripts of package.json do. Each installs what it needs.
// usage: node pkg-config/scripts/tasks.js TASK [--quick]
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { launchOptions } from "./chromium.js";
import { WASM_CRATE } from "./compile-wasm.js";
import { firefoxPath } from "./firefox.js";
import { buildNaga, NAGA_CRATE } from "./naga.js";
import { buildPackage } from "./package.js";
import { installPackages, wasmRust, wasmTestRunner } from "./setup.js";
import { fail, root, run, runTool } from "./shell.js";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });

const VITE = "vite/bin/vite.js";
const PLAYWRIGHT = "@playwright/test/cli.js";
const TSC = "typescript/bin/tsc";

/** @type {Record<string, () => Promise<void>>} */
const tasks = {
  package: () => buildPackage(values.quick ?? false),

  naga: async () => buildNaga(),

  async build() {
    await tasks.package();
    buildNaga();
    runTool(VITE, ["build", "web"]);
  },

  async start() {
    await tasks.package();
    buildNaga();
    runTool(VITE, ["web"]);
  },

  async test() {
    run("cargo", ["test"]);
    const runner = { CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: wasmTestRunner() };
    run("cargo", ["test", ...WASM_CRATE], { ...wasmRust(), ...runner });

    await tasks.build();
    if (!launchOptions.executablePath) runTool(PLAYWRIGHT, ["install", "chromium"]);
    const tests = readdirSync(join(root, "pkg-config/tests")).filter((name) => name.endsWith(".test.js"));
    run(process.execPath, ["--test", "--test-reporter=spec", ...tests.map((name) => join("pkg-config/tests", name))]);
    if (!firefoxPath) console.error("warning: found no Firefox, so the page is tested in Chromium only");
    runTool(PLAYWRIGHT, ["test", "-c", "web", ...(firefoxPath ? [] : ["--project=chromium"])]);
  },

  async lint() {
    runTool("oxlint/bin/oxlint", ["--deny-warnings"]);
    runTool("prettier/bin/prettier.cjs", ["--check", "."]);
    runTool(TSC, ["-p", "."]);
    runTool(TSC, ["-p", "web"]);
    run("cargo", ["fmt", "--all", "--check"]);
    run("cargo", ["clippy", "--all-targets", "--", "-D", "warnings"]);
    run("cargo", ["clippy", ...WASM_CRATE, "--", "-D", "warnings"], wasmRust());
    run("cargo", ["clippy", ...NAGA_CRATE, "--", "-D", "warnings"], wasmRust());
  },
};

const task = tasks[positionals[0]] ?? fail(`choose a task: ${Object.keys(tasks).join(", ")}`);
installPackages();
await task();
