// The types of the script that wasm-bindgen makes from src/wasm. Its own would say `any` for each result.
// A function that fails throws a `Failure`.
import type * as T from "./api.js";

export default function instantiate(options: {
  module_or_path: T.WasmSource | Promise<T.WasmSource>;
}): Promise<unknown>;
export function initSync(options: { module: Uint8Array }): unknown;
export function __wbg_reset_state(): void;

export function inputForm(input: Uint8Array): T.InputForm;
export function textOf(input: Uint8Array): string;
export function assemble(input: Uint8Array, flags: string[]): T.Binary;
export function disassemble(input: Uint8Array, flags: string[]): string;
export function validate(input: Uint8Array, flags: string[]): T.Validation;
export function optimize(input: Uint8Array, flags: string[]): T.Optimized;
export function optimizePipeline(names: string[], inputs: Uint8Array[], flags: string[]): T.Optimized[];
export function link(names: string[], inputs: Uint8Array[], flags: string[]): T.Linked;
export function reflect(input: Uint8Array): T.Reflection;
export function diffModules(before: Uint8Array, after: Uint8Array, flags: string[]): T.ModuleDiff;
export function run(
  input: Uint8Array,
  flags: string[],
  json: string | undefined,
  original: Uint8Array | undefined,
  optimizedWith: string[] | undefined,
): T.RunResult;
export function draw(
  input: Uint8Array,
  flags: string[],
  json: string | undefined,
  original: Uint8Array | undefined,
  optimizedWith: string[] | undefined,
  area: Uint32Array,
): T.Drawing;
export function check(
  before: Uint8Array,
  after: Uint8Array,
  flags: string[],
  optimizedWith: string[] | undefined,
): T.CheckResult;
export function entries(input: Uint8Array): string[];
export function catalog(): T.Catalog;
export function grammar(): T.Grammar;

/** The input's snapshot comes first, with no pass. Only the passes that changed the module have one. */
export type Receiver = (pass: Omit<T.TracedPass, "snapshot"> | undefined, snapshot: T.Snapshot | undefined) => void;

/** `proceed` is called as each pass starts, and stops the run by returning false. */
export function trace(
  input: Uint8Array,
  flags: string[],
  proceed: (name: string, index: number) => boolean,
  receive: Receiver,
): Omit<T.Trace, "input" | "passes">;

/** Some stages of a trace. A view numbers them by their position here. */
export interface Selection {
  names: string;
  snapshots: T.Snapshot[];
  /** The pass that led to each. */
  passes: (T.TracedPass | undefined)[];
}

export function listing(selection: Selection, start: number, end: number, written: Uint32Array | undefined): T.Line[];
export function assembly(selection: Selection, written: Uint32Array): string;
export function diff(selection: Selection, context: number | undefined, asCode: boolean): T.Diff;
export function diffOutline(selection: Selection): T.DiffOutline;
export function diffRows(selection: Selection, positions: Uint32Array): T.DiffRow[];
export function history(selection: Selection, identity: number): T.HistoryEvent[];
export function controlFlow(selection: Selection): T.FunctionGraph[];

/** `cli::Host`, for Node. A stream is a file descriptor, and a method that fails throws Node's own error. */
export interface Host {
  read(path: string | undefined, limit: number): Uint8Array;
  write(path: string, bytes: Uint8Array): void;
  createFolder(path: string): void;
  contents(path: string): { files: string[]; unreadable: string[] } | undefined;
  print(stream: number, bytes: Uint8Array): void;
  isTerminal(stream: number): boolean;
  variable(name: string): string | undefined;
  fileIdentity(path: string): string | undefined;
  scratchFolder(): string;
  run(program: string, args: string[], input: Uint8Array, milliseconds: number): Finished;
  forEach(
    count: number,
    threads: number | undefined,
    work: (index: number) => Outcome,
    deliver: (index: number, ...outcome: Outcome) => void,
  ): void;
}

export type Outcome = [status: number, report: string, log: string];

/** There is no status if a signal ended the program. */
export interface Finished {
  status: number | undefined;
  timedOut: boolean;
  stdout: Uint8Array;
  stderr: Uint8Array;
}

export function command(args: string[], host: Host): number;
