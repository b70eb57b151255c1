// Checks the types of arguments, which callers without TypeScript can get wrong.
import { classOf, wrongValue } from "./errors.js";
import type { Input } from "./types.js";

/** The input as the bytes of a file; the wasm finds out what they hold. */
export function bytesOf(input: Input, what = "the input"): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (classOf(input) === "ArrayBuffer") return new Uint8Array(input);
  throw wrongValue(what, "a string, a Uint8Array, a Uint32Array or an ArrayBuffer", input);
}

export function wholeNumber(value: unknown, what: string, most = 0xffff_ffff): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw wrongValue(what, `a whole number from 0 to ${most}`, value);
}

export function text(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw wrongValue(what, "a string", value);
}

export function list(value: unknown, what: string): unknown[] {
  if (Array.isArray(value)) return value;
  throw wrongValue(what, "an array", value);
}

export function fields(value: unknown, what: string): [string, unknown][] {
  if (classOf(value) === "Object") return Object.entries(value as object);
  throw wrongValue(what, "an object", value);
}
