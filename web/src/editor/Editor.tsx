import {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletionIndex,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { foldGutter, foldKeymap } from "@codemirror/language";
import { lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  tooltips,
  type ViewUpdate,
} from "@codemirror/view";
import { computed, effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { applyChange, type Change } from "../state/editing.ts";
import { findings } from "../state/run.ts";
import { followCursor, inputLine, jump, selected } from "../state/selection.ts";
import { grammar } from "../state/vocabulary.ts";
import { doc, generation } from "../state/workspace.ts";
import { complete } from "./completion.ts";
import { hover } from "./hover.tsx";
import { spirvLanguage } from "./language.ts";
import { extent, linkedLine, setLinkedLine, underlines } from "./marks.ts";
import { moveCursor, navigation } from "./navigation.ts";

function changeOf({ changes, startState, state, transactions }: ViewUpdate): Change {
  const change: Change = { text: state.doc, replacesAll: false };
  const isPaste = transactions.some((transaction) => transaction.isUserEvent("input.paste"));
  changes.iterChanges((from, to, _from, _to, inserted) => {
    change.replacesAll ||= from === 0 && to === startState.doc.length;
    if (isPaste) change.pasted = inserted.toString();
  });
  return change;
}

function publish(update: ViewUpdate): void {
  const { docChanged, selectionSet, state } = update;
  const { empty, head } = state.selection.main;
  if (docChanged) applyChange(changeOf(update));
  if (docChanged || (selectionSet && empty))
    followCursor(state.doc.lineAt(head).number, docChanged ? "typing" : "move");
}

/** Takes the chosen completion, or else the first. */
function takeCompletion(view: EditorView): boolean {
  if (selectedCompletionIndex(view.state) === null) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

const extensions: Extension = [
  lintGutter(),
  lineNumbers(),
  foldGutter({ openText: "▾", closedText: "▸" }),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  drawSelection(),
  history(),
  search({ top: true }),
  autocompletion({
    // A Tab that the list ignored would move the focus out of the editor.
    interactionDelay: 0,
    icons: false,
    // Enter starts a new line, unless the user has chosen from the list.
    selectOnOpen: false,
    override: [(context) => (grammar.value ? complete(grammar.value, context) : null)],
  }),
  placeholder("Paste SPIR-V assembly or a hex array, or drop a .spv file."),
  tooltips({ position: "fixed" }),
  spirvLanguage,
  navigation,
  hover,
  linkedLine,
  keymap.of([
    { key: "Tab", run: takeCompletion },
    { key: "F8", run: nextDiagnostic },
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
    ...foldKeymap,
  ]),
  EditorView.contentAttributes.of({ "aria-label": "SPIR-V assembly", tabindex: "0" }),
  EditorView.updateListener.of(publish),
];

const selectedLine = computed(() => inputLine(selected.value));

/** Keeps the editor in step with the page's state. Gives the functions that end this. */
function connect(view: EditorView): (() => void)[] {
  return [
    // Another workspace starts a new undo history.
    generation.subscribe(() => {
      view.setState(EditorState.create({ doc: doc.peek(), extensions }));
      view.dispatch({ effects: EditorView.scrollIntoView(0) });
    }),
    findings.subscribe(({ doc: checked, diagnostics }) => {
      if (checked === view.state.doc) view.dispatch(setDiagnostics(view.state, underlines(checked, diagnostics)));
    }),
    effect(() => {
      const line = selectedLine.value;
      const scroll =
        line &&
        !view.hasFocus &&
        EditorView.scrollIntoView(view.state.doc.line(line).from, { yMargin: view.dom.clientHeight / 4 });
      untracked(() => view.dispatch({ effects: [setLinkedLine.of(line), ...(scroll ? [scroll] : [])] }));
    }),
    jump.subscribe((place) => {
      const found = place && extent(view.state.doc, place);
      if (!found) return;
      moveCursor(view, found.from);
      // In a narrow window the editor is not on show until the next frame.
      requestAnimationFrame(() => view.focus());
    }),
  ];
}

export function Editor() {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ parent: host.current ?? undefined });
    const connections = connect(view);
    return () => {
      for (const disconnect of connections) disconnect();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={host} />;
}
