import type { Catalog, Grammar } from "./types/catalog.js";
import type { Input } from "./types/common.js";
import type * as Core from "./types/core.js";
import type { CheckOptions, CheckResult } from "./types/execution.js";
import type * as T from "./types/trace.js";

export type * from "./types/catalog.js";
export type * from "./types/common.js";
export type * from "./types/core.js";
export type * from "./types/execution.js";
export type * from "./types/trace.js";

export declare function init(wasm?: string | URL | Response | BufferSource | WebAssembly.Module): Promise<void>;
export declare function assemble(text: Input, options?: Core.AssembleOptions): Uint32Array;
export declare function disassemble(input: Input, options?: Core.DisassembleOptions): string;
export declare function validate(input: Input, options?: Core.ValidateOptions): Core.Validation;
export declare function optimize(input: Input, options?: Core.OptimizeOptions): Core.Optimized;
/** The flags of `spvlab opt` that mean the same as these options. Needs no `init`. */
export declare function optimizeFlags(options?: Core.OptimizeOptions): string[];
export declare function check(before: Input, after: Input, options?: CheckOptions): CheckResult;
export declare function trace(input: Input, options?: T.TraceOptions): T.Trace;
export declare function listing(trace: T.Trace, stage: number, options?: T.ListingOptions): T.Line[];
export declare function diff(trace: T.Trace, from: number, to: number, options?: T.DiffOptions): T.Diff;
export declare function history(trace: T.Trace, identity: number): T.HistoryEvent[];
export declare function controlFlow(trace: T.Trace, stage: number): T.FunctionGraph[];
export declare function catalog(): Catalog;
export declare function grammar(): Grammar;
