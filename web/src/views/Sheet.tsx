/** The rows of a diff or of a listing. */
import { Lightbulb, Sparkles, UnfoldVertical } from "lucide-preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import type { Line, Remark } from "spvlab";
import type { Folding, InstructionRow, Row } from "../engine/rows.ts";
import type { Sheet as SheetRequest } from "../engine/stages.ts";
import type { Result } from "../state/run.ts";
import { range, select, selected, spotlight } from "../state/selection.ts";
import { generation } from "../state/workspace.ts";
import { Assembly, shownLength } from "../ui/Assembly.tsx";
import { plural } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { VirtualList } from "../ui/VirtualList.tsx";

const ROW_HEIGHT = 21;

/** Each kind of row has its own sign, so that none relies on colour. */
const SIGNS = { same: "", changed: "~", added: "+", removed: "−", "moved-from": "↷", "moved-to": "↳" };

export function RemarkText({ remark: { rule, fired, algebra, message } }: { remark: Remark }) {
  return (
    <span class={fired ? "remark fired" : "remark missed"} title={[rule, algebra, message].filter(Boolean).join("\n")}>
      {fired ? <Sparkles /> : <Lightbulb />}
      <strong>{fired ? rule : `${rule} did not fire`}</strong> {fired && algebra && <code>{algebra}</code>}{" "}
      <span>
        <Prose text={message} />
      </span>
    </span>
  );
}

interface SideProps {
  line: Line | undefined;
  kind: InstructionRow["kind"];
  side: "before" | "after";
  sign?: string;
  /** The positions to show in the margin. */
  numbers?: (Line | undefined)[];
  reason?: Remark;
}

function Side({ line, kind, side, sign = SIGNS[kind], numbers = [line], reason }: SideProps) {
  const why = reason && <RemarkText remark={reason} />;
  if (!line) return <div class="side absent">{why}</div>;
  return (
    <div class={`side ${side} ${kind}`}>
      {numbers.map((numbered, column) => (
        <span key={column} class="index" aria-hidden>
          {numbered && numbered.index + 1}
        </span>
      ))}
      <span class="sign" role={sign ? "img" : undefined} aria-label={sign ? kind.replace("-", " ") : undefined}>
        {sign}
      </span>
      <span class="clip">
        <Assembly text={line.text} marks={line.marks} />
      </span>
      {why}
    </div>
  );
}

function RowView({ row, layout }: { row: Row; layout: SheetRequest["layout"] }) {
  if (row.kind === "remark") return <RemarkText remark={row.remark} />;
  if (row.kind === "fold") {
    return (
      <div class="fold">
        <UnfoldVertical /> {plural(row.count, "unchanged instruction")} <code>{row.within}</code>
      </div>
    );
  }
  const { kind, before, after, reason } = row;
  if (layout === "split") {
    return (
      <>
        <Side line={before} kind={kind} side="before" />
        <Side line={after} kind={kind} side="after" reason={reason} />
      </>
    );
  }
  return (
    <Side
      line={after ?? before}
      kind={kind}
      side={after ? "after" : "before"}
      sign={kind === "changed" ? SIGNS[after ? "added" : "removed"] : undefined}
      numbers={layout === "text" ? [after] : [before, after]}
      reason={reason}
    />
  );
}

function identityOf(row: Row): number | undefined {
  if (row.kind === "fold") return undefined;
  return row.kind === "remark" ? row.identity : (row.after ?? row.before)?.identity;
}

function widthOf(row: Row): number {
  if (row.kind === "fold" || row.kind === "remark") return 0;
  return Math.max(shownLength(row.before?.text ?? ""), shownLength(row.after?.text ?? ""));
}

const NONE_OPENED: Folding["opened"] = [];
const ALL_OPENED: Folding["opened"] = [{ start: 0, count: Number.MAX_SAFE_INTEGER }];

interface Props {
  shown: Result;
  label: string;
  layout: SheetRequest["layout"];
  unfolded?: boolean;
}

export function Sheet({ shown: { worker, passes, stats }, label, layout, unfolded }: Props) {
  const { from, to } = range.value;
  const subject = `${generation.value} ${from} ${to}`;
  const [folds, setFolds] = useState({ subject, passes, opened: NONE_OPENED });
  const opened = unfolded
    ? ALL_OPENED
    : folds.subject === subject && folds.passes === passes
      ? folds.opened
      : NONE_OPENED;
  const wanted = spotlight.value;
  const sheet = useMemo(
    () => ({ from, to, layout, opened, pinned: wanted?.identity ?? null }),
    [from, to, layout, opened, wanted],
  );
  const fetch = useCallback(
    (start: number, end: number) => worker.call((api) => api.rows(sheet, start, end)),
    [worker, passes, sheet],
  );
  const target = useQuery(
    async () => (wanted ? { index: await worker.call((api) => api.locate(sheet, wanted.identity)) } : undefined),
    [wanted, subject, layout],
  );

  const chosen = selected.value;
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
        isSelected={(row) => row.kind !== "remark" && identityOf(row) === chosen}
        onChoose={(row, how) => {
          if (row.kind !== "fold") select(identityOf(row) ?? null);
          else if (how === "activate") setFolds({ subject, passes, opened: [...opened, row] });
        }}
        empty={null}
      >
        {(row) => <RowView row={row} layout={layout} />}
      </VirtualList>
    </div>
  );
}
