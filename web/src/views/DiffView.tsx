import type { Counts as Changes } from "spvlab";
import { isPhoneWidth } from "../state/preferences.ts";
import type { Result } from "../state/run.ts";
import { notation, range, stageTitle } from "../state/selection.ts";
import { setView, view } from "../state/workspace.ts";
import { Checkbox, Segmented } from "../ui/controls.tsx";
import { number } from "../ui/format.ts";
import { useQuery } from "../ui/useQuery.ts";
import type { Notation } from "../workspace/format.ts";
import { Sheet } from "./Sheet.tsx";
import { ViewBar } from "./ViewBar.tsx";

export function Counts({ counts, same }: { counts: Changes | undefined; same: string }) {
  const parts = counts && Object.entries(counts).filter(([, count]) => count > 0);
  return (
    <span class="counts">
      {parts?.length === 0 && same}
      {parts?.map(([kind, count]) => (
        <span key={kind} class={`count-${kind}`}>
          {number(count)} {kind}
        </span>
      ))}
    </span>
  );
}

/** Lines of code are long, so they have a layout of their own. */
const LAYOUT_FIELDS = { assembly: "layout", code: "codeLayout" } as const;

/** Two columns do not fit a phone. The workspace keeps its layout for whoever opens it next. */
export const layoutOf = (of: Notation) => (isPhoneWidth.value ? "unified" : view.value[LAYOUT_FIELDS[of]]);

export function DiffView({ shown }: { shown: Result }) {
  const { unfolded } = view.value;
  const chosen = notation.value;
  const layout = layoutOf(chosen);
  const { from, to } = range.value;
  const counts = useQuery(
    () => shown.worker.call((api) => api.counts({ from, to, notation: chosen })),
    [shown, from, to, chosen],
  ).value;
  return (
    <>
      <ViewBar shown={shown}>
        <Checkbox checked={unfolded} onChange={(checked) => setView({ unfolded: checked })}>
          Unfold all
        </Checkbox>
        <Segmented
          label="Notation"
          value={chosen}
          choices={[
            ["code", "Code"],
            ["assembly", "SPIR-V"],
          ]}
          onChange={(next) => setView({ notation: next })}
        />
        {!isPhoneWidth.value && (
          <Segmented
            label="Layout"
            value={layout}
            choices={[
              ["split", "Side by side"],
              ["unified", "Unified"],
            ]}
            onChange={(next) => setView({ [LAYOUT_FIELDS[chosen]]: next })}
          />
        )}
      </ViewBar>
      <div class={`column-titles ${layout}`}>
        <span>{stageTitle(from)}</span>
        <span>
          {stageTitle(to)}
          <Counts counts={counts} same={chosen === "code" ? "The code reads the same" : "Nothing changed"} />
        </span>
      </div>
      <Sheet shown={shown} label="Diff" layout={layout} notation={chosen} unfolded={unfolded} />
    </>
  );
}
