/** Runs a module before and after optimization. */
import { check, type CheckResult, type Input, optimize, trace, type TraceOptions } from "spvlab";
import { attempt, type Outcome } from "./outcome.ts";

export type Finding = Pick<CheckResult, "verdict" | "summary">;

export interface Verdicts {
  /** The input against the output. */
  whole: Finding;
  /** By pass. One that changed nothing has none. */
  passes: (Finding | undefined)[];
  /** The entry points and exported functions. */
  entries: string[];
}

/** Setting a specialization constant is meant to change the results, so that is done to both sides. */
function specialized(input: Input, { targetEnv, specConstants, freezeSpecConstants }: TraceOptions): Input {
  if (!specConstants && !freezeSpecConstants) return input;
  return optimize(input, { passes: [], targetEnv, specConstants, freezeSpecConstants, skipValidation: true }).binary;
}

export function checkPasses(input: Input, options: TraceOptions, seed: number): Outcome<Verdicts> {
  return attempt(() => {
    const { fp, targetEnv } = options;
    const { passes, binary } = trace(input, { ...options, check: true });
    const whole = check(specialized(input, options), binary, { fp, targetEnv, seed });
    const finding = ({ verdict, summary }: CheckResult) => ({ verdict, summary });
    return {
      whole: finding(whole),
      passes: passes.map((pass) => pass.check && finding(pass.check)),
      entries: whole.entries.map(({ name }) => name),
    };
  });
}
