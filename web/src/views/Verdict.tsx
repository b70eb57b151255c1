import { CircleCheck, CircleHelp, CircleX } from "lucide-preact";
import type { CheckResult } from "spvlab";

export const VERDICTS = {
  same: { icon: CircleCheck, text: "No difference found" },
  different: { icon: CircleX, text: "Results differ" },
  "cannot-execute": { icon: CircleHelp, text: "Could not be executed" },
};

export function VerdictIcon({ verdict }: Pick<CheckResult, "verdict">) {
  const { icon: Icon, text } = VERDICTS[verdict];
  return (
    <span class={`verdict ${verdict}`} role="img" aria-label={text} title={text}>
      <Icon />
    </span>
  );
}
