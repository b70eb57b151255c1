/** The rules that the user has switched off. */
import { catalog } from "./vocabulary.ts";
import { options, setOptions } from "./workspace.ts";

export const canDisable = (rule: string): boolean => catalog.value?.switches.includes(rule) ?? false;

export function setEnabled(rule: string, enabled: boolean): void {
  const others = options.peek().disabled.filter((other) => other !== rule);
  setOptions({ disabled: enabled ? others : [...others, rule] });
}
