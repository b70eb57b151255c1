// Everything that the package exports, apart from `init`, which differs between Node and browsers.
import * as wasm from "spvlab-bindings";
import { bytesOf } from "./arguments.js";
import { ASSEMBLE, CHECK, DISASSEMBLE, RUN, VALIDATE, optimizeFlags, toFlags } from "./options.js";
import { call } from "./runtime.js";
import type { Catalog, Grammar } from "./types/catalog.js";
import type { Input } from "./types/common.js";
import type * as Core from "./types/core.js";
import type { CheckOptions, CheckResult, RunOptions, RunResult } from "./types/execution.js";

export type * from "./types/catalog.js";
export type * from "./types/common.js";
export type * from "./types/core.js";
export type * from "./types/execution.js";
export type * from "./types/trace.js";
export { controlFlow, diff, history, listing, trace } from "./tracing.js";
export { optimizeFlags };

/**
 * Turns assembly into a binary, as `spirv-as` does.
 * @throws {SpvlabError} with every error in the text
 */
export function assemble(text: Input, options: Core.AssembleOptions = {}): Uint32Array {
  return call(() => wasm.assemble(bytesOf(text), toFlags(ASSEMBLE, options)));
}

/**
 * Prints a module as `spirv-dis` does.
 * @throws {SpvlabError} for a module that cannot be parsed
 */
export function disassemble(input: Input, options: Core.DisassembleOptions = {}): string {
  return call(() => wasm.disassemble(bytesOf(input), toFlags(DISASSEMBLE, options)));
}

/**
 * Checks a module against the specification and its target environment. What is wrong with it is returned.
 * @throws {SpvlabError} for bad arguments only
 */
export function validate(input: Input, options: Core.ValidateOptions = {}): Core.Validation {
  return call(() => wasm.validate(bytesOf(input), toFlags(VALIDATE, options)));
}

/**
 * Validates a module and optimizes it.
 * @throws {SpvlabError} for bad options or an invalid module
 */
export function optimize(input: Input, options: Core.OptimizeOptions = {}): Core.Optimized {
  return call(() => wasm.optimize(bytesOf(input), optimizeFlags(options)));
}

/**
 * Executes an entry point or an exported function, and returns its outputs by name.
 * @throws {SpvlabError} for bad options, an invalid module, or what the interpreter cannot execute
 */
export function run(input: Input, options: RunOptions = {}): RunResult {
  return call(() => wasm.run(bytesOf(input), toFlags(RUN, options), options.json));
}

/**
 * Runs two modules on the same generated inputs, and compares their outputs.
 * @throws {SpvlabError} for bad options or an invalid module
 */
export function check(before: Input, after: Input, options: CheckOptions = {}): CheckResult {
  return call(() => wasm.check(bytesOf(before, "`before`"), bytesOf(after, "`after`"), toFlags(CHECK, options)));
}

/** The passes, pipelines, rules and target environments of this release. */
export function catalog(): Catalog {
  return call(wasm.catalog);
}

/** The instructions and enumerants of SPIR-V and its extended sets. */
export function grammar(): Grammar {
  return call(wasm.grammar);
}
