// Running a module, and comparing the runs of two.
import * as wasm from "spvlab-bindings";
import { bytesOf, fields, text, wholeNumber } from "./arguments.js";
import { type OptimizeOptions, optimizeFlags } from "./core.js";
import type { CheckResult, FpMode, RunResult, TargetEnv } from "./generated.js";
import { type Table, type Translate, flags, fp, targetEnv, toFlags, valued } from "./options.js";
import { call } from "./runtime.js";
import type { CommonOptions, Input, Value } from "./types.js";

const assignments =
  (flag: string, write: (value: unknown) => string): Translate =>
  (value, what) =>
    fields(value, what).map(([name, setting]) => `${flag}=${name}=${write(setting)}`);

/** JSON would turn what it cannot hold into `null` or 0; the command takes those values as strings. */
function toJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (Object.is(item, -0)) return "-0.0";
    if (typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item))) return String(item);
    return ArrayBuffer.isView(item) ? Array.from(item as Float64Array) : item;
  });
}

/** For an option that the wasm takes as an argument of its own. */
const passedApart: Translate = () => [];

/** The options that `run` and `check` share. */
export interface ExecutionOptions extends CommonOptions {
  targetEnv?: TargetEnv;
  /** The entry point or exported function, by name. */
  entry?: string;
  /** Seeds the inputs that are generated. The default is 0. */
  seed?: number;
  /** Values of specialization constants, by name or by SpecId. */
  specConstants?: Readonly<Record<string | number, string | number | bigint | boolean>>;
  /**
   * The options that the module, or for `check` the second one, was optimized with. Their target, `fp` and validator
   * flags apply unless given here, and so do the specialization constants that they set or freeze.
   */
  optimizedWith?: OptimizeOptions;
}

const EXECUTION: Table<ExecutionOptions> = {
  targetEnv,
  entry: valued("--entry"),
  seed: valued("--seed", wholeNumber),
  specConstants: assignments("--spec", String),
  optimizedWith: passedApart,
  flags,
};

export interface RunOptions extends ExecutionOptions {
  /** Inputs, or parts of them, by paths such as `ubo.lights[0].color`. The others are generated. */
  inputs?: Readonly<Record<string, Value>>;
  /** The text of an input file of `spvlab run`. */
  json?: string;
  /** The module that this one was made from. Inputs and outputs are named, laid out and generated as it has them. */
  inputsOf?: Input;
}

/** `json` is no flag: the command's names a file. */
const RUN: Table<RunOptions> = {
  inputs: assignments("--set", toJson),
  json: (value, what) => (text(value, what), []),
  inputsOf: passedApart,
  ...EXECUTION,
};

/**
 * Executes an entry point or an exported function, and returns its outputs by name.
 * @throws {SpvlabError} for bad options, an invalid module, or what the interpreter cannot execute
 */
export function run(input: Input, options: RunOptions = {}): RunResult {
  const flags = toFlags(RUN, options);
  const original = options.inputsOf === undefined ? undefined : bytesOf(options.inputsOf, "`inputsOf`");
  return call(() => wasm.run(bytesOf(input), flags, options.json, original, optimization(options)));
}

export interface CheckOptions extends ExecutionOptions {
  /** What floats must keep. */
  fp?: FpMode;
  /** How many inputs to try, however long that takes. */
  trials?: number;
}

const CHECK: Table<CheckOptions> = { fp, trials: valued("--trials", wholeNumber), ...EXECUTION };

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
