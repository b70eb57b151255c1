import { useMemo } from "preact/hooks";
import type { Line } from "spvlab";
import { tokenize } from "../editor/tokens.ts";

/** An instruction can hold a whole source file; a row shows its start. */
const LONGEST_TEXT = 600;

export const shownLength = (text: string): number => Math.min(text.length, LONGEST_TEXT);

function highlight(text: string, marks: [number, number][]) {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return (
    <code class="assembly">
      {Array.from(tokenize(shown.replace(/[\n\r]/g, "↵")), (token) => {
        if (token.kind === "plain") return token.text;
        const Tag = marks.some(([start, end]) => start <= token.from && token.from < end) ? "mark" : "span";
        return <Tag class={`spv-${token.kind}`}>{token.text}</Tag>;
      })}
    </code>
  );
}

/** One instruction, highlighted, with its changed operands marked. An edit or a scroll leaves most as they were. */
export function Assembly({ text, marks = [] }: Pick<Line, "text" | "marks">) {
  return useMemo(() => highlight(text, marks), [text, marks.join()]);
}
