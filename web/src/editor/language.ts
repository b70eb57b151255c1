/** Highlighting, comments and folding. */
import { foldService, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { Tag, tagHighlighter } from "@lezer/highlight";
import { tokenFrom } from "./tokens.ts";

const COLOURED = ["comment", "string", "result", "id", "opcode", "number", "word"];
const tags = Object.fromEntries(COLOURED.map((kind) => [`spv-${kind}`, Tag.define(kind)]));

/** Reads the rest of a string, which may span lines: embedded source code does. */
function readString(stream: StringStream, state: { inString: boolean }): string {
  stream.match(/^(?:[^"\\]|\\.?)*/);
  state.inString = !stream.eat('"');
  return "spv-string";
}

const language = StreamLanguage.define({
  name: "spvasm",
  startState: () => ({ inString: false }),
  token(stream, state) {
    if (state.inString || stream.eat('"')) return readString(stream, state);
    const token = tokenFrom(stream.string, stream.pos);
    stream.pos += token?.text.length ?? 1;
    return token && token.kind !== "plain" ? `spv-${token.kind}` : null;
  },
  tokenTable: tags,
  languageData: { commentTokens: { line: ";" }, wordChars: "%" },
});

const FUNCTION_START = /^[^;"]*\bOpFunction\b/;
const FUNCTION_END = /^\s*OpFunctionEnd\b/;

function foldFunction({ doc }: EditorState, lineStart: number): { from: number; to: number } | null {
  const first = doc.lineAt(lineStart);
  if (first.number === doc.lines || !FUNCTION_START.test(first.text)) return null;
  let to = first.to;
  for (const text of doc.iterLines(first.number + 1)) {
    to += text.length + 1;
    if (FUNCTION_END.test(text)) return { from: first.to, to };
    if (FUNCTION_START.test(text)) break;
  }
  return null;
}

export const spirvLanguage: Extension = [
  language,
  syntaxHighlighting(tagHighlighter(Object.entries(tags).map(([name, tag]) => ({ tag, class: name })))),
  foldService.of(foldFunction),
];
