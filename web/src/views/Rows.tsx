/** How one row of a diff or of a listing is drawn. */
import { Lightbulb, Sparkles, UnfoldVertical } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Line, Remark } from "spvlab";
import { type InstructionRow, type Row, sourceLinesOf } from "../engine/rows.ts";
import type { Layout } from "../engine/stages.ts";
import { Assembly, shownLength } from "../ui/Assembly.tsx";
import { plural } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import type { Notation } from "../workspace/format.ts";
import { RuleSwitch } from "./RuleSwitch.tsx";

export const ROW_HEIGHT = 21;

/** Each kind of row has its own sign, so that none relies on colour. */
const SIGNS = { same: "", changed: "~", added: "+", removed: "−", "moved-from": "↷", "moved-to": "↳" };

export function RemarkText({ remark, children }: { remark: Remark; children?: ComponentChildren }) {
  const { rule, fired, algebra, message } = remark;
  return (
    <span class={fired ? "remark fired" : "remark missed"} title={[rule, algebra, message].filter(Boolean).join("\n")}>
      {fired ? <Sparkles /> : <Lightbulb />}
      <strong>{fired ? rule : `${rule} did not fire`}</strong> {fired && algebra && <code>{algebra}</code>}{" "}
      <span>
        <Prose text={message} />
      </span>
      {children}
    </span>
  );
}

/** A remark in a list's row, with the switch of a rule that fired. */
export function RowRemark({ remark }: { remark: Remark }) {
  return <RemarkText remark={remark}>{remark.fired && <RuleSwitch rule={remark.rule} inRow />}</RemarkText>;
}

interface Look {
  notation: Notation;
  /** The line of the source whose rows are marked. */
  sourceLine?: number | null;
}

interface SideProps extends Look {
  line: Line | undefined;
  kind: InstructionRow["kind"];
  side: "before" | "after";
  sign?: string;
  /** Whose positions to show in the margin. Code has its source line there instead. */
  numbered?: (Line | undefined)[];
  reason?: Remark;
}

function Side({ line, kind, side, sign = SIGNS[kind], numbered = [line], reason, notation, sourceLine }: SideProps) {
  const why = reason && <RowRemark remark={reason} />;
  if (!line) return <div class="side absent">{why}</div>;
  const lines = sourceLinesOf(line);
  const numbers = notation === "code" ? [lines.at(0)] : numbered.map((each) => each && each.index + 1);
  return (
    <div class={`side ${side} ${kind}${sourceLine && lines.includes(sourceLine) ? " linked" : ""}`}>
      {numbers.map((number, column) => (
        <span key={column} class="index" aria-hidden>
          {number}
        </span>
      ))}
      <span class="sign" role={sign ? "img" : undefined} aria-label={sign ? kind.replace("-", " ") : undefined}>
        {sign}
      </span>
      <span class="clip">
        <Assembly text={line.text} marks={line.marks} isCode={notation === "code"} />
        {line.text === "" && <span class="visually-hidden">empty line</span>}
      </span>
      {why}
    </div>
  );
}

export function RowView({ row, layout, ...look }: Look & { row: Row; layout: Layout }) {
  if (row.kind === "remark") return <RowRemark remark={row.remark} />;
  if (row.kind === "fold") {
    return (
      <div class="fold">
        <UnfoldVertical /> {plural(row.count, look.notation === "code" ? "unchanged line" : "unchanged instruction")}{" "}
        <code>{row.within}</code>
      </div>
    );
  }
  const { kind, before, after, reason } = row;
  if (layout === "split") {
    return (
      <>
        <Side line={before} kind={kind} side="before" {...look} />
        <Side line={after} kind={kind} side="after" reason={reason} {...look} />
      </>
    );
  }
  return (
    <Side
      line={after ?? before}
      kind={kind}
      side={after ? "after" : "before"}
      sign={kind === "changed" ? SIGNS[after ? "added" : "removed"] : undefined}
      numbered={layout === "text" ? [after] : [before, after]}
      reason={reason}
      {...look}
    />
  );
}

export function widthOf(row: Row): number {
  if (row.kind === "fold" || row.kind === "remark") return 0;
  return Math.max(shownLength(row.before?.text ?? ""), shownLength(row.after?.text ?? ""));
}
