/** Highlighting, comments and folding. */
import {
  bracketMatching,
  foldService,
  indentUnit,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { Tag, tagHighlighter } from "@lezer/highlight";
import { sourceTokenFrom } from "./source-tokens.ts";
import { type Lexer, tokenFrom } from "./tokens.ts";

const COLOURED = ["comment", "string", "result", "id", "opcode", "number", "word"];
const tags = Object.fromEntries(COLOURED.map((kind) => [`spv-${kind}`, Tag.define(kind)]));

/** Reads the rest of a string, which may span lines: embedded source code does. */
function readString(stream: StringStream, state: { inString: boolean }): string {
  stream.match(/^(?:[^"\\]|\\.?)*/);
  state.inString = !stream.eat('"');
  return "spv-string";
}

function readToken(stream: StringStream, next: Lexer): string | null {
  const token = next(stream.string, stream.pos);
  stream.pos += token?.text.length ?? 1;
  return token && token.kind !== "plain" ? `spv-${token.kind}` : null;
}

const assembly = StreamLanguage.define({
  name: "spvasm",
  startState: () => ({ inString: false }),
  token: (stream, state) =>
    state.inString || stream.eat('"') ? readString(stream, state) : readToken(stream, tokenFrom),
  tokenTable: tags,
  languageData: { commentTokens: { line: ";" }, wordChars: "%" },
});

const source = StreamLanguage.define({
  name: "shader",
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (!state.inComment && !stream.match("/*")) return readToken(stream, sourceTokenFrom);
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "spv-comment";
  },
  tokenTable: tags,
  languageData: { commentTokens: { line: "//" } },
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

const colours = syntaxHighlighting(tagHighlighter(Object.entries(tags).map(([name, tag]) => ({ tag, class: name }))));

export const spirvLanguage: Extension = [assembly, colours, foldService.of(foldFunction)];
export const sourceLanguage: Extension = [source, colours, bracketMatching(), indentUnit.of("    ")];
