import type { CommonOptions, Diagnostic, FpMode, Input, TargetEnv } from "./common.js";
import type { OptimizeOptions } from "./core.js";

/**
 * An input or an output, as the command's JSON has it. A number that JSON cannot hold, such as an infinity or a wide
 * integer, is a string; `null` is an undefined value.
 */
export type Value = number | string | boolean | null | Value[] | { [member: string]: Value };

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

export interface RunOptions extends ExecutionOptions {
  /** Inputs, or parts of them, by paths such as `ubo.lights[0].color`. The others are generated. */
  inputs?: Readonly<Record<string, Value>>;
  /** The text of an input file of `spvlab run`. */
  json?: string;
  /** The module that this one was made from. Inputs and outputs are named, laid out and generated as it has them. */
  inputsOf?: Input;
}

export interface CheckOptions extends ExecutionOptions {
  /** What floats must keep. */
  fp?: FpMode;
  /** How many inputs to try, however long that takes. */
  trials?: number;
}

export interface NamedValue {
  /** Such as `color@2` or `ubo.lights[1].position`. */
  name: string;
  value: Value;
}

export interface RunResult {
  entry: string;
  /** The stage's outputs or the function's result, what was written, and each call out of the shader. */
  outputs: NamedValue[];
  /** How many instructions were executed, over all invocations. */
  instructions: number;
  /** Warnings, such as a read out of bounds. */
  diagnostics: Diagnostic[];
  /** The outputs as the command prints them. */
  summary: string;
}

/** `"same"` says that no input that was tried showed a difference. That is no proof. */
export type Verdict = "same" | "different" | "cannot-execute";

export interface CheckResult {
  /** The worst of the entries' verdicts. */
  verdict: Verdict;
  /** One for each entry point and exported function. */
  entries: EntryResult[];
  /** The result as the command prints it. */
  summary: string;
}

export interface EntryResult {
  name: string;
  verdict: Verdict;
  /** The inputs on which the two modules agreed. */
  inputs: number;
  /** Those of them on which the first gave some defined output. */
  withOutput: number;
  /** The inputs for which the first module promises nothing, or on which it did not end. */
  leftOut: number;
  /** The first module's blocks, in all the functions that the entry may call. */
  blocks: number;
  /** Those that the agreeing inputs reached. */
  blocksReached: number;
  /** How many instructions were executed, in both modules. */
  instructions: number;
  /** What could not be executed, or how the interfaces differ. */
  diagnostic?: Diagnostic;
  /** The module that `diagnostic` points into. */
  module?: "before" | "after";
  counterexample?: Counterexample;
}

/** An input on which two modules differ. */
export interface Counterexample {
  /** The inputs that are not zero. */
  inputs: NamedValue[];
  /** The first output that differs, unless the second module faults. */
  output?: string;
  /** That output of the first module. */
  before: Value;
  /** That output of the second. */
  after: Value;
  /** What the second module does wrong, and where. */
  fault?: Diagnostic;
  /** The `flags` with which `run` repeats it on the first module. */
  runBefore: string[];
  /** The same for the second. */
  runAfter: string[];
}
