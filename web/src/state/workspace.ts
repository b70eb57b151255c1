/** The workspace that is open. */
import { Text } from "@codemirror/state";
import { batch, computed, signal } from "@preact/signals";
import type { Source } from "../engine/source.ts";
import { ASSEMBLY } from "../source/dialects.ts";
import { type Execution, newWorkspace, type Options, type View, type Workspace } from "../workspace/format.ts";

const blank = newWorkspace("module.spvasm", { text: "" });

/** Counts the workspaces opened so far. Zero while the page starts. */
export const generation = signal(0);
export const name = signal(blank.name);
/** A persistent tree, so a keystroke in a large module copies nothing. */
export const doc = signal(Text.empty);
/** The input, for as long as `doc` is its untouched disassembly. */
export const binary = signal<Uint8Array | undefined>(undefined);
export const dialect = signal(ASSEMBLY);
/** The module that Compare holds the result against. */
export const other = signal(blank.other);
export const options = signal(blank.options);
export const execution = signal(blank.execution);
export const view = signal(blank.view);

export const isSource = computed(() => dialect.value.language !== "spirv");
export const tab = computed(() => view.value.tab);
/** A file's name with no folder and no extension. */
export const stemOf = (file: string): string => file.replace(/^.*[\\/]/s, "").replace(/\.[^.]*$/, "") || "module";

/** For a command: a file in the current folder, whatever its name looks like. */
export const pathOf = (file: string): string => file.replace(/^.*[\\/]/s, "").replace(/^-/, "./-");

/** How long to wait for more typing before work that grows with the text. */
export const typingPause = (): number => Math.min(600, doc.peek().length / 5000);

export function currentSource(): Source {
  return { text: doc.peek().toString(), binary: binary.peek() };
}

export function currentWorkspace(): Workspace {
  const bytes = binary.peek();
  const input = bytes ? { binary: bytes } : { text: doc.peek().toString() };
  return {
    name: name.peek(),
    input,
    ...dialect.peek(),
    other: other.peek(),
    options: options.peek(),
    execution: execution.peek(),
    view: view.peek(),
  };
}

export function setWorkspace(workspace: Workspace, source: Source): void {
  batch(() => {
    name.value = workspace.name;
    doc.value = Text.of(source.text.split(/\r\n?|\n/));
    binary.value = source.binary;
    dialect.value = { language: workspace.language, stage: workspace.stage };
    other.value = workspace.other;
    options.value = workspace.options;
    execution.value = workspace.execution;
    view.value = workspace.view;
    generation.value += 1;
  });
}

export function setOptions(changes: Partial<Options>): void {
  options.value = { ...options.peek(), ...changes };
}

export function setExecution(changes: Partial<Execution>): void {
  execution.value = { ...execution.peek(), ...changes };
}

export function setView(changes: Partial<View>): void {
  view.value = { ...view.peek(), ...changes };
}
