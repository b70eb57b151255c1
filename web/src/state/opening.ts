/** Opens files, links, examples and drafts. What cannot be opened gets a message, and changes nothing. */
import type { Diagnostic } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { ask, Interrupted } from "../engine/pool.ts";
import type { Source } from "../engine/source.ts";
import { type Example, FIRST_EXAMPLE } from "../examples/index.ts";
import { failureAsOutcome } from "../source/compiler.ts";
import { compile } from "../source/compiling.ts";
import { ASSEMBLY, type Dialect, detectDialect, SAMPLE_LENGTH } from "../source/dialects.ts";
import { withNotes } from "../ui/format.ts";
import { type Draft, listDrafts, newDraftId, readDraft } from "../workspace/drafts.ts";
import { type Input, newWorkspace, parseWorkspace, UnreadableError, type Workspace } from "../workspace/format.ts";
import { decodeFragment } from "../workspace/permalink.ts";
import { rememberedDraftId, rememberedView } from "./address.ts";
import { nextWorkspace } from "./carrying.ts";
import { forgetUnstored, unstored } from "./drafts.ts";
import { clearErrors, notify, showProgress } from "./notices.ts";
import {
  claimStored,
  isClaimed,
  newOrigin,
  type Origin,
  type Parting,
  save,
  showInAddress,
  switchTo,
} from "./saving.ts";
import { generation, options, other } from "./workspace.ts";

const FILE_LIMIT_MIB = 256;
/** A workspace file is told from a module by how it starts. */
const JSON_OBJECT = /^\s*\{\s*"/;

let opening = new AbortController();

/** Ends any opening that is under way, and the complaints about earlier ones. */
function beginOpening(): AbortSignal {
  opening.abort();
  opening = new AbortController();
  clearErrors();
  return opening.signal;
}

/** `subject` starts the message if it fails. */
async function attempt(subject: string, superseded: AbortSignal, work: (signal: AbortSignal) => Promise<void>) {
  try {
    await showProgress("Opening", superseded, work);
    return true;
  } catch (error) {
    if (error instanceof UnreadableError) notify("error", `${subject} ${error.message}`);
    else if (!(error instanceof Interrupted)) notify("error", `${subject} could not be read: ${error}`);
    return false;
  }
}

function firstError(diagnostics: Diagnostic[]): string {
  const first = diagnostics.find(({ severity }) => severity === "error");
  return first ? (first.line === undefined ? "" : `line ${first.line}: `) + withNotes(first) : "it holds no code";
}

function moduleOf<T extends Source>({ value, diagnostics }: Outcome<T>): T {
  if (value) return value;
  throw new UnreadableError(`is not a SPIR-V module that can be read: ${firstError(diagnostics)}`);
}

async function sourceOf(input: Input, signal: AbortSignal): Promise<Source> {
  if (signal.aborted) throw new Interrupted();
  return "text" in input ? input : moduleOf(await ask((api) => api.read(input.binary), signal));
}

/** Shows a workspace in a new draft, so that it overwrites no other. */
function openAsNew(workspace: Workspace, source: Source, origin: Origin, parting: Parting = "keep if edited"): void {
  switchTo(workspace, source, origin, parting);
  save();
}

export function openModule(
  name: string,
  source: Source,
  { dialect = ASSEMBLY, parting }: { dialect?: Dialect; parting?: Parting } = {},
): void {
  openAsNew(nextWorkspace(name, source, dialect), source, newOrigin(), parting);
}

/** `FileReader`, unlike `Blob.text`, honours a byte-order mark. */
function readText(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(reader.result as string));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsText(file);
  });
}

/** The start of a file that is neither too large nor empty, as text. */
function headOf(file: File): Promise<string> {
  if (file.size > FILE_LIMIT_MIB * 2 ** 20)
    throw new UnreadableError(`is larger than the limit of ${FILE_LIMIT_MIB} MiB.`);
  if (file.size === 0) throw new UnreadableError("is empty.");
  return readText(file.slice(0, SAMPLE_LENGTH));
}

