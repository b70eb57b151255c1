import type { Diagnostic, Place } from "spvlab";

/** The editor's text. Until a binary's disassembly is edited, the binary itself is the input. */
export interface Source {
  text: string;
  binary?: Uint8Array;
  /** Whether the binary was compiled from the text, and is not what the text spells. */
  isCompiled?: boolean;
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The line, from one, at which each instruction of a disassembly starts. Only a string can span lines. */
export function startLines(disassembly: string): Uint32Array {
  const starts: number[] = [];
  let inString = false;
  for (const [index, line] of disassembly.split("\n").entries()) {
    if (!inString && /^\s*(;|$)/.test(line)) continue;
    if (!inString) starts.push(index + 1);
    for (const [mark] of line.matchAll(/\\.|"/g)) if (mark === '"') inString = !inString;
  }
  return Uint32Array.from(starts);
}

/** Gives a compiled module's diagnostic the line of the source. */
export const placeInSource = (diagnostic: Diagnostic): Diagnostic => ({
  ...diagnostic,
  line: diagnostic.source?.line || undefined,
});

/** Gives a binary's diagnostic the lines of its disassembly. */
export function placeInText(diagnostic: Diagnostic, lines: Uint32Array): Diagnostic {
  const place = <T extends Place>(item: T): T =>
    item.instruction === undefined ? item : { ...item, line: lines[item.instruction] };
  return { ...place(diagnostic), notes: diagnostic.notes?.map(place) };
}
