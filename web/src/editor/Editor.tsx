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
import { Compartment, EditorState, type Extension } from "@codemirror/state";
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
import { ignoreInterruption } from "../engine/pool.ts";
import { type Language, LANGUAGES } from "../source/dialects.ts";
import { applyChange, type Change } from "../state/editing.ts";
import { findings, result } from "../state/run.ts";
import { editorLines, followCursor, jump, range } from "../state/selection.ts";
import { grammar } from "../state/vocabulary.ts";
import { dialect, doc, generation, isSource } from "../state/workspace.ts";
import { complete } from "./completion.ts";
import { hover } from "./hover.tsx";
import { sourceLanguage, spirvLanguage } from "./language.ts";
import { lineRemarks, setLineRemarks } from "./line-remarks.ts";
import { extent, linkedLines, setLinkedLines, underlines } from "./marks.ts";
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
  // In assembly, selecting text to copy should open no history. Source has none to open.
  if (docChanged || (selectionSet && (empty || isSource.peek())))
    followCursor(state.doc.lineAt(head).number, docChanged ? "typing" : "move");
}

/** Takes the chosen completion, or else the first. */
function takeCompletion(view: EditorView): boolean {
  if (selectedCompletionIndex(view.state) === null) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

const forAssembly: Extension = [
  foldGutter({ openText: "▾", closedText: "▸" }),
  autocompletion({
    // A Tab that the list ignored would move the focus out of the editor.
    interactionDelay: 0,
    icons: false,
    // Enter starts a new line, unless the user has chosen from the list.
    selectOnOpen: false,
    override: [(context) => (grammar.value ? complete(grammar.value, context) : null)],
  }),
  spirvLanguage,
  navigation,
  hover,
];

function supportFor(language: Language): Extension {
  const label = language === "spirv" ? "SPIR-V assembly" : `${LANGUAGES[language]} source`;
  return [
    language === "spirv" ? forAssembly : [sourceLanguage, lineRemarks],
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

const support = new Compartment();
const language = computed(() => dialect.value.language);

const extensions = (): Extension => [
  lintGutter(),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  drawSelection(),
  history(),
  search({ top: true }),
  placeholder("Paste GLSL, WGSL, SPIR-V assembly or a hex array, or drop a file."),
  tooltips({ position: "fixed" }),
  support.of(supportFor(language.peek())),
  linkedLines,
  keymap.of([
    { key: "Tab", run: takeCompletion },
    { key: "F8", run: nextDiagnostic },
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
    ...foldKeymap,
  ]),
  EditorView.updateListener.of(publish),
];

/** While the source has errors, the last remarks stay and move with their lines. */
function showRemarks(view: EditorView): (() => void) | undefined {
  const [shown, stages] = [result.value, range.value];
  if (!shown?.source.isCompiled) return undefined;
  let isWanted = true;
  shown.worker
    .call((api) => api.lineRemarks(stages))
    .then((lines) => isWanted && shown.doc === view.state.doc && view.dispatch({ effects: setLineRemarks.of(lines) }))
    .catch(ignoreInterruption);
  return () => (isWanted = false);
}

/** Keeps the editor in step with the page's state. Gives the functions that end this. */
function connect(view: EditorView): (() => void)[] {
  return [
    // Another workspace starts a new undo history.
    generation.subscribe(() => {
      view.setState(EditorState.create({ doc: doc.peek(), extensions: extensions() }));
      view.dispatch({ effects: EditorView.scrollIntoView(0) });
    }),
    language.subscribe((chosen) => view.dispatch({ effects: support.reconfigure(supportFor(chosen)) })),
    effect(() => showRemarks(view)),
    findings.subscribe(({ doc: checked, diagnostics }) => {
      if (checked === view.state.doc) view.dispatch(setDiagnostics(view.state, underlines(checked, diagnostics)));
    }),
    effect(() => {
      const lines = editorLines.value.filter((line) => line >= 1 && line <= view.state.doc.lines);
      const [line] = lines;
      const scroll =
        line &&
        !view.hasFocus &&
        EditorView.scrollIntoView(view.state.doc.line(line).from, { yMargin: view.dom.clientHeight / 4 });
      untracked(() => view.dispatch({ effects: [setLinkedLines.of(lines), ...(scroll ? [scroll] : [])] }));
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

export function Editor({ hidden }: { hidden: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ parent: host.current ?? undefined });
    const connections = connect(view);
    return () => {
      for (const disconnect of connections) disconnect();
      view.destroy();
    };
  }, []);
  return <div class="editor" hidden={hidden} ref={host} />;
}
