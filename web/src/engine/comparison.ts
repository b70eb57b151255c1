/** Two unrelated modules, as rows. */
import { type Counts, diffModules, type Input } from "spvlab";
import { arrange, type Folding, type InstructionRow, type Row, unify } from "./rows.ts";
import { latest, type Layout, type Slice, slice } from "./stages.ts";

export class Comparison {
  readonly counts: Counts;
  readonly #all: InstructionRow[];

  constructor(first: Input, second: Input) {
    const { rows, counts } = diffModules(first, second);
    this.#all = rows.filter((row) => row.kind !== "skipped");
    this.counts = counts;
  }

  readonly #arranged = latest(({ layout, opened }: { layout: Layout; opened: Folding["opened"] }) => {
    const rows = arrange(this.#all, [], { opened, pinned: null });
    return layout === "unified" ? unify(rows) : rows;
  });

  rows(layout: Layout, opened: Folding["opened"], start: number, end: number): Slice<Row> {
    return slice(this.#arranged({ layout, opened }), start, end);
  }
}
