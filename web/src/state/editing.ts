/** What a change of the editor's text means: an edit, another module in place of this one, or a pasted binary. */
import type { Text } from "@codemirror/state";
import { batch } from "@preact/signals";
import { ask, ignoreInterruption } from "../engine/pool.ts";
import { type Dialect, detectDialect, extensionOf } from "../source/dialects.ts";
import { nextWorkspace } from "./carrying.ts";
import { clearErrors } from "./notices.ts";
import { openModule } from "./opening.ts";
import { moveTo, newOrigin } from "./saving.ts";
import { binary, dialect, doc, execution, generation, name, options, other, stemOf } from "./workspace.ts";

/** Shorter text is a few keystrokes, and gets no draft of its own when it is replaced. */
const SHORTEST_MODULE = 40;

export interface Change {
  text: Text;
  /** Whether none of the old text is left. */
  replacesAll: boolean;
  pasted?: string;
}

const contents = () => ({
  doc: doc.peek(),
  name: name.peek(),
  binary: binary.peek(),
  dialect: dialect.peek(),
  other: other.peek(),
  options: options.peek(),
  execution: execution.peek(),
});
type Contents = ReturnType<typeof contents>;

function setContents(next: Contents): void {
  batch(() => {
    doc.value = next.doc;
    name.value = next.name;
    binary.value = next.binary;
    dialect.value = next.dialect;
    other.value = next.other;
    options.value = next.options;
    execution.value = next.execution;
  });
}

/** The modules that other text has replaced, so that Undo brings back a name and options with the text. */
let replaced: Contents[] = [];
generation.subscribe(() => (replaced = []));

function edited(before: Contents, text: Text): Contents {
  return {
    ...before,
    doc: text,
    binary: undefined,
    name: before.binary ? `${stemOf(before.name)}.spvasm` : before.name,
  };
}

/** A name that the page made up follows the language. */
function inDialect(before: Contents, next: Dialect): Contents {
  const stem = stemOf(before.name);
  const isMadeUp = ["module", "pasted"].includes(stem);
  return { ...before, dialect: next, name: isMadeUp ? `${stem}.${extensionOf(next)}` : before.name };
}

export function chooseDialect(change: Partial<Dialect>): void {
  const before = contents();
  setContents(inDialect(before, { ...before.dialect, ...change }));
}

/** The first words in an empty editor tell their language, unless the user has chosen one and types. */
function begun(before: Contents, { text, pasted }: Change): Contents {
  const mayTell = pasted !== undefined || before.dialect.language === "spirv";
  const found = mayTell && before.doc.length < SHORTEST_MODULE && detectDialect(pasted ?? text.toString());
  return found ? inDialect(edited(before, text), found) : edited(before, text);
}

function anotherModule(before: Contents, { text, pasted }: Change): Contents {
  const found = detectDialect(pasted ?? text.toString()) ?? before.dialect;
  const file = `${pasted === undefined ? "module" : "pasted"}.${extensionOf(found)}`;
  const next = nextWorkspace(file, { text: "" }, found);
  // It may well be a newer version of the same shader, and uniforms that it lacks are ignored.
  const execution = { ...next.execution, uniforms: before.execution.uniforms };
  return { ...before, doc: text, name: file, binary: undefined, dialect: found, options: next.options, execution };
}

/** The module that is replaced stays in its draft. */
function replaceAll(before: Contents, change: Change): void {
  const earlier = replaced.findLast((each) => each.doc.eq(change.text));
  const holdsModule = before.doc.length >= SHORTEST_MODULE;
  clearErrors();
  if (holdsModule) {
    replaced.push(before);
    moveTo(newOrigin(), "keep if edited");
  }
  if (earlier) setContents({ ...earlier, doc: change.text });
  else setContents(holdsModule ? anotherModule(before, change) : begun(before, change));
}

/** The text goes in at once. If spvlab then finds an array in it, the paste is taken back and the binary opens. */
async function openIfArray(pasted: string, before: Contents, { text, replacesAll }: Change): Promise<void> {
  const source = await ask((api) => api.readArray(pasted)).catch(ignoreInterruption);
  if (!source || doc.peek() !== text) return;
  if (!replacesAll) setContents({ ...contents(), doc: before.doc, name: before.name, binary: before.binary });
  openModule("pasted.spv", source, { parting: replacesAll ? "discard" : "keep" });
}

export function applyChange(change: Change): void {
  const before = contents();
  const replacesAll = change.replacesAll && !change.text.eq(before.doc);
  if (replacesAll) replaceAll(before, change);
  else setContents(begun(before, change));
  if (change.pasted) void openIfArray(change.pasted, before, { ...change, replacesAll });
}
