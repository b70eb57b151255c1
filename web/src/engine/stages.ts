/** Views of one trace. Each is computed when it is asked for, and only the latest is kept. */
import { diff, type Line, listing, type Snapshot, type Trace } from "spvlab";
import type { Notation } from "../workspace/format.ts";
import { type Aligned, outlinedDiff, wholeDiff } from "./aligned.ts";
import { Arrangement } from "./arrangement.ts";
import {
  type LineRemarks,
  passesFilter,
  type RemarkFilter,
  remarksBetween,
  remarksByLine,
  type StagedRemark,
} from "./remarks.ts";
import { type Focus, type Folding, formatPatch, lineHolds, type Row, type Slice } from "./rows.ts";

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

export interface RemarkItem extends StagedRemark {
  /** The main instruction as the pass found it, or as the pass made it. */
  text: string;
}

/** Remembers the result for the last argument. */
export function latest<A, T>(compute: (argument: A) => T): (argument: A) => T {
  let last: { key: string; value: T } | undefined;
  return (argument) => {
    const key = JSON.stringify(argument);
    if (last?.key === key) return last.value;
    // The old value may be large, and need not live while the new one is made.
    last = undefined;
    last = { key, value: compute(argument) };
    return last.value;
  };
}

export class Stages {
  constructor(
    readonly trace: Trace,
    /** Whether the editor holds the source, so that rows are asked for by their lines. */
    readonly isCompiled = false,
  ) {}

  readonly #diff = latest(({ from, to, notation }: DiffRequest) => {
    const code = notation === "code";
    return code || this.isCompiled
      ? wholeDiff(diff(this.trace, from, to, { code }))
      : outlinedDiff(this.trace, from, to);
  });

  readonly #allRemarks = latest((range: StageRange) => remarksBetween(this.trace, range));

  readonly #sheet = latest(({ from, to, notation, layout, ...folding }: Sheet) => {
    const style = { ...folding, isCode: notation === "code", isUnified: layout === "unified" };
    return new Arrangement(this.diff({ from, to, notation }), this.#allRemarks({ from, to }), style);
  });

  readonly #remarks = latest(({ range, filter }: { range: StageRange; filter: RemarkFilter }) =>
    this.#allRemarks(range).filter((remark) => passesFilter(remark, filter)),
  );

  diff({ from, to, notation = "assembly" }: DiffRequest): Aligned {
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
    if (sheet.layout !== "text") return this.#sheet(sheet).slice(start, end);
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
    if (sheet.layout !== "text") return this.#sheet(sheet).find(focus);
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
    const all = this.#remarks({ range, filter });
    const textAt = (stage: number, identity: number) => {
      const index = this.snapshot(stage).identities.indexOf(identity);
      return index < 0 ? undefined : listing(this.trace, stage, { start: index, end: index + 1 })[0].text;
    };
    const items = all.slice(start, end).map((remark) => {
      const [main] = remark.instructions;
      return { ...remark, text: textAt(remark.stage - 1, main) ?? textAt(remark.stage, main) ?? "" };
    });
    return { total: all.length, start, items };
  }

  patch(range: DiffRequest): string {
    const title = (stage: number) => (stage ? `after pass ${stage}, ${this.trace.passes[stage - 1].name}` : "input");
    const rows = this.#sheet({ ...range, layout: "unified", opened: [], pinned: null }).slice(0, Infinity).items;
    return formatPatch(rows, title(range.from), title(range.to));
  }
}
