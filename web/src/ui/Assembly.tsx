import { useMemo } from "preact/hooks";
import type { Line } from "spvlab";
import { sourceTokenFrom } from "../editor/source-tokens.ts";
import { tokenFrom, tokenize } from "../editor/tokens.ts";

/** An instruction can hold a whole source file; a row shows its start. */
const LONGEST_TEXT = 600;

export const shownLength = (text: string): number => Math.min(text.length, LONGEST_TEXT);

function highlight(text: string, marks: [number, number][], isCode: boolean) {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return (
    <code class={isCode ? "assembly code" : "assembly"}>
      {Array.from(tokenize(shown.replace(/[\n\r]/g, "↵"), isCode ? sourceTokenFrom : tokenFrom), (token) => {
        const isMarked = marks.some(([start, end]) => start <= token.from && token.from < end);
        if (token.kind === "plain" && !isMarked) return token.text;
        const Tag = isMarked ? "mark" : "span";
        return <Tag class={`spv-${token.kind}`}>{token.text}</Tag>;
      })}
    </code>
  );
}

/** An instruction or a line of code, highlighted, with its changes marked. An edit or a scroll leaves most as they were. */
export function Assembly({ text, marks = [], isCode = false }: Pick<Line, "text" | "marks"> & { isCode?: boolean }) {
  return useMemo(() => highlight(text, marks, isCode), [text, marks.join(), isCode]);
}
