/** Opens files, links, examples and drafts. What cannot be opened gets a message, and changes nothing. */
import { ask, Interrupted } from "../engine/pool.ts";
import type { Source } from "../engine/source.ts";
import { type Example, FIRST_EXAMPLE } from "../examples/index.ts";
import { type Draft, listDrafts, newDraftId, readDraft } from "../workspace/drafts.ts";
import { type Input, newWorkspace, parseWorkspace, UnreadableError, type Workspace } from "../workspace/format.ts";
import { decodeFragment } from "../workspace/permalink.ts";
import { notify, showProgress } from "./notices.ts";
import { rememberedDraftId, rememberInHistory, switchTo } from "./saving.ts";
import { generation, options } from "./workspace.ts";

const FILE_LIMIT_MIB = 256;
const INSTRUCTION = /^[ \t\d]*(%\S+\s*=\s*)?Op[A-Z]\w+/m;
const JSON_OBJECT = /^\s*\{\s*"/;
const HEX_MAGIC_NUMBER = /0x0?7230203|0x0?3022307|0x0?3\W+0x0?2\W+0x23\W+0x0?7|0x0?7\W+0x23\W+0x0?2\W+0x0?3/i;
// oxlint-disable-next-line no-control-regex -- terminal colours start with the escape character
const TERMINAL_COLOUR = /\x1b\[[\d;]*m/g;

export const isHexArray = (text: string): boolean => HEX_MAGIC_NUMBER.test(text) && !INSTRUCTION.test(text);

let opening = new AbortController();

/** Does one opening, in place of any still under way. `subject` starts the message if it fails. */
async function open(subject: string, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  opening.abort();
  opening = new AbortController();
  try {
    await showProgress("Opening", opening.signal, work);
    return true;
  } catch (error) {
    if (error instanceof UnreadableError) notify("error", `${subject} ${error.message}`);
    else if (!(error instanceof Interrupted)) notify("error", `${subject} could not be read: ${error}`);
    return false;
  }
}

async function sourceOf(input: Input, signal: AbortSignal): Promise<Source> {
  if (signal.aborted) throw new Interrupted();
  if ("text" in input) return input;
  const { value, diagnostics } = await ask((api) => api.read(input.binary), signal);
  if (!value) throw new UnreadableError(`is not a SPIR-V module that can be read: ${diagnostics[0].message}`);
  return value;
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

async function workspaceOf(file: File): Promise<Workspace> {
  if (file.size > FILE_LIMIT_MIB * 2 ** 20)
    throw new UnreadableError(`is larger than the limit of ${FILE_LIMIT_MIB} MiB.`);
  if (file.size === 0) throw new UnreadableError("is empty.");
  const text = (await readText(file)).replace(TERMINAL_COLOUR, "");
  if (JSON_OBJECT.test(text)) return parseWorkspace(text);
  const isAssembly = !text.includes("\0") && INSTRUCTION.test(text);
  const input = isAssembly ? { text } : { binary: new Uint8Array(await file.arrayBuffer()) };
  // The way of optimizing carries over to a new module; an example's target and constants would not fit it.
  const { pipeline, goal, fp, check } = options.peek();
  return newWorkspace(file.name, input, { pipeline, goal, fp, check });
}

export function openFile(file: File): Promise<boolean> {
  return open(`“${file.name}”`, async (signal) => {
    const workspace = await workspaceOf(file);
    const source = await sourceOf(workspace.input, signal);
    switchTo(workspace, source, { id: newDraftId(), fromLink: false, pristine: false }, "new");
  });
}

export function openExample({ file, text, options: chosen }: Example): void {
  opening.abort();
  switchTo(
    newWorkspace(file, { text }, chosen),
    { text },
    { id: newDraftId(), fromLink: false, pristine: true },
    "new",
  );
}

export function openDraft({ id, fromLink, pristine, ...draft }: Draft): Promise<boolean> {
  return open(`The draft “${draft.name}”`, async (signal) => {
    const workspace = parseWorkspace(draft.workspace);
    switchTo(workspace, await sourceOf(workspace.input, signal), { id, fromLink, pristine }, "draft");
  });
}

function openLink(fragment: string): Promise<boolean> {
  return open("This link", async (signal) => {
    const workspace = await decodeFragment(fragment);
    const source = await sourceOf(workspace.input, signal);
    switchTo(workspace, source, { id: newDraftId(), fromLink: true, pristine: true }, "link");
  });
}

async function ownDraft(): Promise<Draft | undefined> {
  const id = rememberedDraftId();
  return (id && (await readDraft(id))) || (await listDrafts()).find(({ fromLink }) => !fromLink);
}

/** Shows what the address stands for: its link, or else this tab's draft, the latest draft or the first example. */
export async function openAddress(): Promise<void> {
  if (location.hash) {
    if (await openLink(location.hash)) return;
    if (generation.peek() > 0) return rememberInHistory();
  }
  // Storage that cannot be read cannot be written either, and saving says so.
  const draft = await ownDraft().catch(() => undefined);
  if (draft) await openDraft(draft);
  if (generation.peek() === 0) openExample(FIRST_EXAMPLE);
}
