import { ToggleRight } from "lucide-preact";
import { canDisable, setEnabled } from "../state/switches.ts";

interface Props {
  rule: string;
  /** A list's row may hold no control, so there it is for the pointer alone. The row's history has the real one. */
  inRow?: boolean;
}

/** Switches off the rule of a remark. The remark goes with it, and the options' bar offers the way back. */
export function RuleSwitch({ rule, inRow }: Props) {
  if (!canDisable(rule)) return null;
  const label = `Disable ${rule}`;
  const onClick = (event: Event) => {
    event.stopPropagation();
    setEnabled(rule, false);
  };
  return inRow ? (
    <i class="rule-switch" title={label} aria-hidden onClick={onClick}>
      <ToggleRight />
    </i>
  ) : (
    <button type="button" class="rule-switch" title={label} aria-label={label} onClick={onClick}>
      <ToggleRight />
    </button>
  );
}
