// Finds, or installs, what the build needs besides Rust and Node. Tools are cached per user, outside the checkout.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { attempt, fail, findOnPath, isStale, outputOf, root, run } from "./shell.js";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

const cache = process.env.SPVLAB_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "spvlab");

export function installPackages() {
  const installed = join(root, "node_modules/.package-lock.json");
  // `npm install` runs `postprepare` itself, just after it has touched the lock file.
  const lockFiles = process.env.npm_lifecycle_event === "postprepare" ? [] : [join(root, "package-lock.json")];
  if (!isStale(installed, ...lockFiles)) return;
  const npm = process.env.npm_execpath ?? fail("run this through npm, as in `npm start`");
  run(process.execPath, [npm, "ci", "--include=dev", "--ignore-scripts"]);
}

/** @param {string} rustc */
function hasWasmTarget(rustc) {
  const folder = outputOf(rustc, ["--print", "target-libdir", "--target", WASM_TARGET]);
  return folder !== undefined && existsSync(folder);
}

/** The environment in which `cargo` can build for wasm. */
export function wasmRust() {
  if (hasWasmTarget("rustc")) return {};
  const prefix = join(cache, `rust-${CONDA_RUST}`);
  if (!hasWasmTarget(join(prefix, "bin/rustc"))) {
    if (findOnPath("rustup") && attempt("rustup", ["target", "add", WASM_TARGET])) return {};
    if (!findOnPath("micromamba")) fail(`Rust's ${WASM_TARGET} target is missing: install Rust with rustup`);
    console.error(`rustup did not add ${WASM_TARGET}; taking a toolchain that has it from conda-forge.`);
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages]);
  }
  return { PATH: join(prefix, "bin") + delimiter + process.env.PATH };
}

/**
 * Writes the bindings of `NAME.wasm` as `NAME.js` and `NAME_bg.wasm`.
 * @param {string} wasm
 * @param {string} folder
 */
export function writeBindings(wasm, folder) {
  const crate = ["--manifest-path", "pkg-config/bindgen/Cargo.toml", "--target-dir", join(cache, "bindgen")];
  run("cargo", ["run", "--locked", ...crate, "--", wasm, folder]);
}

/** The path of the program that runs Rust's tests in wasm, in the version of the crate: no other can read its output. */
export function wasmTestRunner() {
  const program = "wasm-bindgen-test-runner";
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(join(root, "Cargo.lock"), "utf8"))?.[1];
  const prefix = join(cache, `wasm-bindgen-${version}`);
  const cached = join(prefix, "bin", program);
  const found = [program, cached].find((path) => outputOf(path, ["--version"]) === `${program} ${version}`);
  // It runs once, so optimizing it would take longer than it saves.
  const options = ["--debug", "--bin", program, "--root", prefix];
  if (!found) run("cargo", ["install", `wasm-bindgen-cli@${version}`, ...options], { CARGO_PROFILE_DEV_DEBUG: "0" });
  return found ?? cached;
}

/** Cargo's output folder, wherever the user's configuration puts it. */
export function targetFolder() {
  const metadata = outputOf("cargo", ["metadata", "--no-deps", "--format-version=1"]);
  return String(JSON.parse(metadata ?? fail("cargo is missing or failed: install Rust with rustup")).target_directory);
}
