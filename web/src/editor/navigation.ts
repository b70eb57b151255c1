/** Highlighted uses, and go to definition. */
import type { Extension } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import { definitionOf, idAt } from "./definitions.ts";
import { ID } from "./tokens.ts";

const useMark = Decoration.mark({ class: "cm-use" });
const IDS = new RegExp(ID, "g");

function visibleUses({ state, visibleRanges }: EditorView): DecorationSet {
  const id = idAt(state.doc, state.selection.main.head);
  if (!id) return Decoration.none;
  const marks = visibleRanges.flatMap(({ from, to }) =>
    [...state.sliceDoc(from, to).matchAll(IDS)]
      .filter(([text]) => text === id)
      .map(({ index }) => useMark.range(from + index, from + index + id.length)),
  );
  return Decoration.set(marks);
}

export function moveCursor(view: EditorView, position: number): void {
  view.dispatch({ selection: { anchor: position }, effects: EditorView.scrollIntoView(position, { y: "center" }) });
}

function goToDefinition(view: EditorView, position: number | null): boolean {
  const id = position === null ? undefined : idAt(view.state.doc, position);
  const definition = id && definitionOf(view.state.doc, id);
  if (!definition) return false;
  moveCursor(view, definition.from);
  view.focus();
  return true;
}

const fromCursor = (view: EditorView) => goToDefinition(view, view.state.selection.main.head);

export const navigation: Extension = [
  EditorView.decorations.of(visibleUses),
  keymap.of([
    { key: "F12", run: fromCursor },
    { key: "Mod-b", run: fromCursor },
  ]),
  EditorView.domEventHandlers({
    mousedown: (event, view) => (event.ctrlKey || event.metaKey) && goToDefinition(view, view.posAtCoords(event)),
  }),
];
