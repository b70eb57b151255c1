/** The rows of a diff or a listing, as the page gets them. */
import type { DiffRow, Line } from "spvlab";
import type { StagedRemark } from "./remarks.ts";

/** The part of a long list that is in view. */
export interface Slice<T> {
  total: number;
  start: number;
  items: T[];
}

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

const sidesOf = ({ before, after }: InstructionRow) => [after, before].filter((line) => line !== undefined);

export const identitiesOf = (row: InstructionRow): number[] =>
  sidesOf(row).flatMap(({ identity, parts = [] }) => [identity, ...parts.map((part) => part.identity)]);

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

function comment({ rule, fired, algebra, message }: StagedRemark): string {
  return ` ; ${[fired ? rule : `${rule} did not fire`, algebra, message].filter(Boolean).join(": ")}`;
}

/** The rows of one column as a unified diff, with the remarks as comments. */
export function formatPatch(rows: Row[], before: string, after: string): string {
  const lines = rows.flatMap((row) => {
    if (row.kind === "fold") return `@@ ${row.count} unchanged @@ ${row.within}`.trimEnd();
    if (row.kind === "remark") return comment(row.remark);
    const sign = row.kind === "same" ? " " : row.after ? "+" : "-";
    const text = sign + lineOf(row).text.replaceAll("\n", `\n${sign}`);
    return row.reason ? [text, comment(row.reason)] : text;
  });
  return [`--- ${before}`, `+++ ${after}`, ...lines, ""].join("\n");
}