export function openFile(file: File): Promise<boolean> {
  return attempt(`“${file.name}”`, beginOpening(), async (signal) => {
    const head = await headOf(file);
    if (JSON_OBJECT.test(head)) {
      const workspace = parseWorkspace(await readText(file));
      const source = await sourceOf(workspace.input, signal);
      return openAsNew(workspace, source, newOrigin());
    }
    const dialect = detectDialect(head, file.name) ?? ASSEMBLY;
    if (dialect.language !== "spirv") return openModule(file.name, { text: await readText(file) }, { dialect });
    const bytes = new Uint8Array(await file.arrayBuffer());
    openModule(file.name, moduleOf(await ask((api) => api.readFile(bytes), signal)));
  });
}

async function compiledFile(file: File, dialect: Dialect, signal: AbortSignal): Promise<Uint32Array> {
  const { value, diagnostics } = await compile(await readText(file), dialect, options.peek().targetEnv, signal).catch(
    failureAsOutcome,
  );
  if (value) return value;
  throw new UnreadableError(`does not compile: ${firstError(diagnostics)}`);
}

/** Takes a module or a source as the one to compare with. */
export function openOther(file: File): Promise<boolean> {
  return attempt(`“${file.name}”`, beginOpening(), async (signal) => {
    const dialect = detectDialect(await headOf(file), file.name) ?? ASSEMBLY;
    const input = dialect.language === "spirv" ? await file.arrayBuffer() : await compiledFile(file, dialect, signal);
    other.value = { name: file.name, binary: moduleOf(await ask((api) => api.read(input), signal)).binary };
  });
}

function showExample({ file, text, preset }: Example): void {
  const workspace = newWorkspace(file, { text }, { ...detectDialect(text, file), ...preset });
  openAsNew(workspace, { text }, newOrigin({ pristine: true }));
}

export function openExample(example: Example): void {
  beginOpening();
  showExample(example);
}

async function showUnstored({ id, fromLink, workspace: json }: Draft, signal: AbortSignal): Promise<void> {
  const workspace = parseWorkspace(json);
  const source = await sourceOf(workspace.input, signal);
  forgetUnstored(id);
  openAsNew(workspace, source, newOrigin({ fromLink }));
}

/** The draft is read after it is claimed, so a tab that may write it has seen its latest text. */
async function showStored(id: string, parting: Parting, signal: AbortSignal): Promise<void> {
  if (isClaimed(id)) return showInAddress();
  const claim = await claimStored(id);
  try {
    const draft = await readDraft(id);
    if (!draft) throw new UnreadableError("has been deleted.");
    const { fromLink, pristine, savedAt } = draft;
    const workspace = parseWorkspace(draft.workspace);
    const source = await sourceOf(workspace.input, signal);
    const view = (!claim && rememberedView(id)) || workspace.view;
    switchTo({ ...workspace, view }, source, { id, fromLink, pristine, savedAt, claim }, parting);
  } catch (error) {
    await claim?.release();
    throw error;
  }
}

export function openDraft({ id, name }: Draft): Promise<boolean> {
  const inMemory = unstored.peek().find((draft) => draft.id === id);
  return attempt(`The draft “${name}”`, beginOpening(), (signal) =>
    inMemory ? showUnstored(inMemory, signal) : showStored(id, "keep if edited", signal),
  );
}

async function showLink(fragment: string, signal: AbortSignal): Promise<void> {
  const workspace = await decodeFragment(fragment);
  const source = await sourceOf(workspace.input, signal);
  const id = rememberedDraftId() ?? newDraftId();
  const origin = { id, fromLink: true, pristine: true, savedAt: Date.now(), fragment };
  switchTo({ ...workspace, view: rememberedView(id) ?? workspace.view }, source, origin, "keep");
}

async function ownDraft(): Promise<Draft | undefined> {
  const id = rememberedDraftId();
  return (id && (await readDraft(id))) || (await listDrafts()).find(({ fromLink }) => !fromLink);
}

/** Shows what the address stands for: its link, or else this tab's draft, the latest draft or the first example. */
export async function openAddress(): Promise<void> {
  const superseded = beginOpening();
  if (location.hash) {
    const opened = await attempt("This link", superseded, (signal) => showLink(location.hash, signal));
    if (opened) return;
    if (generation.peek() > 0) return superseded.aborted ? undefined : showInAddress();
  }
  // Storage that cannot be read cannot be written either, and saving says so.
  const draft = await ownDraft().catch(() => undefined);
  const opened =
    draft && (await attempt(`The draft “${draft.name}”`, superseded, (signal) => showStored(draft.id, "keep", signal)));
  if (!opened && (!superseded.aborted || generation.peek() === 0)) showExample(FIRST_EXAMPLE);
}
