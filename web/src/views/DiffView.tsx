import { isPhoneWidth } from "../state/preferences.ts";
import type { Result } from "../state/run.ts";
import { range, stageTitle } from "../state/selection.ts";
import { setView, view } from "../state/workspace.ts";
import { Checkbox, Segmented } from "../ui/controls.tsx";
import { number } from "../ui/format.ts";
import { useQuery } from "../ui/useQuery.ts";
import { Sheet } from "./Sheet.tsx";
import { ViewBar } from "./ViewBar.tsx";

function Counts({ shown }: { shown: Result }) {
  const { from, to } = range.value;
  const counts = useQuery(() => shown.worker.call((api) => api.counts({ from, to })), [shown, from, to]).value;
  const parts = counts && Object.entries(counts).filter(([, count]) => count > 0);
  return (
    <span class="counts">
      {parts?.length === 0 && "Nothing changed"}
      {parts?.map(([kind, count]) => (
        <span key={kind} class={`count-${kind}`}>
          {number(count)} {kind}
        </span>
      ))}
    </span>
  );
}

export function DiffView({ shown }: { shown: Result }) {
  const { unfolded } = view.value;
  // Two columns do not fit a phone. The workspace keeps its layout for whoever opens it next.
  const layout = isPhoneWidth.value ? "unified" : view.value.layout;
  const { from, to } = range.value;
  return (
    <>
      <ViewBar shown={shown}>
        <Checkbox checked={unfolded} onChange={(checked) => setView({ unfolded: checked })}>
          Unfold all
        </Checkbox>
        {!isPhoneWidth.value && (
          <Segmented
            label="Layout"
            value={layout}
            choices={[
              ["split", "Side by side"],
              ["unified", "Unified"],
            ]}
            onChange={(chosen) => setView({ layout: chosen })}
          />
        )}
      </ViewBar>
      <div class={`column-titles ${layout}`}>
        <span>{stageTitle(from)}</span>
        <span>
          {stageTitle(to)}
          <Counts shown={shown} />
        </span>
      </div>
      <Sheet shown={shown} label="Diff" layout={layout} unfolded={unfolded} />
    </>
  );
}
