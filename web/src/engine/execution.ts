/** Runs a module before and after optimization. */
import { check, type CheckResult, type Input, trace, type TraceOptions } from "spvlab";
import { attempt, type Outcome } from "./outcome.ts";

export interface Verdicts {
  /** The input against the output. */
  whole: CheckResult;
  /** By pass. One that changed nothing has none. */
  passes: (CheckResult | undefined)[];
}

export function checkPasses(input: Input, options: TraceOptions, seed: number): Outcome<Verdicts> {
  return attempt(() => {
    const { fp, targetEnv } = options;
    const { passes, binary } = trace(input, { ...options, check: true });
    return { whole: check(input, binary, { fp, targetEnv, seed }), passes: passes.map((pass) => pass.check) };
  });
}
