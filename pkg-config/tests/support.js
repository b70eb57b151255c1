// What the package's tests share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "../scripts/shell.js";

export const SHADER = readFileSync(new URL("fixtures/shader.spvasm", import.meta.url), "utf8");
/** It assembles, but stores a boolean through a pointer to an integer. */
export const INVALID = SHADER.replace("OpStore %first %seven", "OpStore %first %large");
/** It is valid, but computes something else. */
export const ALTERED = SHADER.replace("OpIMul %uint %x %three", "OpIMul %uint %x %seven");

/**
 * One of the crate's test modules.
 * @param {string} name its path under tests/, with no extension
 */
export const testModule = (name) => readFileSync(join(root, "tests", `${name}.spvasm`), "utf8");

/**
 * A folder outside the checkout, removed when the process ends.
 * @param {Record<string, string | NodeJS.ArrayBufferView>} [files] what it holds, by name
 */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "spvlab-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/**
 * Runs Node, and returns what it printed.
 * @param {string} cwd
 * @param {string[]} args
 */
export function node(cwd, ...args) {
  return execFileSync(process.execPath, args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/**
 * @param {string} cwd
 * @param {string[]} args
 */
export function npm(cwd, ...args) {
  return execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Packs what is in dist/ now, and installs the tarball into a new project, as a user would. */
export function installTarball() {
  const project = scratchFolder({ "package.json": `{ "type": "module" }`, "shader.spvasm": SHADER });
  const packed = npm(root, "pack", "--ignore-scripts", "--silent", "--pack-destination", project);
  const tarball = join(project, packed.trim());
  npm(project, "install", "--offline", "--no-audit", tarball);
  return { project, tarball };
}

/**
 * The error that `work` throws, which must be a well-formed one of spvlab's.
 * @param {() => unknown} work
 */
export function errorOf(work) {
  try {
    work();
  } catch (thrown) {
    const error = /** @type {import("spvlab").SpvlabError} */ (thrown);
    assert.ok(error instanceof Error);
    assert.equal(error.name, "SpvlabError", error.stack);
    assert.ok(error.diagnostics.length > 0);
    return error;
  }
  assert.fail("nothing was thrown");
}
