/** Two unrelated modules, as rows. */
import { diffModules, type Input } from "spvlab";
import { type Aligned, wholeDiff } from "./aligned.ts";
import { Arrangement } from "./arrangement.ts";
import type { Folding, Row, Slice } from "./rows.ts";
import { latest, type Layout } from "./stages.ts";

export class Comparison {
  readonly diff: Aligned;

  constructor(first: Input, second: Input) {
    this.diff = wholeDiff(diffModules(first, second));
  }

  readonly #arranged = latest(
    ({ layout, opened }: { layout: Layout; opened: Folding["opened"] }) =>
      new Arrangement(this.diff, [], { opened, pinned: null, isCode: false, isUnified: layout === "unified" }),
  );

  rows(layout: Layout, opened: Folding["opened"], start: number, end: number): Slice<Row> {
    return this.#arranged({ layout, opened }).slice(start, end);
  }
}
