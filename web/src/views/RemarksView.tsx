import { useCallback } from "preact/hooks";
import type { RemarkFilter } from "../engine/remarks.ts";
import type { RemarkItem } from "../engine/stages.ts";
import type { Result } from "../state/run.ts";
import { range, reveal, selected } from "../state/selection.ts";
import { generation, setView, view } from "../state/workspace.ts";
import { Assembly } from "../ui/Assembly.tsx";
import { Empty, Segmented } from "../ui/controls.tsx";
import { VirtualList } from "../ui/VirtualList.tsx";
import { RowRemark } from "./Rows.tsx";
import { ViewBar } from "./ViewBar.tsx";

const ROW_HEIGHT = 52;

/** What a remark is about: its line of the source if that is the input, and else its instruction. */
function Subject({ shown: { doc, source }, remark }: { shown: Result; remark: RemarkItem }) {
  const line = remark.source?.line;
  const quote = source.isCompiled && line && line <= doc.lines && doc.line(line).text.trim();
  return (
    <span class="subject">
      {line !== undefined && <span class="muted">line {line}:</span>}{" "}
      <Assembly text={quote || remark.text} isCode={!!quote} />
    </span>
  );
}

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
        onChoose={({ instructions: [main], source }) => main !== undefined && reveal(main, source && [source.line])}
        empty={<Empty title="No remarks here">A remark says which rule fired, or why one nearly did.</Empty>}
      >
        {(remark) => (
          <>
            <RowRemark remark={remark} />
            <span class="tag">{remark.pass}</span>
            <Subject shown={shown} remark={remark} />
          </>
        )}
      </VirtualList>
    </>
  );
}
