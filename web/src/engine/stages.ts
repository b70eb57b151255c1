/** Views of one trace. Each is computed when it is asked for, and only the latest is kept. */
import { type Counts, diff, type Line, listing, type Snapshot, type Trace } from "spvlab";
import type { Notation } from "../workspace/format.ts";
import {
  type LineRemarks,
  passesFilter,
  type RemarkFilter,
  remarksBetween,
  remarksByLine,
  type StagedRemark,
} from "./remarks.ts";
import {
  arrange,
  type Focus,
  type Folding,
  formatPatch,
  holds,
  type InstructionRow,
  lineHolds,
  type Row,
  unify,
} from "./rows.ts";

/** A search lists a large module in parts, to spare memory. */
const LINES_AT_ONCE = 30_000;

/** Two stages to compare: 0 is the input, and `n` is the module after the `n`th pass. */
export interface StageRange {
  from: number;
  to: number;
}

export interface DiffRequest extends StageRange {
  notation?: Notation;
}

export type Layout = "split" | "unified" | "text";

/** A list of rows: a diff, or with the layout `"text"` the module at stage `to`. */
export interface Sheet extends DiffRequest, Folding {
  layout: Layout;
}

/** The part of a long list that is in view. */
export interface Slice<T> {
  total: number;
  start: number;
  items: T[];
}

export interface RemarkItem extends StagedRemark {
  /** The main instruction as the pass found it, or as the pass made it. */
  text: string;
}

export function slice<T>(all: T[], start: number, end: number): Slice<T> {
  return { total: all.length, start, items: all.slice(start, end) };
}

/** Remembers the result for the last argument. */
export function latest<A, T>(compute: (argument: A) => T): (argument: A) => T {
  let last: { key: string; value: T } | undefined;
  return (argument) => {
    const key = JSON.stringify(argument);
    if (last?.key !== key) last = { key, value: compute(argument) };
    return last.value;
  };
}

export class Stages {
  constructor(readonly trace: Trace) {}

  readonly #diff = latest(({ from, to, notation }: DiffRequest) => {
    const { rows, counts } = diff(this.trace, from, to, { code: notation === "code" });
    return { rows: rows.filter((row) => row.kind !== "skipped"), counts };
  });

  readonly #allRemarks = latest((range: StageRange) => remarksBetween(this.trace, range));

  readonly #sheet = latest(({ from, to, notation, layout, ...folding }: Sheet) => {
    const { rows: all } = this.diff({ from, to, notation });
    const rows = arrange(all, this.#allRemarks({ from, to }), folding, notation === "code");
    return layout === "unified" ? unify(rows) : rows;
  });

  readonly #remarks = latest(({ range, filter }: { range: StageRange; filter: RemarkFilter }) =>
    this.#allRemarks(range).filter((remark) => passesFilter(remark, filter)),
  );

  diff({ from, to, notation = "assembly" }: DiffRequest): { rows: InstructionRow[]; counts: Counts } {
    return this.#diff({ from, to, notation });
  }

  lineRemarks({ from, to }: StageRange): LineRemarks[] {
    return remarksByLine(this.#allRemarks({ from, to }));
  }

  snapshot(stage: number): Snapshot {
    return stage === 0 ? this.trace.input : this.trace.passes[stage - 1].snapshot;
  }

  /** The last stage is the command's output; the others keep the input's ids. */
  binary(stage: number): Uint32Array {
    return stage === this.trace.passes.length ? this.trace.binary : this.snapshot(stage).binary;
  }

  rows(sheet: Sheet, start: number, end: number): Slice<Row> {
    if (sheet.layout !== "text") return slice(this.#sheet(sheet), start, end);
    const total = this.snapshot(sheet.to).identities.length;
    const lines = listing(this.trace, sheet.to, {
      start: Math.min(start, total),
      end: Math.min(end, total),
      written: true,
    });
    return { total, start, items: lines.map((after) => ({ kind: "same", after })) };
  }

  /** The position of the first row that is in focus, or -1. */
  locate(sheet: Sheet, focus: Focus): number {
    if (sheet.layout !== "text") return this.#sheet(sheet).findIndex((row) => holds(row, focus));
    if (focus.identity !== undefined) return this.snapshot(sheet.to).identities.indexOf(focus.identity);
    return this.#find(sheet.to, (line) => lineHolds(line, focus))?.index ?? -1;
  }

  /** The identity of the instruction that has this id in the stage's binary. */
  defining(stage: number, id: number): number | undefined {
    return this.#find(stage, (line) => line.id === id)?.identity;
  }

  #find(stage: number, isWanted: (line: Line) => boolean): Line | undefined {
    const total = this.snapshot(stage).identities.length;
    for (let start = 0; start < total; start += LINES_AT_ONCE) {
      const lines = listing(this.trace, stage, { start, end: Math.min(total, start + LINES_AT_ONCE), written: true });
      const found = lines.find(isWanted);
      if (found) return found;
    }
    return undefined;
  }

  remarks(range: StageRange, filter: RemarkFilter, start: number, end: number): Slice<RemarkItem> {
    const found = slice(this.#remarks({ range, filter }), start, end);
    const textAt = (stage: number, identity: number) => {
      const index = this.snapshot(stage).identities.indexOf(identity);
      return index < 0 ? undefined : listing(this.trace, stage, { start: index, end: index + 1 })[0].text;
    };
    const items = found.items.map((remark) => {
      const [main] = remark.instructions;
      return { ...remark, text: textAt(remark.stage - 1, main) ?? textAt(remark.stage, main) ?? "" };
    });
    return { ...found, items };
  }

  patch(range: DiffRequest): string {
    const title = (stage: number) => (stage ? `after pass ${stage}, ${this.trace.passes[stage - 1].name}` : "input");
    const rows = this.#sheet({ ...range, layout: "split", opened: [], pinned: null });
    return formatPatch(rows, title(range.from), title(range.to));
  }
}
