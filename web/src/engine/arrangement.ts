/** Turns an aligned diff into the rows that are drawn: folded, with remarks, in one column or two. */
import { groupBy } from "../groups.ts";
import { type Aligned, functionName } from "./aligned.ts";
import { isHousekeeping, type StagedRemark, withoutMended } from "./remarks.ts";
import { type Focus, type Folding, type FoldRow, lineOf, type RemarkRow, type Row, type Slice } from "./rows.ts";

/** Unchanged rows kept around each change. */
const CONTEXT = 3;
/** A fold must hide more than the row that it takes. */
const SHORTEST_FOLD = 3;
/** Making text has a cost for each call that grows with the module, so it is made for several screens at once. */
const ROWS_AT_ONCE = 512;

export interface Style extends Folding {
  isCode: boolean;
  /** In one column, a changed instruction takes two rows. */
  isUnified: boolean;
}

/** A row, without its text. `position` is that of the aligned row whose text it needs, or -1. */
type Entry =
  | { kind: "instruction"; position: number; only?: "before" | "after"; reason?: StagedRemark }
  | (Omit<FoldRow, "within"> & { position: number })
  | RemarkRow;

/** A line of code stands for many instructions, about which a rule may say the same. */
function remarksForCode(diff: Aligned, position: number, remarks: StagedRemark[], living: Set<number>) {
  const kind = diff.kindAt(position);
  const shown = withoutMended(remarks).filter((it) => !it.fired || (kind !== "same" && !isHousekeeping(it)));
  const distinct = [...new Map(shown.map((remark) => [`${remark.rule} ${remark.fired}`, remark])).values()];
  // Housekeeping explains a line that is wholly gone, not one that has become part of another.
  const isGone = kind === "removed" && !diff.identitiesAt(position).some((identity) => living.has(identity));
  return distinct.length === 0 && isGone ? remarks.slice(-1) : distinct;
}

/** Each remark goes under the first of its instructions that the diff has. */
function remarksByRow(diff: Aligned, remarks: StagedRemark[], isCode: boolean): Map<number, StagedRemark[]> {
  if (remarks.length === 0) return new Map();
  const [positions, living] = [new Map<number, number>(), new Set<number>()];
  for (let position = 0; position < diff.length; position++) {
    for (const identity of diff.identitiesAt(position)) {
      // An instruction's last row is where it ends up, but the later lines of a statement only close it.
      if (!isCode || !positions.has(identity)) positions.set(identity, position);
      if (isCode && diff.kindAt(position) !== "removed") living.add(identity);
    }
  }
  const positionOf = ({ instructions }: StagedRemark) =>
    positions.get(instructions.find((identity) => positions.has(identity)) ?? 0) ?? -1;
  const placed = groupBy(remarks, positionOf);
  placed.delete(-1);
  if (!isCode) return placed;
  const chosen = Array.from(placed, ([at, all]) => [at, remarksForCode(diff, at, all, living)] as const);
  return new Map(chosen.filter(([, some]) => some.length > 0));
}

function visibleRows(diff: Aligned, remarked: Map<number, unknown>, { opened, pinned, isCode }: Style): Uint8Array {
  const visible = new Uint8Array(diff.length);
  // Most passes change nothing that code shows, and a lone fold would leave the reader with no code at all.
  if (isCode && Object.values(diff.counts).every((count) => count === 0)) return visible.fill(1);
  for (let position = 0; position < diff.length; position++) {
    if (diff.kindAt(position) !== "same" || remarked.has(position) || (pinned && diff.holds(position, pinned)))
      visible.fill(1, Math.max(0, position - CONTEXT), position + CONTEXT + 1);
  }
  for (const { start, count } of opened) visible.fill(1, start, start + count);
  return visible;
}

function entriesOf(diff: Aligned, remarks: StagedRemark[], style: Style): Entry[] {
  const placed = remarksByRow(diff, remarks, style.isCode);
  const visible = visibleRows(diff, placed, style);
  const entries: Entry[] = [];
  for (let position = 0; position < diff.length; position++) {
    const count = (visible.indexOf(1, position) + 1 || diff.length + 1) - 1 - position;
    if (count >= SHORTEST_FOLD) {
      entries.push({ kind: "fold", start: position, count, position: diff.functionAt(position + count - 1) });
      position += count - 1;
      continue;
    }
    const [kind, concerning] = [diff.kindAt(position), placed.get(position) ?? []];
    const reason = concerning.findLast(({ fired, algebra }) => kind === "removed" && fired && !algebra);
    const sides = kind === "changed" && style.isUnified ? (["before", "after"] as const) : [undefined];
    for (const only of sides) entries.push({ kind: "instruction", position, only, reason });
    for (const remark of concerning.filter((each) => each !== reason)) {
      const identity = remark.instructions.find((each) => diff.holds(position, { identity: each })) ?? 0;
      entries.push({ kind: "remark", identity, remark });
    }
  }
  return entries;
}

export class Arrangement {
  readonly #entries: Entry[];
  #window = { start: 0, rows: [] as Row[] };

  constructor(
    readonly diff: Aligned,
    remarks: StagedRemark[],
    style: Style,
  ) {
    this.#entries = entriesOf(diff, remarks, style);
  }

  /** The position of the first row that is in focus, or -1. */
  find(focus: Focus): number {
    return this.#entries.findIndex((entry) => entry.kind === "instruction" && this.diff.holds(entry.position, focus));
  }

  slice(start: number, end: number): Slice<Row> {
    const total = this.#entries.length;
    if (start < this.#window.start || Math.min(end, total) > this.#window.start + this.#window.rows.length) {
      const first = Math.max(0, start - ROWS_AT_ONCE / 4);
      this.#window = {
        start: first,
        rows: this.#withText(this.#entries.slice(first, Math.max(end, first + ROWS_AT_ONCE))),
      };
    }
    return { total, start, items: this.#window.rows.slice(start - this.#window.start, end - this.#window.start) };
  }

  #withText(entries: Entry[]): Row[] {
    const positions = entries.flatMap((entry) => (entry.kind === "remark" || entry.position < 0 ? [] : entry.position));
    const texts = this.diff.rows(positions);
    let next = 0;
    return entries.map((entry): Row => {
      if (entry.kind === "remark") return entry;
      if (entry.kind === "fold") {
        const within = entry.position < 0 ? undefined : functionName(lineOf(texts[next++]).text);
        return { kind: "fold", start: entry.start, count: entry.count, within: within ?? "" };
      }
      const [row, { only, reason }] = [texts[next++], entry];
      return only ? { kind: row.kind, [only]: row[only] } : { ...row, reason };
    });
  }
}
