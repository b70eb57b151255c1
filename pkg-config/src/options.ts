// Turns typed options into the command's flags. Their meaning is given once, in Rust.
import { fields, list, text, wholeNumber } from "./arguments.js";
import { plainError, wrongValue } from "./errors.js";
import type { AssembleOptions, DisassembleOptions, OptimizeOptions, ValidateOptions } from "./types/core.js";
import type { CheckOptions, ExecutionOptions, RunOptions } from "./types/execution.js";

type Translate = (value: unknown, what: string) => string[];

/** How each option becomes flags. They come out in the table's order. */
type Table<Options> = Record<keyof Options, Translate>;

const toggle =
  (flag: string): Translate =>
  (value, what) => {
    if (typeof value !== "boolean") throw wrongValue(what, "true or false", value);
    return value ? [flag] : [];
  };

const valued =
  (flag: string, read: (value: unknown, what: string) => string | number = text): Translate =>
  (value, what) => [`${flag}=${read(value, what)}`];

const flags: Translate = (value, what) => list(value, what).map((item) => text(item, `each of ${what}`));
const targetEnv = valued("--target-env");
const fp = valued("--fp");

export const ASSEMBLE: Table<AssembleOptions> = {
  targetEnv,
  preserveNumericIds: toggle("--preserve-numeric-ids"),
  flags,
};

export const DISASSEMBLE: Table<DisassembleOptions> = {
  rawId: toggle("--raw-id"),
  noHeader: toggle("--no-header"),
  noIndent: toggle("--no-indent"),
  flags,
};

export const VALIDATE: Table<ValidateOptions> = { targetEnv, flags };

const OPTIMIZE: Table<OptimizeOptions> = {
  specConstants(value, what) {
    const pairs = fields(value, what).map(([id, setting]) => `${id}:${setting}`);
    return pairs.length ? [`--set-spec-const-default-value=${pairs.join(" ")}`] : [];
  },
  freezeSpecConstants(value, what) {
    if (typeof value === "boolean") return value ? ["--freeze-spec-const"] : [];
    const ids = list(value, what).map((id) => (typeof id === "string" ? id : wholeNumber(id, `each of ${what}`)));
    return ids.length ? [`--freeze-spec-const=${ids.join(",")}`] : [];
  },
  level(value, what) {
    if (value !== "O" && value !== "Os") throw wrongValue(what, `"O" or "Os"`, value);
    return [`-${value}`];
  },
  goal: valued("--goal"),
  passes: (value, what) => flags(value, what).map((name) => `--${name}`),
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

const EXECUTION: Table<ExecutionOptions> = {
  targetEnv,
  entry: valued("--entry"),
  seed: valued("--seed", wholeNumber),
  specConstants: assignments("--spec", String),
  optimizedWith: passedApart,
  flags,
};

/** `json` is no flag: the command's names a file. */
export const RUN: Table<RunOptions> = {
  inputs: assignments("--set", toJson),
  json: (value, what) => (text(value, what), []),
  inputsOf: passedApart,
  ...EXECUTION,
};

export const CHECK: Table<CheckOptions> = { fp, trials: valued("--trials", wholeNumber), ...EXECUTION };

/** The options that are set, after refusing any that is not among `known`: a misspelt one must not pass unseen. */
export function knownOptions(options: unknown, known: string[]): Map<string, unknown> {
  const given = new Map(fields(options, "the options").filter(([, value]) => value !== undefined));
  for (const name of given.keys()) {
    if (!known.includes(name))
      throw plainError("usage", `\`${name}\` is not an option; choose from ${known.join(", ")}`);
  }
  return given;
}

export function toFlags(table: Record<string, Translate>, options: unknown): string[] {
  const names = Object.keys(table);
  const given = knownOptions(options, names);
  return names.filter((name) => given.has(name)).flatMap((name) => table[name](given.get(name), `\`${name}\``));
}

/** The flags of `spvlab opt` that mean the same as these options. It needs no `init`. */
export function optimizeFlags(options: OptimizeOptions = {}): string[] {
  const given = toFlags(OPTIMIZE, options);
  const level = options.level ?? ((options.passes ?? options.flags) ? undefined : "O");
  // The two levels differ only in their goal, and `--goal` after one would come too late for it.
  const withGoal = level && options.goal ? (options.goal === "size" ? "Os" : "O") : level;
  return withGoal === options.level ? given : toFlags(OPTIMIZE, { ...options, level: withGoal });
}
