import type { Remark, Trace } from "spvlab";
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

/** In the order of the passes; with `identity`, only those about it. A near miss that later passes repeat is given once. */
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
      remarks.filter(concerns).map((remark) => ({ ...remark, pass: name, stage: from + offset + 1 })),
    )
    .filter((remark) => remark.fired || isNews(remark));
}

export function passesFilter({ rule, algebra, message, fired }: Remark, { show, text }: RemarkFilter): boolean {
  if (show !== "all" && fired !== (show === "fired")) return false;
  return `${rule} ${algebra} ${message}`.toLowerCase().includes(text.trim().toLowerCase());
}
