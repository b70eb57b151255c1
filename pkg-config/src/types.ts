// The types that all functions share, and that have no Rust type to be generated from.
import type { Diagnostic } from "./generated.js";

/** Assembly, a C array or a hex dump, as a string or as a file's bytes; or a binary of either byte order. */
export type Input = string | Uint8Array | Uint32Array | ArrayBuffer;

/** A module's words, in an `ArrayBuffer` of their own. This is `Uint32Array<ArrayBuffer>`, in any TypeScript. */
export type Binary = ReturnType<Uint32Array["slice"]>;

/**
 * An input or an output, as the command's JSON has it. A number that JSON cannot hold, such as an infinity or a wide
 * integer, is a string; `null` is an undefined value.
 */
export type Value = number | string | boolean | null | Value[] | { [member: string]: Value };

/** What every function throws for bad arguments or a bad module. */
export interface SpvlabError extends Error {
  name: "SpvlabError";
  /** Whose fault it is: the module's, the caller's, something the interpreter lacks, or spvlab's own. */
  kind: "input" | "usage" | "cannot-execute" | "internal";
  /** Everything that was found wrong; never empty. */
  diagnostics: Diagnostic[];
}

/** The options that every function has. */
export interface CommonOptions {
  /** Flags as the matching subcommand takes them. They apply after the typed options. */
  flags?: readonly string[];
}

/**
 * `spvlab.wasm`: its URL (in Node, its path too), its bytes, or, as an `object` so that these types need no DOM
 * library, a `URL`, a `Response` or a compiled `WebAssembly.Module`.
 */
export type WasmSource = string | ArrayBuffer | Uint8Array | object;
