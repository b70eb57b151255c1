import type { CommonOptions, FpMode, TargetEnv } from "./common.js";

export interface RunOptions extends CommonOptions {
  targetEnv?: TargetEnv;
  /** Seeds the inputs that are not given. */
  seed?: number;
}

export interface CheckOptions extends RunOptions {
  fp?: FpMode;
}

export interface CheckResult {
  /** `"same"` says that no input tried showed a difference; it is not a proof. */
  verdict: "same" | "different" | "cannot-execute";
  /** The result as the command prints it: the inputs tried, the counterexample, or what could not be executed. */
  summary: string;
}
