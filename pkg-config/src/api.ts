// Everything that the package exports, apart from `init`, which differs between Node and browsers.
import * as wasm from "spvlab-bindings";
import { bytesOf } from "./arguments.js";
import type { Catalog, Grammar, InputForm } from "./generated.js";
import { call } from "./runtime.js";
import type { Input } from "./types.js";

export * from "./core.js";
export * from "./execution.js";
export type * from "./generated.js";
export * from "./interfaces.js";
export * from "./tracing.js";
export type * from "./types.js";

/**
 * What every other function takes this input for. An array or assembly may still have errors; for `"other"`, any of
 * them throws a diagnostic that says what the input is.
 */
export function inputForm(input: Input): InputForm {
  return call(() => wasm.inputForm(bytesOf(input)));
}

/** A text file's contents as the assembler reads them: decoded, with line feeds and without colour codes. */
export function textOf(input: Input): string {
  return call(() => wasm.textOf(bytesOf(input)));
}

/** The passes, pipelines, rules and target environments of this release. */
export function catalog(): Catalog {
  return call(wasm.catalog);
}

/** The instructions and enumerants of SPIR-V and its extended sets. */
export function grammar(): Grammar {
  return call(wasm.grammar);
}
