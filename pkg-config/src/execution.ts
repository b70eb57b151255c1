// Running a module, and comparing the runs of two.
import * as wasm from "spvlab-bindings";
import { bytesOf, fields, text, wholeNumber } from "./arguments.js";
import { type OptimizeOptions, optimizeFlags } from "./core.js";
import { wrongValue } from "./errors.js";
import type { CheckResult, Diagnostic, FpMode, NamedValue, RunResult, TargetEnv } from "./generated.js";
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
  return call(() => wasm.run(bytesOf(input), flags, options.json, original(options), optimization(options)));
}

function original({ inputsOf }: RunOptions): Uint8Array | undefined {
  return inputsOf === undefined ? undefined : bytesOf(inputsOf, "`inputsOf`");
}

/** Fragments run in quads, so each of these numbers is even. */
export interface DrawOptions extends RunOptions {
  /** The picture's width and height, up to 1024. The default is 64. */
  size?: number;
  /** The first row to draw. The default is 0. */
  start?: number;
  /** The row after the last. The default is `size`. */
  end?: number;
}

/** Rows of a picture, from the top left. */
export interface Drawing {
  /** The first output's red, green, blue and alpha for each pixel. What is undefined is NaN. */
  colors: Float32Array;
  /** 1 for each pixel that is discarded, and 0 for the others. */
  discarded: Uint8Array;
  /** The first 256 numbers and vectors of the buffers and the push constants, under the paths that `inputs` takes. */
  uniforms: NamedValue[];
  /** The first fault, if there was one. The pixels that it stopped are undefined. */
  diagnostics: Diagnostic[];
}

const DRAW: Table<DrawOptions> = { size: passedApart, start: passedApart, end: passedApart, ...RUN };
const LARGEST_PICTURE = 1024;

function evenNumber(value: unknown, what: string, least: number, most: number): number {
  const number = wholeNumber(value, what, most);
  if (number % 2 !== 0 || number < least) throw wrongValue(what, `an even number from ${least} to ${most}`, value);
  return number;
}

/**
 * Runs a fragment shader for each pixel of a square. An input of two floats that is not given goes from 0 to 1 across
 * it, and any other interpolated one is blended between generated values at the corners.
 * @throws {SpvlabError} for bad options, an invalid module, or one that is no fragment shader with an output
 */
export function draw(input: Input, options: DrawOptions = {}): Drawing {
  const flags = toFlags(DRAW, options);
  const size = evenNumber(options.size ?? 64, "`size`", 2, LARGEST_PICTURE);
  const start = evenNumber(options.start ?? 0, "`start`", 0, size);
  const area = Uint32Array.of(size, start, evenNumber(options.end ?? size, "`end`", start, size));
  return call(() => wasm.draw(bytesOf(input), flags, options.json, original(options), optimization(options), area));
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
