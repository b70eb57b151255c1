// The lock files agree with their manifests and with each other.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../scripts/shell.js";
import { npm, scratchFolder } from "./support.js";

/** @param {string} name */
const read = (name) => readFileSync(join(root, name), "utf8");

test("`npm install` leaves package-lock.json unchanged", () => {
  const files = Object.fromEntries(["package.json", "package-lock.json", ".npmrc"].map((name) => [name, read(name)]));
  const folder = scratchFolder(files);
  npm(folder, "install", "--package-lock-only", "--ignore-scripts", "--offline", "--no-audit");
  assert.equal(readFileSync(join(folder, "package-lock.json"), "utf8"), files["package-lock.json"]);
  assert.ok(!files["package-lock.json"].includes(`"libc":`), "npm 10 drops `libc`: see CONTRIBUTING.md");
});

test("the bindings are written by the crate's version of wasm-bindgen", () => {
  const version = /(?<=name = "wasm-bindgen-shared"\s+version = ").+(?=")/;
  assert.equal(version.exec(read("pkg-config/bindgen/Cargo.lock"))?.[0], version.exec(read("Cargo.lock"))?.[0] ?? "");
});
