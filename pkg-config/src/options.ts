// Turns typed options into the command's flags. Their meaning is given once, in Rust.
import { fields, list, text } from "./arguments.js";
import { plainError, wrongValue } from "./errors.js";

export type Translate = (value: unknown, what: string) => string[];

/** How each option becomes flags. They come out in the table's order. */
export type Table<Options> = Record<keyof Options, Translate>;

export const toggle =
  (flag: string): Translate =>
  (value, what) => {
    if (typeof value !== "boolean") throw wrongValue(what, "true or false", value);
    return value ? [flag] : [];
  };

export const valued =
  (flag: string, read: (value: unknown, what: string) => string | number = text): Translate =>
  (value, what) => [`${flag}=${read(value, what)}`];

export const flags: Translate = (value, what) => list(value, what).map((item) => text(item, `each of ${what}`));
export const targetEnv = valued("--target-env");
export const fp = valued("--fp");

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
  // Not `flatMap`, which is slow enough to show beside a small module.
  let all: string[] = [];
  for (const name of names) if (given.has(name)) all = all.concat(table[name](given.get(name), `\`${name}\``));
  return all;
}
