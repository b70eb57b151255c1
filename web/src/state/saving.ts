/** Keeps the open workspace in a draft. Whatever is opened gets a draft of its own, so it overwrites no other. */
import { batch, effect, untracked } from "@preact/signals";
import type { Source } from "../engine/source.ts";
import { deleteDraft, type Draft, newDraftId, writeDraft } from "../workspace/drafts.ts";
import { serializeWorkspace, type Workspace } from "../workspace/format.ts";
import { notify } from "./notices.ts";
import { currentWorkspace, doc, execution, generation, options, setWorkspace, view } from "./workspace.ts";

/** Text up to this length is saved at every change; longer text, at a pause. */
const SAVE_AT_ONCE = 300_000;
const PAUSE_MS = 1500;

export type Origin = Pick<Draft, "id" | "fromLink" | "pristine">;

let origin: Origin | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let storageFailed = false;
/** Tells other tabs which draft this one has written, so that two never share one. */
const otherTabs = new BroadcastChannel("spvlab-drafts");

export const openDraftId = (): string | undefined => origin?.id;

/** The draft of this entry in the tab's history, which a reload keeps. */
export function rememberedDraftId(): string | undefined {
  const id: unknown = history.state?.draft;
  return typeof id === "string" ? id : undefined;
}

export function rememberInHistory(): void {
  if (rememberedDraftId() === origin?.id && !location.hash) return;
  history.replaceState({ draft: origin?.id }, "", location.pathname + location.search);
}

function reportFailure(error: Error): undefined {
  if (!storageFailed) {
    notify("error", `The browser will not store your draft (${error.message}). To keep it, download the workspace.`);
  }
  storageFailed = true;
  return undefined;
}

async function save(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  if (!origin) return;
  const workspace = currentWorkspace();
  otherTabs.postMessage(origin.id);
  await writeDraft({ ...origin, name: workspace.name, savedAt: Date.now(), workspace: serializeWorkspace(workspace) });
  storageFailed = false;
}

const saveNow = () => void save().catch(reportFailure);

export function saveIfPending(): void {
  if (timer !== undefined) saveNow();
}

/** Leaves the open draft, and shows another workspace. A link stays in the address bar until something changes. */
export function switchTo(workspace: Workspace, source: Source, next: Origin, how: "link" | "new" | "draft"): void {
  saveIfPending();
  if (origin?.pristine && origin.id !== next.id && how !== "link") deleteDraft(origin.id).catch(reportFailure);
  batch(() => {
    origin = next;
    setWorkspace(workspace, source);
  });
  if (how !== "link") rememberInHistory();
  if (how === "new") saveNow();
}

export function startSaving(): void {
  let seen: { generation: number; content: unknown[] } = { generation: 0, content: [] };
  effect(() => {
    const now = {
      generation: generation.value,
      content: [doc.value, options.value, execution.value],
      view: view.value,
    };
    const before = seen;
    seen = now;
    if (!origin || now.generation !== before.generation) return;
    if (now.content.some((part, index) => part !== before.content[index])) origin.pristine = false;
    rememberInHistory();
    clearTimeout(timer);
    if (doc.peek().length <= SAVE_AT_ONCE) untracked(saveNow);
    else timer = setTimeout(saveNow, PAUSE_MS);
  });

  otherTabs.addEventListener("message", ({ data }) => {
    if (origin && data === origin.id) origin = { ...origin, id: newDraftId() };
  });
  document.addEventListener("visibilitychange", saveIfPending);
  addEventListener("beforeunload", (event) => {
    saveIfPending();
    if (storageFailed && !origin?.pristine) event.preventDefault();
  });
}
