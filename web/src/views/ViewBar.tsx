import type { ComponentChildren } from "preact";
import type { Result } from "../state/run.ts";
import { stage } from "../state/selection.ts";
import { passSummary } from "../state/vocabulary.ts";

/** Names the selected pass, above a view of it. */
export function ViewBar({ shown, children }: { shown: Result; children?: ComponentChildren }) {
  const pass = stage.value === null ? undefined : shown.passes[stage.value - 1];
  const summary = pass ? passSummary(pass.name) : "From the input to the output";
  return (
    <div class="view-bar">
      <h3>{pass?.name ?? "All passes"}</h3>
      <span class="summary" title={summary}>
        {summary}
      </span>
      {children}
    </div>
  );
}
