/** The rows of a diff or of a listing. */
import { useCallback, useMemo, useState } from "preact/hooks";
import { type Folding, holds, lineOf, type Row, sourceLinesOf } from "../engine/rows.ts";
import type { Layout } from "../engine/stages.ts";
import type { Result } from "../state/run.ts";
import { range, select, selected, spotlight } from "../state/selection.ts";
import { generation } from "../state/workspace.ts";
import { useQuery } from "../ui/useQuery.ts";
import { VirtualList } from "../ui/VirtualList.tsx";
import type { Notation } from "../workspace/format.ts";
import { ROW_HEIGHT, RowView, widthOf } from "./Rows.tsx";

const NONE_OPENED: Folding["opened"] = [];
const ALL_OPENED: Folding["opened"] = [{ start: 0, count: Number.MAX_SAFE_INTEGER }];

interface Props {
  shown: Result;
  label: string;
  layout: Layout;
  notation?: Notation;
  unfolded?: boolean;
}

export function Sheet({ shown: { worker, passes, stats }, label, layout, notation = "assembly", unfolded }: Props) {
  const { from, to } = range.value;
  const subject = `${generation.value} ${from} ${to} ${notation}`;
  const [folds, setFolds] = useState({ subject, passes, opened: NONE_OPENED });
  const opened = unfolded
    ? ALL_OPENED
    : folds.subject === subject && folds.passes === passes
      ? folds.opened
      : NONE_OPENED;
  const pinned = spotlight.value;
  const sheet = useMemo(
    () => ({ from, to, layout, notation, opened, pinned }),
    [from, to, layout, notation, opened, pinned],
  );
  const fetch = useCallback(
    (start: number, end: number) => worker.call((api) => api.rows(sheet, start, end)),
    [worker, passes, sheet],
  );
  const target = useQuery(
    async () => (pinned ? { index: await worker.call((api) => api.locate(sheet, pinned)) } : undefined),
    [pinned, subject, layout],
  );

  const choose = (row: Row, how: "move" | "activate") => {
    if (row.kind === "remark") select(row.identity, row.remark.source && [row.remark.source.line]);
    else if (row.kind !== "fold") select(lineOf(row).identity, sourceLinesOf(lineOf(row)));
    else if (how === "activate") setFolds({ subject, passes, opened: [...opened, row] });
  };
  const identity = selected.value;
  const largest = Math.max(stats.before.instructions, ...passes.map(({ size }) => size.instructions));
  return (
    <div class="sheet" style={{ "--digits": String(largest).length }}>
      <VirtualList
        label={label}
        class={layout}
        rowHeight={ROW_HEIGHT}
        fetch={fetch}
        subject={subject}
        target={target.pending ? undefined : target.value}
        width={widthOf}
        isSelected={(row) => identity !== null && holds(row, { identity })}
        onChoose={choose}
        empty={null}
      >
        {(row) => <RowView row={row} layout={layout} notation={notation} sourceLine={pinned?.sourceLine} />}
      </VirtualList>
    </div>
  );
}
