/** Turns an aligned diff into the rows that are drawn: folded, with remarks, in one column or two. */
import type { DiffRow, Line } from "spvlab";
import { groupBy } from "../groups.ts";
import { isHousekeeping, type StagedRemark, withoutMended } from "./remarks.ts";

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

/** An instruction, or all that came of a line of the source. */
export interface Focus {
  identity?: number;
  sourceLine?: number;
}

export interface Folding {
  /** Stretches of the whole diff that the user has opened. */
  opened: { start: number; count: number }[];
  /** What must be in view. */
  pinned: Focus | null;
}

export const lineOf = (row: InstructionRow) => (row.after ?? row.before) as Line;

const sidesOf = ({ before, after }: InstructionRow) => [before, after].filter((line) => line !== undefined);

const identitiesOf = ({ identity, parts = [] }: Line) => [identity, ...parts.map((part) => part.identity)];

/** That of its own instruction comes first. */
export function sourceLinesOf({ source, parts = [] }: Line): number[] {
  return [...new Set([source?.line, ...parts.map(({ line }) => line)])].filter((line) => line !== undefined);
}

export function lineHolds(line: Line, { identity, sourceLine }: Focus): boolean {
  if (identity !== undefined) return line.identity === identity || !!line.parts?.some((it) => it.identity === identity);
  return sourceLine !== undefined && sourceLinesOf(line).includes(sourceLine);
}

export const holds = (row: Row, focus: Focus): boolean =>
  row.kind !== "fold" && row.kind !== "remark" && sidesOf(row).some((line) => lineHolds(line, focus));

/** A line of code stands for many instructions, about which a rule may say the same. */
function remarksForCode(row: InstructionRow, remarks: StagedRemark[]): StagedRemark[] {
  const shown = withoutMended(remarks).filter(
    (remark) => !remark.fired || (row.kind !== "same" && !isHousekeeping(remark)),
  );
  const distinct = [...new Map(shown.map((remark) => [`${remark.rule} ${remark.fired}`, remark])).values()];
  return distinct.length === 0 && row.kind === "removed" ? remarks.slice(-1) : distinct;
}

/** Each remark goes under the first of its instructions that the diff has. */
function remarksByRow(diff: InstructionRow[], remarks: StagedRemark[], isCode: boolean): Map<number, StagedRemark[]> {
  if (remarks.length === 0) return new Map();
  const positions = new Map<number, number>();
  for (const [position, row] of diff.entries()) {
    // An instruction's last row is where it ends up, but the later lines of a statement only close it.
    for (const identity of sidesOf(row).flatMap(identitiesOf))
      if (!isCode || !positions.has(identity)) positions.set(identity, position);
  }
  const positionOf = ({ instructions }: StagedRemark) =>
    instructions.map((identity) => positions.get(identity)).find((at) => at !== undefined) ?? -1;
  const placed = groupBy(remarks, positionOf);
  placed.delete(-1);
  if (!isCode) return placed;
  const chosen = Array.from(placed, ([position, all]) => [position, remarksForCode(diff[position], all)] as const);
  return new Map(chosen.filter(([, some]) => some.length > 0));
}

/** The function that is open after this line, given the one that was open before. */
function functionAfter(text: string, open: string): string {
  if (text === "OpFunctionEnd" || text === "}") return "";
  return /^(\S+) = OpFunction /.exec(text)?.[1] ?? /^\S.* (\S+)\(.*\) \{$/.exec(text)?.[1] ?? open;
}

function visibleRows(diff: InstructionRow[], remarked: Map<number, unknown>, { opened, pinned }: Folding): Uint8Array {
  const visible = new Uint8Array(diff.length);
  for (const [position, row] of diff.entries()) {
    const notable = row.kind !== "same" || remarked.has(position) || (pinned && holds(row, pinned));
    if (notable) visible.fill(1, Math.max(0, position - CONTEXT), position + CONTEXT + 1);
  }
  for (const { start, count } of opened) visible.fill(1, start, start + count);
  return visible;
}

export function arrange(diff: InstructionRow[], remarks: StagedRemark[], folding: Folding, isCode = false): Row[] {
  const placed = remarksByRow(diff, remarks, isCode);
  const visible = visibleRows(diff, placed, folding);
  // Most passes change nothing that code shows, and a lone fold would leave the reader with no code at all.
  if (isCode && diff.every(({ kind }) => kind === "same")) visible.fill(1);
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
    within = functionAfter(text, within);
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
