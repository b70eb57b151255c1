/** Turns an aligned diff into the rows that are drawn: folded, with remarks, in one column or two. */
import type { DiffRow, Line } from "spvlab";
import type { StagedRemark } from "./remarks.ts";

/** Unchanged rows kept around each change. */
const CONTEXT = 3;
/** A fold must hide more than the row that it takes. */
const SHORTEST_FOLD = 3;

export interface InstructionRow {
  kind: Exclude<DiffRow["kind"], "skipped">;
  before?: Line;
  after?: Line;
  /** Why it was removed, where that takes no algebra and so needs no row of its own. */
  reason?: StagedRemark;
}

export interface FoldRow {
  kind: "fold";
  /** Its first row's position in the whole diff. */
  start: number;
  count: number;
  /** The function in which the text resumes, or empty. */
  within: string;
}

export interface RemarkRow {
  kind: "remark";
  identity: number;
  remark: StagedRemark;
}

export type Row = InstructionRow | FoldRow | RemarkRow;

export interface Folding {
  /** Stretches of the whole diff that the user has opened. */
  opened: { start: number; count: number }[];
  /** An instruction that must be in view. */
  pinned: number | null;
}

export const lineOf = (row: InstructionRow) => (row.after ?? row.before) as Line;

/** Each remark goes under the first of its instructions that the diff has. */
function remarksByRow(diff: InstructionRow[], remarks: StagedRemark[]): Map<number, StagedRemark[]> {
  const positions = new Map(remarks.length ? diff.map((row, position) => [lineOf(row).identity, position]) : []);
  const placed = new Map<number, StagedRemark[]>();
  for (const remark of remarks) {
    const position = remark.instructions.map((identity) => positions.get(identity)).find((at) => at !== undefined);
    if (position !== undefined) placed.set(position, [...(placed.get(position) ?? []), remark]);
  }
  return placed;
}

function visibleRows(diff: InstructionRow[], remarked: Map<number, unknown>, { opened, pinned }: Folding): Uint8Array {
  const visible = new Uint8Array(diff.length);
  for (const [position, row] of diff.entries()) {
    const notable = row.kind !== "same" || remarked.has(position) || lineOf(row).identity === pinned;
    if (notable) visible.fill(1, Math.max(0, position - CONTEXT), position + CONTEXT + 1);
  }
  for (const { start, count } of opened) visible.fill(1, start, start + count);
  return visible;
}

export function arrange(diff: InstructionRow[], remarks: StagedRemark[], folding: Folding): Row[] {
  const placed = remarksByRow(diff, remarks);
  const visible = visibleRows(diff, placed, folding);
  const rows: Row[] = [];
  let within = "";
  let hidden: InstructionRow[] = [];
  const closeFold = (end: number) => {
    if (hidden.length < SHORTEST_FOLD) rows.push(...hidden);
    else rows.push({ kind: "fold", start: end - hidden.length, count: hidden.length, within });
    hidden = [];
  };
  for (const [position, row] of diff.entries()) {
    const { text, identity } = lineOf(row);
    if (visible[position]) {
      closeFold(position);
      const concerning = placed.get(position) ?? [];
      const reason = concerning.findLast(({ fired, algebra }) => row.kind === "removed" && fired && !algebra);
      rows.push(reason ? { ...row, reason } : row);
      for (const remark of concerning) if (remark !== reason) rows.push({ kind: "remark", identity, remark });
    } else {
      hidden.push(row);
    }
    within = text === "OpFunctionEnd" ? "" : (/^(\S+) = OpFunction /.exec(text)?.[1] ?? within);
  }
  closeFold(diff.length);
  return rows;
}

/** In one column, a changed instruction takes two rows. */
export function unify(rows: Row[]): Row[] {
  return rows.flatMap((row): Row[] =>
    row.kind === "changed"
      ? [
          { kind: "changed", before: row.before },
          { kind: "changed", after: row.after },
        ]
      : [row],
  );
}

function comment({ rule, fired, algebra, message }: StagedRemark): string {
  return ` ; ${[fired ? rule : `${rule} did not fire`, algebra, message].filter(Boolean).join(": ")}`;
}

/** A unified diff, with the remarks as comments. */
export function formatPatch(rows: Row[], before: string, after: string): string {
  const lines = unify(rows).flatMap((row) => {
    if (row.kind === "fold") return `@@ ${row.count} unchanged @@ ${row.within}`.trimEnd();
    if (row.kind === "remark") return comment(row.remark);
    const sign = row.kind === "same" ? " " : row.after ? "+" : "-";
    const text = sign + lineOf(row).text.replaceAll("\n", `\n${sign}`);
    return row.reason ? [text, comment(row.reason)] : text;
  });
  return [`--- ${before}`, `+++ ${after}`, ...lines, ""].join("\n");
}
