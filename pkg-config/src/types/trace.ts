import type { OptimizeOptions, Optimized, Size } from "./core.js";
import type { CheckResult } from "./execution.js";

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

/** The module at one stage. */
export interface Snapshot {
  /** A complete binary, with the input's own ids. */
  binary: Uint32Array;
  /** The identity of each instruction. */
  identities: Uint32Array;
  /** What the pass replaced and copied, packed for `history`. The format is private. */
  successors?: Uint32Array;
}

export interface TracedPass {
  name: string;
  /** When false, `snapshot` is the same object as the stage before has. */
  changed: boolean;
  /** The pass's own time, without that of tracing and checking it. */
  milliseconds: number;
  /** The module's size after the pass. */
  size: Size;
  /** How many instructions the pass added, removed, changed and moved. */
  counts: Counts;
  remarks: Remark[];
  /** Present with the `check` option, where the pass changed the module. */
  check?: CheckResult;
  snapshot: Snapshot;
}

/** An instruction that both moved and changed counts as moved. */
export interface Counts {
  added: number;
  removed: number;
  changed: number;
  moved: number;
}

/** Why a rule fired, or why a near miss did not. */
export interface Remark {
  /** The rule's stable name, such as `bitwise.xor-self`. */
  rule: string;
  /** The rewrite in one line, or empty. */
  algebra: string;
  fired: boolean;
  message: string;
  /** The identities of the instructions concerned, the main one first. */
  instructions: number[];
}

/** One instruction at one stage. */
export interface Line {
  /** The position in that stage's module, from zero. */
  index: number;
  identity: number;
  /** With the option `written`, the result's id in the binary. */
  id?: number;
  /** The assembly, not indented. An id has the same name at every stage. */
  text: string;
  /** The operands that differ from the other side, as `text.slice(start, end)`. */
  marks?: [start: number, end: number][];
  /** Where debug info places the instruction. */
  source?: SourceLine;
}

export interface SourceLine {
  file: string;
  line: number;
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

/** A moved instruction has two rows, one where it was and one where it is, with the same identity. */
export type DiffRow =
  | { kind: "same" | "changed"; before: Line; after: Line }
  | { kind: "removed" | "moved-from"; before: Line }
  | { kind: "added" | "moved-to"; after: Line }
  | { kind: "skipped"; beforeIndex: number; afterIndex: number; count: number };

export interface Diff {
  rows: DiffRow[];
  counts: Counts;
}

/** One step in the life of an instruction. */
export interface HistoryEvent {
  /** The stage that shows the step: `passes[stage - 1]` took it. */
  stage: number;
  kind: "input" | "added" | "changed" | "moved" | "removed";
  /** The instruction after the step; for `"removed"`, before it. */
  line: Line;
  /** For `"removed"`, why. The wording may change between releases. */
  reason?: string;
  /** For `"removed"`, the value or the copies that took its place, if any did. */
  successors?: Successor[];
}

/** An instruction that stands for a removed one. */
export interface Successor {
  /** The first stage at which it does so. */
  stage: number;
  line: Line;
}

/** The control-flow graph of a function that has a body. */
export interface FunctionGraph {
  /** That of its `OpFunction`. */
  identity: number;
  /** As in the text, such as `%main`. */
  name: string;
  /** The entry block is first. */
  blocks: Block[];
}

export interface Block {
  /** That of its `OpLabel`. */
  identity: number;
  name: string;
  /** The index of the label in the stage's module. */
  start: number;
  /** The index past the terminator. */
  end: number;
  edges: Edge[];
}

export interface Edge {
  /** The target's position in `blocks`. */
  to: number;
  kind: "branch" | "true" | "false" | "case" | "default" | "merge" | "continue";
  /** For a case, its literal as the assembly has it. */
  value?: string;
}
