// The trace, and the views of it that are computed when they are asked for.
import * as wasm from "spvlab-bindings";
import { bytesOf, fields, list, wholeNumber } from "./arguments.js";
import { type OptimizeOptions, optimizeFlags } from "./core.js";
import { classOf, wrongValue } from "./errors.js";
import type {
  CheckResult,
  Counts,
  Diff,
  DiffRow,
  FunctionGraph,
  HistoryEvent,
  Line,
  Optimized,
  PassRun,
} from "./generated.js";
import { knownOptions } from "./options.js";
import { call, releaseMemory } from "./runtime.js";
import { LARGE_MODULE, SnapshotChain } from "./snapshots.js";
import type { Binary, Input } from "./types.js";

export interface TraceOptions extends OptimizeOptions {
  /** Called as each pass starts, with its position in `passes`. To stop the trace, throw. */
  onPass?: (name: string, index: number) => void;
}

/**
 * What each pass did. It is plain data: it can be posted to a worker, and needs no freeing.
 *
 * A *stage* is a number: 0 is the input, and `n` is the module after `passes[n - 1]`. An *identity* is a number
 * that an instruction keeps through all stages; the input's instruction `i` has the identity `i + 1`.
 */
export interface Trace extends Optimized {
  input: Snapshot;
  /** The passes as they ran: `normalize` first, and some several times. */
  passes: TracedPass[];
  /** The line, from one, at which each of the input's instructions starts. Empty unless the input was assembly. */
  inputLines: Uint32Array;
  /** The name of each id, packed for `listing`, `diff`, `history` and `controlFlow`. The format is private. */
  names: string;
}

/** The module at one stage. For a large one, the arrays are made from the changes since the input when they are read. */
export interface Snapshot {
  /** A complete binary, with the input's own ids. */
  binary: Binary;
  /** The identity of each instruction. */
  identities: Uint32Array;
  /** What the pass replaced and copied, packed for `history`. The format is private. */
  successors?: Uint32Array;
}

/** A run of a pass, and the module after it. */
export interface TracedPass extends PassRun {
  /** Present with the `check` option, where the pass changed the module. */
  check?: CheckResult;
  /** When `changed` is false, it is the same object as the stage before has. */
  snapshot: Snapshot;
}

/** Instructions `start` up to, but not including, `end`. The default is all. */
export interface ListingOptions {
  start?: number;
  end?: number;
  /**
   * Lists the stage's binary, which for the last stage is the result's. A name that is a number is then the id in that
   * binary, and each other result has its id in a comment.
   */
  written?: boolean;
}

export interface DiffOptions {
  /** How many unchanged rows to keep around each change; the others become `"skipped"` rows. The default is all. */
  context?: number;
}

export interface StageDiffOptions extends DiffOptions {
  /** Compares structured code, not assembly. Rows, counts and `context` are then in lines of that code. */
  code?: boolean;
}

/**
 * Optimizes as `optimize` does, and records what each pass did.
 * @throws {SpvlabError} for bad options or an invalid module
 */
export function trace(input: Input, options: TraceOptions = {}): Trace {
  fields(options, "the options");
  const { onPass, ...rest } = options;
  if (onPass !== undefined && typeof onPass !== "function") throw wrongValue("`onPass`", "a function", onPass);

  // What the caller throws is held here, so that it never unwinds through the wasm.
  let stop: { reason: unknown } | undefined;
  const proceed = (name: string, index: number) => {
    try {
      onPass?.(name, index);
    } catch (reason) {
      stop = { reason };
    }
    return !stop;
  };
  const snapshots: Snapshot[] = [];
  const passes: TracedPass[] = [];
  let chain: SnapshotChain | undefined;
  const receive: wasm.Receiver = (pass, snapshot) => {
    if (!pass && snapshot && snapshot.binary.length >= LARGE_MODULE) chain = new SnapshotChain();
    if (snapshot) snapshots.push(chain?.add(snapshot) ?? snapshot);
    if (pass) passes.push({ ...pass, snapshot: snapshots[snapshots.length - 1] });
  };
  try {
    const recorded = call(() => wasm.trace(bytesOf(input), optimizeFlags(rest), proceed, receive));
    return { ...recorded, input: snapshots[0], passes };
  } catch (error) {
    throw stop ? stop.reason : error;
  } finally {
    // The views of a trace need far less than making it did.
    if (chain) releaseMemory();
  }
}

