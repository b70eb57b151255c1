import type { Diagnostic } from "./generated.js";
import type { SpvlabError } from "./types.js";

/** What the wasm throws for a failure that it foresaw. */
export interface Failure {
  kind: SpvlabError["kind"];
  message: string;
  diagnostics: Diagnostic[];
}

export function toError({ kind, message, diagnostics }: Failure, options?: ErrorOptions): SpvlabError {
  return Object.assign(new Error(message, options), { name: "SpvlabError" as const, kind, diagnostics });
}

export function plainError(kind: "usage" | "internal", message: string, options?: ErrorOptions): SpvlabError {
  return toError({ kind, message, diagnostics: [{ severity: "error", code: kind, message }] }, options);
}

/** The error for an argument or an option of the wrong sort. */
export function wrongValue(what: string, expected: string, value: unknown): SpvlabError {
  return plainError("usage", `${what} must be ${expected}, not ${describe(value)}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  return Object(value) === value ? `a value of type ${classOf(value)}` : String(value);
}

/** Unlike `instanceof`, this is right for a value from another realm, such as a frame or a test runner's sandbox. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}
