import type { CommonOptions, Diagnostic, FpMode, TargetEnv } from "./common.js";

export interface AssembleOptions extends CommonOptions {
  /** Decides the version in the header. */
  targetEnv?: TargetEnv;
  /** Gives `%7` the id 7. */
  preserveNumericIds?: boolean;
}

export interface DisassembleOptions extends CommonOptions {
  /** Prints ids as numbers, not as friendly names. */
  rawId?: boolean;
  /** Leaves out the comment that describes the header. */
  noHeader?: boolean;
  /** Does not align the opcodes. */
  noIndent?: boolean;
}

export interface ValidateOptions extends CommonOptions {
  targetEnv?: TargetEnv;
}

export interface Validation {
  /** Whether no diagnostic is an error. */
  valid: boolean;
  diagnostics: Diagnostic[];
}

/** With none of `level`, `passes` and `flags`, the level is `"O"`. */
export interface OptimizeOptions extends CommonOptions {
  /** `"O"` for code that runs fast, `"Os"` for the smallest. */
  level?: "O" | "Os";
  /** Passes by name, run in this order after those of `level`. `catalog()` lists them. */
  passes?: readonly string[];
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

export interface Size {
  instructions: number;
  bytes: number;
}

export interface Stats {
  before: Size;
  after: Size;
}

export interface Optimized {
  binary: Uint32Array;
  /** Warnings. */
  diagnostics: Diagnostic[];
  stats: Stats;
}
