/** The pass and the instruction that the user is looking at. */
import { batch, computed, signal } from "@preact/signals";
import type { Place } from "spvlab";
import type { Focus } from "../engine/rows.ts";
import type { StageRange } from "../engine/stages.ts";
import { result } from "./run.ts";
import { doc, setView, view } from "./workspace.ts";

/** The stage after the selected pass, or null for all passes. A pass that the pipeline lacks gives null too. */
export const stage = computed(() => {
  const wanted = view.value.pass;
  const stages = result.value?.passes.flatMap(({ name }, index) => (name === wanted?.name ? [index + 1] : [])) ?? [];
  return stages[wanted?.occurrence ?? 0] ?? stages.at(-1) ?? null;
});

export const range = computed((): StageRange => {
  const to = stage.value;
  return to === null ? { from: 0, to: result.value?.passes.length ?? 0 } : { from: to - 1, to };
});

/** How the diff is written. Unless the user has chosen, it is what the input is closer to. */
export const notation = computed(() => view.value.notation ?? (result.value?.source.isCompiled ? "code" : "assembly"));

export function selectStage(next: number | null): void {
  const names = next === null ? [] : (result.peek()?.passes.slice(0, next) ?? []).map(({ name }) => name);
  const name = names.pop();
  setView({ pass: name === undefined ? null : { name, occurrence: names.filter((other) => other === name).length } });
}

export function stageTitle(at: number): string {
  const passes = result.value?.passes ?? [];
  return at === 0 ? "Input" : at === passes.length ? "Output" : `After ${passes[at - 1]?.name}`;
}

/** The identity of the selected instruction. */
export const selected = signal<number | null>(null);
/** The lines of the source that the selection was compiled from. */
const selectedSource = signal<number[]>([]);
/** Asks the views to bring an instruction, or all that came of a source line, into sight. Each request is a new object. */
export const spotlight = signal<Focus | null>(null);
/** Asks the editor to put its cursor somewhere. */
export const jump = signal<Place | null>(null);
/** Which half of the page a narrow window shows. */
export const pane = signal<"input" | "result">("result");

/** The editor's line of an instruction that the input has, unless the text has changed since. */
export function inputLine(identity: number | null): number | undefined {
  const shown = result.value;
  return identity !== null && shown?.doc === doc.value ? shown.inputLines[identity - 1] : undefined;
}

/** The lines to mark in the editor. */
export const editorLines = computed(() => {
  const shown = result.value;
  if (shown?.source.isCompiled) return shown.doc === doc.value ? selectedSource.value : [];
  const line = inputLine(selected.value);
  return line === undefined ? [] : [line];
});

/** The editor's line, for as long as the selection follows the editor's cursor. */
let followedLine: number | undefined;

export function select(identity: number | null, sourceLines: number[] = []): void {
  followedLine = undefined;
  batch(() => {
    selected.value = identity;
    selectedSource.value = sourceLines;
  });
}

export function reveal(identity: number, sourceLines?: number[]): void {
  batch(() => {
    select(identity, sourceLines);
    spotlight.value = { identity };
  });
}

export function clearSelection(): void {
  batch(() => {
    select(null);
    spotlight.value = null;
  });
}

function identityAt(line: number | undefined): number | undefined {
  const shown = result.peek();
  const index = line !== undefined && shown?.doc === doc.peek() ? shown.inputLines.indexOf(line) : -1;
  return index < 0 ? undefined : index + 1;
}

function revealSourceLine(sourceLine: number): void {
  batch(() => {
    select(null, [sourceLine]);
    spotlight.value = { sourceLine };
  });
}

/** A move of the cursor selects what stands there. Typing only carries along a selection that follows already. */
export function followCursor(line: number, how: "move" | "typing"): void {
  if (how === "typing" && followedLine === undefined) return;
  const [shown, identity] = [result.peek(), identityAt(line)];
  if (shown?.source.isCompiled) {
    if (shown.doc === doc.peek() && line !== followedLine) revealSourceLine(line);
  } else if (identity !== undefined && identity !== selected.peek()) reveal(identity);
  followedLine = line;
}

export function goTo(place: Place): void {
  batch(() => {
    pane.value = "input";
    jump.value = { ...place };
  });
}

// Identities belong to one trace, so each result finds the selected instruction anew, or drops it.
result.subscribe((shown) => {
  const line = shown && spotlight.peek() !== null ? followedLine : undefined;
  const identity = identityAt(line);
  if (line !== undefined && shown?.source.isCompiled) revealSourceLine(line);
  else if (identity === undefined) clearSelection();
  else reveal(identity);
  followedLine = line;
});
