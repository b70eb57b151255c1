import type { Counts } from "spvlab";
import type { Layout } from "../engine/stages.ts";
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

interface TitlesProps {
  layout: Layout;
  titles: [before: string, after: string];
  counts: Counts | undefined;
  /** What to say if all the counts are zero. */
  same: string;
}

export function ColumnTitles({ layout, titles: [before, after], counts, same }: TitlesProps) {
  const parts = counts && Object.entries(counts).filter(([, count]) => count > 0);
  return (
    <div class={`column-titles ${layout}`}>
      <span>{before}</span>
      <span>
        {after}
        <span class="counts">
          {parts?.length === 0 && same}
          {parts?.map(([kind, count]) => (
            <span key={kind} class={`count-${kind}`}>
              {number(count)} {kind}
            </span>
          ))}
        </span>
      </span>
    </div>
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
      <ColumnTitles
        layout={layout}
        titles={[stageTitle(from), stageTitle(to)]}
        counts={counts}
        same={chosen === "code" ? "The code reads the same" : "Nothing changed"}
      />
      <Sheet shown={shown} label="Diff" layout={layout} notation={chosen} unfolded={unfolded} />
    </>
  );
}
