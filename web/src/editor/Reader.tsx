import { search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { sourceLanguage, spirvLanguage } from "./language.ts";

interface Props {
  label: string;
  text: string;
  isAssembly?: boolean;
}

/** Text to read, search and copy from. It keeps its place when the text changes. */
export function Reader({ label, text, isAssembly }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  useLayoutEffect(() => {
    const extensions = [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      lineNumbers(),
      highlightSpecialChars(),
      search({ top: true }),
      keymap.of(searchKeymap),
      isAssembly ? spirvLanguage : sourceLanguage,
    ];
    const made = (view.current = new EditorView({ parent: host.current ?? undefined, extensions }));
    return () => made.destroy();
  }, [label, isAssembly]);
  useLayoutEffect(() => {
    view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert: text } });
  }, [label, isAssembly, text]);
  return <div class="editor" ref={host} />;
}
