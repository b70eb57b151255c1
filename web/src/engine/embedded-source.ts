/** The text of a source line, where the module carries its source. */
import type { SourceLine } from "spvlab";

const STRING = String.raw`"((?:[^"\\]|\\[\s\S])*)"`;
const OP_STRING = new RegExp(String.raw`(%\S+)\s*=\s*OpString\s+${STRING}`, "g");
const OP_SOURCE = new RegExp(String.raw`OpSource\s+\w+\s+\d+\s+(%\S+)\s+${STRING}`, "g");
const DEBUG_SOURCE = /\bDebugSource[ \t]+(%\S+)[ \t]+(%\S+)/g;

const unescape = (literal: string) => literal.replace(/\\([\s\S])/g, "$1");

/** The embedded text of each file, by its name. */
function embeddedSources(assembly: string): Map<string | undefined, string | undefined> {
  const strings = new Map(Array.from(assembly.matchAll(OP_STRING), ([, id, text]) => [id, unescape(text)]));
  return new Map([
    ...Array.from(assembly.matchAll(OP_SOURCE), ([, file, text]) => [strings.get(file), unescape(text)] as const),
    ...Array.from(assembly.matchAll(DEBUG_SOURCE), ([, file, text]) => [strings.get(file), strings.get(text)] as const),
  ]);
}

export function sourceText(assembly: string, { file, line }: SourceLine): string | undefined {
  // glslang puts a preamble before the source, and ends it with this directive.
  const text = embeddedSources(assembly)
    .get(file)
    ?.replace(/^(\/\/.*\n)*#line 1\n/, "");
  // Any other `#line` renumbers the text, and no line is better than a wrong one.
  return text === undefined || /^\s*#\s*line\b/m.test(text) ? undefined : text.split("\n")[line - 1]?.trim();
}
