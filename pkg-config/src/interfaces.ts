// What a module offers and needs, and the functions that take several modules.
import * as wasm from "spvlab-bindings";
import { bytesOf, fields, wholeNumber } from "./arguments.js";
import { type OptimizeOptions, optimizeFlags } from "./core.js";
import type { Linked, ModuleDiff, Optimized, Reflection, TargetEnv } from "./generated.js";
import { type Table, flags, targetEnv, toFlags, toggle, valued } from "./options.js";
import { call } from "./runtime.js";
import type { DiffOptions } from "./tracing.js";
import type { CommonOptions, Input } from "./types.js";

/** Modules, each under the name that messages call it by. */
export type Modules<Name extends string = string> = Readonly<Record<Name, Input>>;

function namesAndBytes(modules: Modules, what: string): [string[], Uint8Array[]] {
  const named = fields(modules, what) as [string, Input][];
  return [named.map(([name]) => name), named.map(([name, input]) => bytesOf(input, `the module \`${name}\``))];
}

/**
 * Describes a module's entry points, stage variables, descriptors, push constants and specialization constants.
 * @throws {SpvlabError} for a module that cannot be parsed
 */
export function reflect(input: Input): Reflection {
  return call(() => wasm.reflect(bytesOf(input)));
}

export interface LinkOptions extends CommonOptions {
  /** Keeps the exports, so that the result can be linked again. */
  createLibrary?: boolean;
  /** Keeps the imports that no module exports. */
  allowPartialLinkage?: boolean;
  /** Casts a pointer argument to the type that the definition takes. */
  allowPointerMismatch?: boolean;
  /** Takes modules of several versions, and writes the newest of them. */
  useHighestVersion?: boolean;
  /** Decides the version of assembly that states none. */
  targetEnv?: TargetEnv;
}

const LINK: Table<LinkOptions> = {
  createLibrary: toggle("--create-library"),
  allowPartialLinkage: toggle("--allow-partial-linkage"),
  allowPointerMismatch: toggle("--allow-pointer-mismatch"),
  useHighestVersion: toggle("--use-highest-version"),
  targetEnv,
  flags,
};

/**
 * Links modules, as `spirv-link` does.
 * @throws {SpvlabError} for a symbol that is missing, doubled or mistyped
 */
export function link(modules: Modules, options: LinkOptions = {}): Linked {
  return call(() => wasm.link(...namesAndBytes(modules, "the modules"), toFlags(LINK, options)));
}

/**
 * Optimizes the stages of one graphics pipeline, given in whichever order, and removes what one passes to the next for
 * nothing. The results have the stages' names, and work only with one another.
 * @throws {SpvlabError} for bad options, an invalid module, or stages that do not match
 */
export function optimizePipeline<Name extends string>(
  stages: Modules<Name>,
  options: OptimizeOptions = {},
): Record<Name, Optimized> {
  const [names, bytes] = namesAndBytes(stages, "the stages");
  const results = call(() => wasm.optimizePipeline(names, bytes, optimizeFlags(options)));
  return Object.fromEntries(names.map((name, index) => [name, results[index]])) as Record<Name, Optimized>;
}

export interface DiffModulesOptions extends DiffOptions, CommonOptions {
  /** Does not pair variables by their descriptor set and binding. */
  ignoreSetBinding?: boolean;
  /** Does not pair variables by their location. */
  ignoreLocation?: boolean;
}

const DIFF: Table<DiffModulesOptions> = {
  context: valued("--context", wholeNumber),
  ignoreSetBinding: toggle("--ignore-set-binding"),
  ignoreLocation: toggle("--ignore-location"),
  flags,
};

/**
 * Compares two builds whatever their ids, as `spirv-diff` does.
 * @throws {SpvlabError} for a module that cannot be parsed
 */
export function diffModules(before: Input, after: Input, options: DiffModulesOptions = {}): ModuleDiff {
  return call(() => wasm.diffModules(bytesOf(before, "`before`"), bytesOf(after, "`after`"), toFlags(DIFF, options)));
}
