/** Views of one trace. Each is computed when it is asked for, and only the latest is kept. */
import { type Counts, diff, listing, type Snapshot, type Trace } from "spvlab";
import { passesFilter, type RemarkFilter, remarksBetween, type StagedRemark } from "./remarks.ts";
import { arrange, type Folding, formatPatch, type InstructionRow, lineOf, type Row, unify } from "./rows.ts";

/** A search lists a large module in parts, to spare memory. */
const LINES_AT_ONCE = 30_000;

/** Two stages to compare: 0 is the input, and `n` is the module after the `n`th pass. */
export interface StageRange {
  from: number;
  to: number;
}

/** A list of rows: a diff, or with the layout `"text"` the module at stage `to`. */
export interface Sheet extends StageRange, Folding {
  layout: "split" | "unified" | "text";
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

function slice<T>(all: T[], start: number, end: number): Slice<T> {
  return { total: all.length, start, items: all.slice(start, end) };
}

/** Remembers the result for the last argument. */
function latest<A, T>(compute: (argument: A) => T): (argument: A) => T {
  let last: { key: string; value: T } | undefined;
  return (argument) => {
    const key = JSON.stringify(argument);
    if (last?.key !== key) last = { key, value: compute(argument) };
    return last.value;
  };
}

export class Stages {
  constructor(
    readonly trace: Trace,
    /** The input, as text. */
    readonly assembly: string,
  ) {}

  readonly #diff = latest(({ from, to }: StageRange) => {
    const { rows, counts } = diff(this.trace, from, to);
    return { rows: rows.filter((row) => row.kind !== "skipped"), counts };
  });

  readonly #allRemarks = latest((range: StageRange) => remarksBetween(this.trace, range));

  readonly #sheet = latest(({ from, to, layout, ...folding }: Sheet) => {
    const rows = arrange(this.diff({ from, to }).rows, this.#allRemarks({ from, to }), folding);
    return layout === "unified" ? unify(rows) : rows;
  });

  readonly #remarks = latest(({ range, filter }: { range: StageRange; filter: RemarkFilter }) =>
    this.#allRemarks(range).filter((remark) => passesFilter(remark, filter)),
  );

  diff({ from, to }: StageRange): { rows: InstructionRow[]; counts: Counts } {
    return this.#diff({ from, to });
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

  /** The position of an instruction's row, or -1. */
  locate(sheet: Sheet, identity: number): number {
    if (sheet.layout === "text") return this.snapshot(sheet.to).identities.indexOf(identity);
    return this.#sheet(sheet).findIndex(
      (row) => row.kind !== "fold" && row.kind !== "remark" && lineOf(row).identity === identity,
    );
  }

  /** The identity of the instruction that has this id in the stage's binary. */
  defining(stage: number, id: number): number | undefined {
    const total = this.snapshot(stage).identities.length;
    for (let start = 0; start < total; start += LINES_AT_ONCE) {
      const lines = listing(this.trace, stage, { start, end: Math.min(total, start + LINES_AT_ONCE), written: true });
      const found = lines.find((line) => line.id === id);
      if (found) return found.identity;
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

  patch(range: StageRange): string {
    const title = (stage: number) => (stage ? `after pass ${stage}, ${this.trace.passes[stage - 1].name}` : "input");
    const rows = arrange(this.diff(range).rows, this.#allRemarks(range), { opened: [], pinned: null });
    return formatPatch(rows, title(range.from), title(range.to));
  }
}
