import type { Remark, Trace } from "spvlab";
import { groupBy } from "../groups.ts";
import type { StageRange } from "./stages.ts";

export interface StagedRemark extends Remark {
  /** The stage after the pass that made it. */
  stage: number;
  pass: string;
}

export interface RemarkFilter {
  show: "all" | "fired" | "missed";
  text: string;
}

/**
 * In the order of the passes; with `identity`, only those about it. A near miss that later passes repeat is given once.
 * They are the trace's own objects, as a large module has too many to copy.
 */
export function remarksBetween({ passes }: Trace, { from, to }: StageRange, identity?: number): StagedRemark[] {
  const seen = new Set<string>();
  const isNews = ({ rule, message, instructions }: Remark) => {
    const key = `${rule} ${instructions[0]} ${message}`;
    return !seen.has(key) && seen.add(key);
  };
  const concerns = ({ instructions }: Remark) => identity === undefined || instructions.includes(identity);
  return passes
    .slice(from, to)
    .flatMap(({ name, remarks }, offset) =>
      remarks.filter(concerns).map((remark) => Object.assign(remark, { pass: name, stage: from + offset + 1 })),
    )
    .filter((remark) => remark.fired || isNews(remark));
}

/** These tidy what a compiler makes of any source: its variables, pointers and blocks. An author's code shows little of it. */
const HOUSEKEEPING = /^(normalize|promote|dead-code|unused|pointer)\.|^flow\.(one-way|join|empty)/;

export const isHousekeeping = ({ rule, fired }: Remark): boolean => fired && HOUSEKEEPING.test(rule);

/** Of remarks about one thing: a near miss is no news if the rule fired in the end. */
export function withoutMended<T extends Remark>(remarks: T[]): T[] {
  const fired = new Set(remarks.filter((remark) => remark.fired).map(({ rule }) => rule));
  return remarks.filter((remark) => remark.fired || !fired.has(remark.rule));
}

export interface LineRemarks {
  line: number;
  /** Those that fired come first. */
  remarks: Remark[];
}

/** Housekeeping is left out unless there is nothing else. */
export function remarksByLine(all: Remark[]): LineRemarks[] {
  const placed = all.filter(({ source }) => source);
  const current = [...groupBy(placed, ({ instructions }) => instructions[0]).values()].flatMap(withoutMended);
  const notable = current.every(isHousekeeping) ? current : current.filter((remark) => !isHousekeeping(remark));
  const ranked = notable.sort((a, b) => Number(b.fired) - Number(a.fired));
  return Array.from(
    groupBy(ranked, ({ source }) => source?.line ?? 0),
    ([line, remarks]) => ({ line, remarks }),
  );
}

export function passesFilter({ rule, algebra, message, fired }: Remark, { show, text }: RemarkFilter): boolean {
  if (show !== "all" && fired !== (show === "fired")) return false;
  return `${rule} ${algebra} ${message}`.toLowerCase().includes(text.trim().toLowerCase());
}
