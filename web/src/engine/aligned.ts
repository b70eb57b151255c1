/** The rows of a diff, before they are folded. A large one holds no text: that is made for the rows in view. */
import { type Counts, type Diff, diffOutline, type DiffOutline, type DiffRow, diffRows, type Trace } from "spvlab";
import { type Focus, holds, identitiesOf, type InstructionRow, lineOf } from "./rows.ts";

export interface Aligned {
  counts: Counts;
  length: number;
  kindAt(position: number): InstructionRow["kind"];
  /** The row's own comes first. */
  identitiesAt(position: number): number[];
  holds(position: number, focus: Focus): boolean;
  /** The position of the first row of the function that is open after this row, or -1. */
  functionAt(position: number): number;
  rows(positions: number[]): InstructionRow[];
}

/** The name in the first line of a function, in assembly or in code. */
export const functionName = (text: string): string | undefined =>
  /^(\S+) = OpFunction /.exec(text)?.[1] ?? /^\S.* (\S+)\(.*\) \{$/.exec(text)?.[1];

const withoutSkips = (rows: DiffRow[]) => rows.filter((row) => row.kind !== "skipped");

export function wholeDiff({ rows, counts }: Diff): Aligned {
  const all: InstructionRow[] = withoutSkips(rows);
  let open = -1;
  const functions = all.map((row, position) => {
    const { text } = lineOf(row);
    return (open = text === "OpFunctionEnd" || text === "}" ? -1 : functionName(text) ? position : open);
  });
  return {
    counts,
    length: all.length,
    kindAt: (position) => all[position].kind,
    identitiesAt: (position) => identitiesOf(all[position]),
    holds: (position, focus) => holds(all[position], focus),
    functionAt: (position) => functions[position],
    rows: (positions) => positions.map((position) => all[position]),
  };
}

const KINDS: Record<string, InstructionRow["kind"]> = {
  " ": "same",
  "~": "changed",
  "+": "added",
  "-": "removed",
  "<": "moved-from",
  ">": "moved-to",
};

/** It knows no source lines. */
export function outlinedDiff(trace: Trace, from: number, to: number): Aligned {
  const { counts, signs, identities, functions }: DiffOutline = diffOutline(trace, from, to);
  return {
    counts,
    length: signs.length,
    kindAt: (position) => KINDS[signs[position]],
    identitiesAt: (position) => [identities[position]],
    holds: (position, { identity }) => identities[position] === identity,
    functionAt: (position) => functions[position],
    rows: (positions) => withoutSkips(diffRows(trace, from, to, positions)),
  };
}
