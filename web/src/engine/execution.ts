/** Runs a module before and after optimization. */
import { check, type CheckResult, draw, type DrawOptions, type Input, trace, type TraceOptions } from "spvlab";
import { attempt, type Outcome } from "./outcome.ts";
import { type Band, compareDrawings } from "./pictures.ts";

export type Finding = Pick<CheckResult, "verdict" | "summary">;

export interface Verdicts {
  /** The input against the output. */
  whole: Finding;
  /** By pass. One that changed nothing has none. */
  passes: (Finding | undefined)[];
}

export function checkPasses(input: Input, { onPass, ...options }: TraceOptions, seed: number): Outcome<Verdicts> {
  return attempt(() => {
    const { passes, binary } = trace(input, { ...options, onPass, check: true });
    const finding = ({ verdict, summary }: CheckResult) => ({ verdict, summary });
    return {
      whole: finding(check(input, binary, { optimizedWith: options, seed })),
      passes: passes.map((pass) => pass.check && finding(pass.check)),
    };
  });
}

export function drawBoth(binaries: [Input, Input], options: DrawOptions): Outcome<Band> {
  const { value: drawings, diagnostics } = attempt(() => binaries.map((binary) => draw(binary, options)));
  if (!drawings) return { diagnostics };
  const [before, after] = drawings;
  return { value: compareDrawings(before, after), diagnostics: [...before.diagnostics, ...after.diagnostics] };
}