/** The instructions of one stage, as text. Joined by line breaks, they assemble to that stage's module. */
export function listing(trace: Trace, stage: number, options: ListingOptions = {}): Line[] {
  const given = knownOptions(options, ["start", "end", "written"]);
  const start = wholeNumber(given.get("start") ?? 0, "`start`");
  const end = wholeNumber(given.get("end") ?? 0xffff_ffff, "`end`");
  const written = isOn(given, "written");
  const selection = select(trace, [stage]);
  return call(() => wasm.listing(selection, start, end, written ? writtenBinary(trace, stage) : undefined));
}

function isOn(given: Map<string, unknown>, name: string): boolean {
  const value = given.get(name) ?? false;
  if (typeof value !== "boolean") throw wrongValue(`\`${name}\``, "true or false", value);
  return value;
}

/** One stage as a text: a header, and then the lines that `listing` gives with `written`. */
export function assembly(trace: Trace, stage: number): string {
  return call(() => wasm.assembly(select(trace, [stage]), writtenBinary(trace, stage)));
}

function writtenBinary(trace: Trace, stage: number): Uint32Array {
  const { binary } = stage === trace.passes.length ? trace : snapshotsOf(trace)[stage];
  if (classOf(binary) !== "Uint32Array") throw notATrace(trace);
  return binary;
}

/** What differs from one stage to another. Rows are aligned by identity, so renumbering is no change. */
export function diff(trace: Trace, from: number, to: number, options: StageDiffOptions = {}): Diff {
  const given = knownOptions(options, ["context", "code"]);
  const context = given.get("context");
  const rows = context === undefined ? undefined : wholeNumber(context, "`context`");
  return call(() => wasm.diff(select(trace, [from, to]), rows, isOn(given, "code")));
}

/** A diff of assembly without its text, which for a large module is most of its size. Each list has an item for each row. */
export interface DiffOutline {
  /** A space for `"same"`, `~` for `"changed"`, `+` for `"added"`, `-` for `"removed"`, and `<` and `>` for the ends of a move. */
  signs: string;
  identities: Uint32Array;
  /** The position of the first row of the function that is open after the row, or -1. */
  functions: Int32Array;
  counts: Counts;
}

export function diffOutline(trace: Trace, from: number, to: number): DiffOutline {
  return call(() => wasm.diffOutline(select(trace, [from, to])));
}

/** The rows that `diff` has at these positions. Those past its end are left out. */
export function diffRows(trace: Trace, from: number, to: number, positions: readonly number[]): DiffRow[] {
  const wanted = list(positions, "the positions").map((position) => wholeNumber(position, "each position"));
  return call(() => wasm.diffRows(select(trace, [from, to]), Uint32Array.from(wanted)));
}

/** Each stage at which the instruction with this identity appeared, changed, moved or went. */
export function history(trace: Trace, identity: number): HistoryEvent[] {
  const changes = snapshotsOf(trace).flatMap((_, stage) =>
    stage === 0 || trace.passes[stage - 1].changed ? [stage] : [],
  );
  const events = call(() => wasm.history(select(trace, changes), wholeNumber(identity, "the identity")));
  for (const step of events.flatMap((event) => [event, ...(event.successors ?? [])])) step.stage = changes[step.stage];
  return events;
}

/** The control-flow graph of each function at one stage. */
export function controlFlow(trace: Trace, stage: number): FunctionGraph[] {
  return call(() => wasm.controlFlow(select(trace, [stage])));
}

/** Only the stages that a view needs are copied into the wasm. */
function select(trace: Trace, stages: number[]): wasm.Selection {
  const all = snapshotsOf(trace);
  const snapshots = stages.map((stage) => all[wholeNumber(stage, "the stage", all.length - 1)]);
  if (!snapshots.every(isSnapshot)) throw notATrace(trace);
  return { names: trace.names, snapshots, passes: stages.map((stage) => trace.passes[stage - 1]) };
}

function snapshotsOf(trace: Trace): Snapshot[] {
  if (!Array.isArray(trace?.passes) || typeof trace.names !== "string") throw notATrace(trace);
  return [trace.input, ...trace.passes.map((pass) => pass?.snapshot)];
}

function isSnapshot(snapshot: Snapshot | undefined): boolean {
  return classOf(snapshot?.binary) === "Uint32Array" && classOf(snapshot?.identities) === "Uint32Array";
}

function notATrace(value: unknown): Error {
  return wrongValue("the trace", "what `trace` returned, or a structured clone of it", value);
}
