import { useCallback } from "preact/hooks";
import type { RemarkFilter } from "../engine/remarks.ts";
import type { Result } from "../state/run.ts";
import { range, reveal, selected } from "../state/selection.ts";
import { generation, setView, view } from "../state/workspace.ts";
import { Assembly } from "../ui/Assembly.tsx";
import { Empty, Segmented } from "../ui/controls.tsx";
import { VirtualList } from "../ui/VirtualList.tsx";
import { RemarkText } from "./Sheet.tsx";
import { ViewBar } from "./ViewBar.tsx";

const ROW_HEIGHT = 52;

export function RemarksView({ shown }: { shown: Result }) {
  const filter = view.value.remarks;
  const setFilter = (remarks: RemarkFilter) => setView({ remarks });
  const { from, to } = range.value;
  const chosen = selected.value;
  const fetch = useCallback(
    (start: number, end: number) => shown.worker.call((api) => api.remarks({ from, to }, filter, start, end)),
    [shown, from, to, filter],
  );
  return (
    <>
      <ViewBar shown={shown}>
        <input
          type="search"
          aria-label="Filter the remarks"
          placeholder="Filter"
          value={filter.text}
          onInput={({ currentTarget }) => setFilter({ ...filter, text: currentTarget.value })}
        />
        <Segmented
          label="Show"
          value={filter.show}
          choices={[
            ["all", "All"],
            ["fired", "Fired"],
            ["missed", "Near misses"],
          ]}
          onChange={(show) => setFilter({ ...filter, show })}
        />
      </ViewBar>
      <VirtualList
        label="Remarks"
        class="remarks"
        rowHeight={ROW_HEIGHT}
        fetch={fetch}
        subject={`${generation.value} ${from} ${to} ${filter.show} ${filter.text}`}
        isSelected={({ instructions }) => instructions[0] === chosen}
        onChoose={({ instructions: [main] }) => main !== undefined && reveal(main)}
        empty={<Empty title="No remarks here">A remark says which rule fired, or why one nearly did.</Empty>}
      >
        {(remark) => (
          <>
            <RemarkText remark={remark} />
            <span class="tag">{remark.pass}</span>
            <Assembly text={remark.text} />
          </>
        )}
      </VirtualList>
    </>
  );
}
