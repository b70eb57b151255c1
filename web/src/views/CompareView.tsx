import { X } from "lucide-preact";
import { useCallback, useState } from "preact/hooks";
import type { Folding } from "../engine/rows.ts";
import { openOther } from "../state/opening.ts";
import type { Result } from "../state/run.ts";
import { range, stageTitle } from "../state/selection.ts";
import { other, setView, view } from "../state/workspace.ts";
import { Checkbox, Empty, FileButton, IconButton } from "../ui/controls.tsx";
import { withNotes } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { VirtualList } from "../ui/VirtualList.tsx";
import type { OtherModule } from "../workspace/format.ts";
import { ColumnTitles, layoutOf } from "./DiffView.tsx";
import { ROW_HEIGHT, RowView, widthOf } from "./Rows.tsx";
import { ViewBar } from "./ViewBar.tsx";

function Comparison({ shown, second }: { shown: Result; second: OtherModule }) {
  const { to } = range.value;
  const { optimizesOther } = view.value;
  const layout = layoutOf("assembly");
  const { value: outcome } = useQuery(
    () => shown.worker.call((api) => api.compare(to, second.binary, optimizesOther ? shown.options : undefined)),
    [shown, to, second, optimizesOther],
  );
  const [folds, setFolds] = useState({ outcome, opened: [] as Folding["opened"] });
  const opened = folds.outcome === outcome ? folds.opened : undefined;
  const fetch = useCallback(
    (start: number, end: number) => shown.worker.call((api) => api.comparedRows(layout, opened ?? [], start, end)),
    [outcome, layout, opened],
  );
  if (!outcome) return <Empty title="Working…" />;
  if (!outcome.value)
    return (
      <Empty title={`“${second.name}” cannot be compared`}>
        <Prose text={withNotes(outcome.diagnostics[0])} />
      </Empty>
    );
  return (
    <>
      <ColumnTitles
        layout={layout}
        titles={[stageTitle(to), second.name]}
        counts={outcome.value}
        same="The same, but for ids and order"
      />
      <div class="sheet" style={{ "--digits": String(shown.stats.before.instructions).length + 1 }}>
        <VirtualList
          label="Comparison"
          class={layout}
          rowHeight={ROW_HEIGHT}
          fetch={fetch}
          subject={`${second.name} ${to}`}
          width={widthOf}
          isSelected={() => false}
          onChoose={(row, how) => {
            if (row.kind === "fold" && how === "activate") setFolds({ outcome, opened: [...(opened ?? []), row] });
          }}
          empty={null}
        >
          {(row) => <RowView row={row} layout={layout} notation="assembly" />}
        </VirtualList>
      </div>
    </>
  );
}

/** The module after the selected pass against another, whatever their ids. */
export function CompareView({ shown }: { shown: Result }) {
  const second = other.value;
  const chooser = (
    <FileButton title="Choose a module to compare with" onChoose={openOther}>
      {second ? "Another…" : "Choose a module…"}
    </FileButton>
  );
  if (!second)
    return (
      <Empty title="Compare with a second module">
        Another build, or another optimizer's output. Ids and order do not count.{"\n\n"}
        {chooser}
      </Empty>
    );
  return (
    <>
      <ViewBar shown={shown}>
        <Checkbox checked={view.value.optimizesOther} onChange={(checked) => setView({ optimizesOther: checked })}>
          Optimize it too
        </Checkbox>
        {chooser}
        <IconButton icon={X} label="Remove the second module" onClick={() => (other.value = null)} />
      </ViewBar>
      <Comparison shown={shown} second={second} />
    </>
  );
}
