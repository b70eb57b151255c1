// Assembling, disassembling, validating and optimizing.
import * as wasm from "spvlab-bindings";
import { bytesOf, fields, list, wholeNumber } from "./arguments.js";
import { wrongValue } from "./errors.js";
import type { FpMode, Optimized, TargetEnv, Validation } from "./generated.js";
import { type Table, flags, fp, targetEnv, toFlags, toggle, valued } from "./options.js";
import { call } from "./runtime.js";
import type { Binary, CommonOptions, Input } from "./types.js";

export interface AssembleOptions extends CommonOptions {
  /** Decides the version in the header. */
  targetEnv?: TargetEnv;
  /** Gives `%7` the id 7. */
  preserveNumericIds?: boolean;
}

const ASSEMBLE: Table<AssembleOptions> = {
  targetEnv,
  preserveNumericIds: toggle("--preserve-numeric-ids"),
  flags,
};

/**
 * Turns assembly into a binary, as `spirv-as` does.
 * @throws {SpvlabError} with every error in the text
 */
export function assemble(text: Input, options: AssembleOptions = {}): Binary {
  return call(() => wasm.assemble(bytesOf(text), toFlags(ASSEMBLE, options)));
}

export interface DisassembleOptions extends CommonOptions {
  /** Prints structured code for reading, in place of assembly. The other options then have no effect. */
  code?: boolean;
  /** Prints ids as numbers, not as friendly names. */
  rawId?: boolean;
  /** Leaves out the comment that describes the header. */
  noHeader?: boolean;
  /** Does not align the opcodes. */
  noIndent?: boolean;
}

const DISASSEMBLE: Table<DisassembleOptions> = {
  code: toggle("--code"),
  rawId: toggle("--raw-id"),
  noHeader: toggle("--no-header"),
  noIndent: toggle("--no-indent"),
  flags,
};

/**
 * Prints a module as `spirv-dis` does.
 * @throws {SpvlabError} for a module that cannot be parsed
 */
export function disassemble(input: Input, options: DisassembleOptions = {}): string {
  return call(() => wasm.disassemble(bytesOf(input), toFlags(DISASSEMBLE, options)));
}

export interface ValidateOptions extends CommonOptions {
  targetEnv?: TargetEnv;
}

const VALIDATE: Table<ValidateOptions> = { targetEnv, flags };

/**
 * Checks a module against the specification and its target environment. What is wrong with it is returned.
 * @throws {SpvlabError} for bad arguments only
 */
export function validate(input: Input, options: ValidateOptions = {}): Validation {
  return call(() => wasm.validate(bytesOf(input), toFlags(VALIDATE, options)));
}

/** With none of `level`, `passes` and `flags`, the level is `"O"`. */
export interface OptimizeOptions extends CommonOptions {
  /** `"O"` for code that runs fast, `"Os"` for the smallest. */
  level?: "O" | "Os";
  /** Passes, run in this order after those of `level`: names that `catalog()` lists, or `name=value`. */
  passes?: readonly string[];
  /** Keeps only this entry point, before all passes. `"main:Fragment"` chooses among those of one name. */
  entry?: string;
  /** Makes the output of an HLSL front end legal, before `level` and `passes`. */
  legalizeHlsl?: boolean;
  /** Prepares a shader for naga, after `level` and `passes`. The result lists the bindings that this moves. */
  forWebgpu?: boolean;
  /** What passes prefer when speed and size pull apart. `level` sets it; the default is `"speed"`. */
  goal?: "speed" | "size";
  /** Rules, families of rules and passes to leave out, by the names that remarks and `catalog()` give. */
  disable?: readonly string[];
  fp?: FpMode;
  targetEnv?: TargetEnv;
  /** Validates neither the input nor the output. */
  skipValidation?: boolean;
  /** Keeps unused resources that have a binding. */
  preserveBindings?: boolean;
  /** Keeps unused specialization constants. */
  preserveSpecConstants?: boolean;
  /** Keeps unused variables of an entry point's interface. */
  preserveInterface?: boolean;
  /** New default values of specialization constants, by SpecId or by name. */
  specConstants?: Readonly<Record<number | string, string | number | bigint | boolean>>;
  /** Makes specialization constants ordinary ones: all of them, or those with these SpecIds or names. */
  freezeSpecConstants?: boolean | readonly (number | string)[];
  /** Runs the module before and after each pass. `optimize` throws at a difference; `trace` records each verdict. */
  check?: boolean;
}

const OPTIMIZE: Table<OptimizeOptions> = {
  entry: valued("--entry"),
  specConstants(value, what) {
    const pairs = fields(value, what).map(([id, setting]) => `${id}:${setting}`);
    return pairs.length ? [`--set-spec-const-default-value=${pairs.join(" ")}`] : [];
  },
  freezeSpecConstants(value, what) {
    if (typeof value === "boolean") return value ? ["--freeze-spec-const"] : [];
    const ids = list(value, what).map((id) => (typeof id === "string" ? id : wholeNumber(id, `each of ${what}`)));
    return ids.length ? [`--freeze-spec-const=${ids.join(",")}`] : [];
  },
  legalizeHlsl: toggle("--legalize-hlsl"),
  level(value, what) {
    if (value !== "O" && value !== "Os") throw wrongValue(what, `"O" or "Os"`, value);
    return [`-${value}`];
  },
  goal: valued("--goal"),
  passes: (value, what) => flags(value, what).map((name) => `--${name}`),
  forWebgpu: toggle("--for-webgpu"),
  disable(value, what) {
    const names = flags(value, what);
    return names.length ? [`--disable=${names.join(",")}`] : [];
  },
  fp,
  targetEnv,
  skipValidation: toggle("--skip-validation"),
  preserveBindings: toggle("--preserve-bindings"),
  preserveSpecConstants: toggle("--preserve-spec-constants"),
  preserveInterface: toggle("--preserve-interface"),
  check: toggle("--check"),
  flags,
};

/**
 * Validates a module and optimizes it.
 * @throws {SpvlabError} for bad options or an invalid module
 */
export function optimize(input: Input, options: OptimizeOptions = {}): Optimized {
  return call(() => wasm.optimize(bytesOf(input), optimizeFlags(options)));
}

/** The flags of `spvlab opt` that mean the same as these options. It needs no `init`. */
export function optimizeFlags(options: OptimizeOptions = {}): string[] {
  const given = toFlags(OPTIMIZE, options);
  const level = options.level ?? ((options.passes ?? options.flags) ? undefined : "O");
  // The two levels differ only in their goal, and `--goal` after one would come too late for it.
  const withGoal = level && options.goal ? (options.goal === "size" ? "Os" : "O") : level;
  return withGoal === options.level ? given : toFlags(OPTIMIZE, { ...options, level: withGoal });
}
