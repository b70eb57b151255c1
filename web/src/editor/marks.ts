/** What a run draws in the editor: its diagnostics, and the lines of the selected instruction. */
import type { Diagnostic as Underline } from "@codemirror/lint";
import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Diagnostic, Place } from "spvlab";

/** More underlines than this only slow the editor; the list has them all. */
const MOST_UNDERLINES = 500;

/** A place's extent in the document. With no column, that is the line without its indentation. */
export function extent(doc: Text, { line, column, length }: Place): { from: number; to: number } | undefined {
  if (line === undefined) return undefined;
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  if (column === undefined) return { from: to - text.trimStart().length, to };
  // Columns count characters, and the editor counts UTF-16 units.
  const offset = (characters: number) => from + Array.from(text).slice(0, characters).join("").length;
  return { from: offset(column - 1), to: length === undefined ? to : offset(column - 1 + length) };
}

export function underlines(doc: Text, diagnostics: Diagnostic[]): Underline[] {
  return diagnostics.slice(0, MOST_UNDERLINES).flatMap(({ severity, code, vuid, message, notes = [], ...place }) => {
    const found = extent(doc, place);
    const text = [message, ...notes.map((note) => `note: ${note.message}`)].join("\n");
    return found ? [{ ...found, severity, message: text, source: vuid ? `${code} · ${vuid}` : code }] : [];
  });
}

export const setLinkedLines = StateEffect.define<number[]>();

const linked = Decoration.line({ class: "cm-linked" });

export const linkedLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects, newDoc }) {
    const lines = effects.findLast((each) => each.is(setLinkedLines))?.value as number[] | undefined;
    if (!lines) return docChanged ? Decoration.none : marks;
    return Decoration.set(
      lines.map((line) => linked.range(newDoc.line(line).from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});
