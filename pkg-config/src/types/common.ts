/** Assembly, a C array or a hex dump, as a string or as a file's bytes; or a binary of either byte order. */
export type Input = string | Uint8Array | Uint32Array | ArrayBuffer;

/** What an input holds. An `"array"` is a binary written as numbers: a C array or a hex dump. */
export type InputForm = "binary" | "array" | "assembly" | "other";

/** Where a module is meant to run, by SPIRV-Tools' name for it. The default is `spv1.6`. */
export type TargetEnv =
  | `spv1.${0 | 1 | 2 | 3 | 4 | 5 | 6}`
  | `vulkan1.${0 | 1 | 2 | 3 | 4}`
  | "vulkan1.1spv1.4"
  | `opencl${"1.2" | "2.0" | "2.1" | "2.2"}${"" | "embedded"}`
  | `opengl4.${0 | 1 | 2 | 3 | 5}`;

/** What may be done to float operations: what the module allows, only what keeps every bit, or anything. */
export type FpMode = "module" | "strict" | "fast";

/** Where a diagnostic or a note points. Each part is present where it applies. */
export interface Place {
  /** The instruction's index in the module, from zero. */
  instruction?: number;
  /** The line of the assembly, from one. */
  line?: number;
  /** The column of the assembly, in characters from one. */
  column?: number;
  /** How many characters of that line are meant. */
  length?: number;
}

/** A further fact about a diagnostic, such as a related definition. */
export interface Note extends Place {
  message: string;
}

/** One thing that is wrong with an input. */
export interface Diagnostic extends Place {
  severity: "error" | "warning";
  /** The rule's stable name, such as `binary.truncated`. */
  code: string;
  /** The wording may change between releases. */
  message: string;
  /** Vulkan's identifier for the rule. */
  vuid?: string;
  notes?: Note[];
}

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
