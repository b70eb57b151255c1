// Everything that the package exports, apart from `init`, which differs between Node and browsers.
import * as wasm from "spvlab-bindings";
import { bytesOf } from "./arguments.js";
import { ASSEMBLE, CHECK, DISASSEMBLE, RUN, VALIDATE, optimizeFlags, toFlags } from "./options.js";
import { call } from "./runtime.js";
import type { Catalog, Grammar } from "./types/catalog.js";
import type { Input, InputForm } from "./types/common.js";
import type * as Core from "./types/core.js";
import type { CheckOptions, CheckResult, ExecutionOptions, RunOptions, RunResult } from "./types/execution.js";

export type * from "./types/catalog.js";
export type * from "./types/common.js";
export type * from "./types/core.js";
export type * from "./types/execution.js";
export type * from "./types/trace.js";
export { assembly, controlFlow, diff, history, listing, trace } from "./tracing.js";
export { optimizeFlags };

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
  const flags = toFlags(RUN, options);
  const original = options.inputsOf === undefined ? undefined : bytesOf(options.inputsOf, "`inputsOf`");
  return call(() => wasm.run(bytesOf(input), flags, options.json, original, optimization(options)));
}

/**
 * Runs two modules on the same generated inputs, and compares their outputs.
 * @throws {SpvlabError} for bad options or an invalid module
 */
export function check(before: Input, after: Input, options: CheckOptions = {}): CheckResult {
  const flags = toFlags(CHECK, options);
  return call(() => wasm.check(bytesOf(before, "`before`"), bytesOf(after, "`after`"), flags, optimization(options)));
}

function optimization({ optimizedWith }: ExecutionOptions): string[] | undefined {
  return optimizedWith === undefined ? undefined : optimizeFlags(optimizedWith);
}

/**
 * The entry points and exported functions, as the option `entry` takes them.
 * @throws {SpvlabError} for a module that cannot be parsed
 */
export function entries(input: Input): string[] {
  return call(() => wasm.entries(bytesOf(input)));
}

/** The passes, pipelines, rules and target environments of this release. */
export function catalog(): Catalog {
  return call(wasm.catalog);
}

/** The instructions and enumerants of SPIR-V and its extended sets. */
export function grammar(): Grammar {
  return call(wasm.grammar);
}
