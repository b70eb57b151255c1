// Compiles the crate to wasm: for size, apart from the code that nearly every call spends its time in.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { WASM_TARGET, targetFolder, wasmRust } from "./setup.js";
import { isStale, outputOf, root, run } from "./shell.js";

/** Cargo's arguments for the crate as the package has it. */
export const WASM_CRATE = ["--lib", "--target", WASM_TARGET, "--no-default-features", "--features", "wasm"];

/** The modules and types in which calls are inlined. Each costs about 1 KB of the gzipped budget. */
const FAST = {
  grammar: ["opcode", "spec"],
  binary: [""],
  text: ["input::words_of", "input::in_native_order"],
  validate: ["context", "structure::ids", "structure::layout"],
  ir: [""],
  analysis: ["calls", "cfg", "constructs", "effects", "writes"],
  rules: ["engine", "ext", "operation", "site", "uses", "vector"],
  passes: ["Context", "Driver", "dead_code", "dead_lanes", "normalize", "propagate", "redundancy", "simplify"],
  "passes::flow": ["phis"],
  "passes::globals": ["unused"],
  "passes::locals": ["localize", "promote", "survey"],
  "passes::loops": ["body"],
};

const RUSTC_FLAGS = [
  "-Csymbol-mangling-version=v0",
  // For copies of 16 bytes at a time. No arithmetic changes.
  "-Ctarget-feature=+simd128",
  // The data then lies below 1 MiB, where an address takes three bytes.
  "-Clink-arg=-zstack-size=524288",
  // The default of 325 inlines more than the size budget has room for.
  "-Cllvm-args=-inlinehint-threshold=200",
];

/**
 * @param {boolean} quick whether to trade the wasm's size and speed for a short build
 * @returns {string} the file
 */
export function compileWasm(quick) {
  const profile = quick ? "quick" : "wasm";
  const folder = join(targetFolder(), WASM_TARGET, profile);
  const env = wasmRust();
  const command = ["rustc", ...WASM_CRATE, "--crate-type", "cdylib", "--profile", profile, "--", ...RUSTC_FLAGS];
  const compile = (/** @type {string[]} */ ...flags) => run("cargo", [...command, ...flags], env);
  if (quick) {
    compile();
  } else {
    const flagFile = join(folder, `fast-${outputOf("rustc", ["--version"], env)?.split(" ")[1]}.txt`);
    if (isStale(flagFile, ...inputs())) writeFileSync(flagFile, flagsForSpeed(symbols(compile, folder)));
    compile(`@${flagFile}`);
  }
  return join(folder, "spvlab.wasm");
}

/** What the symbols depend on, besides the compiler. */
function inputs() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  const others = [join(root, "Cargo.toml"), join(root, "Cargo.lock"), fileURLToPath(import.meta.url)];
  return [...sources.map((name) => join(root, "src", name)), ...others];
}

/**
 * The crate's functions, from a short compilation that neither optimizes nor links.
 * @param {(...flags: string[]) => void} compile
 * @param {string} folder
 */
function symbols(compile, folder) {
  const file = join(folder, "unoptimized.ll");
  const unfinished = ["-Cno-prepopulate-passes", "-Clto=off", "-Clinker-plugin-lto", "-Clink-arg=--version"];
  compile(...unfinished, `--emit=llvm-ir=${file}`);
  return [...readFileSync(file, "latin1").matchAll(/^define .*?@(_R\w+)/gm)].map(([, symbol]) => symbol);
}

/**
 * Stable Rust has one optimization level for a crate, so LLVM is told which functions not to keep minimal.
 * @param {string[]} symbols in Rust's v0 mangling, where a path's parts follow their lengths
 */
function flagsForSpeed(symbols) {
  const part = (/** @type {string} */ name) =>
    name && (/^[A-Z]/.test(name) ? `NtB\\w+?_${name.length}${name}` : name.length + name);
  const paths = Object.entries(FAST).flatMap(([folder, items]) =>
    items.map((item) => `${folder}::${item}`.split("::").map(part).join("")),
  );
  const isFast = new RegExp(`^_R\\w{0,24}?Cs\\w{1,11}_6spvlab(${paths.join("|")})`);
  const fast = symbols.filter((symbol) => isFast.test(symbol));
  return fast.map((symbol) => `-Cllvm-args=-force-remove-attribute=${symbol}:minsize`).join("\n");
}
