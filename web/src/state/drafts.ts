/** The list of drafts: those in storage, those that storage refused, and those that were deleted on this visit. */
import { signal } from "@preact/signals";
import { claimDraft, tabsCanClaim } from "../workspace/claims.ts";
import { deleteDraft, type Draft, listDrafts, newDraftId, readDraft, writeDraft } from "../workspace/drafts.ts";
import { notify } from "./notices.ts";

/** Counts the changes to the stored drafts, by any tab. */
export const draftChanges = signal(0);
/** Drafts that exist only in this tab's memory. */
export const unstored = signal<Draft[]>([]);
export const deleted = signal<Draft[]>([]);

const otherTabs = new BroadcastChannel("spvlab-drafts");
otherTabs.addEventListener("message", () => (draftChanges.value += 1));

function announce(id: string): void {
  otherTabs.postMessage(id);
  draftChanges.value += 1;
}

const without = (drafts: Draft[], id: string) => drafts.filter((draft) => draft.id !== id);

export async function store(draft: Draft): Promise<void> {
  await writeDraft(draft);
  announce(draft.id);
}

/** Deletes for good a draft that this tab has claimed, and that holds no work. */
export async function discard(id: string): Promise<void> {
  await deleteDraft(id);
  announce(id);
}

/** It gets a new id, as another tab may go on with the older text that is stored under its own. */
export function keepInMemory(draft: Draft): void {
  unstored.value = [...unstored.peek(), { ...draft, id: newDraftId() }];
  const advice = "It is under Drafts until this tab closes; to keep it, open it and download the workspace.";
  notify("error", `“${draft.name}” could not be stored. ${advice}`);
}

export function forgetUnstored(id: string): void {
  unstored.value = without(unstored.peek(), id);
}

/** Tries storage again. What it still refuses stays in memory. */
export function storeUnstored(): void {
  for (const draft of unstored.peek()) {
    store(draft).then(
      () => forgetUnstored(draft.id),
      () => {},
    );
  }
}

/** Newest first. */
export async function allDrafts(): Promise<Draft[]> {
  const stored = await listDrafts().catch(() => []);
  return [...unstored.peek(), ...stored].sort((a, b) => b.savedAt - a.savedAt);
}

/** Takes out the draft as it is now, which may be newer than the list on show. */
async function takeOut(id: string): Promise<Draft | undefined> {
  const inMemory = unstored.peek().find((draft) => draft.id === id);
  if (inMemory) return (forgetUnstored(id), inMemory);
  const claim = await claimDraft(id);
  if (!claim && tabsCanClaim) throw new Error("it is open in another tab");
  try {
    const draft = await readDraft(id);
    await discard(id);
    return draft;
  } finally {
    await claim?.release();
  }
}

export async function remove({ id, name }: Draft): Promise<void> {
  try {
    const draft = await takeOut(id);
    if (draft) deleted.value = [...without(deleted.peek(), id), draft];
  } catch (error) {
    notify("error", `“${name}” was not deleted: ${(error as Error).message}.`);
  }
}

export async function restore(draft: Draft): Promise<void> {
  await store(draft).catch(() => keepInMemory(draft));
  deleted.value = without(deleted.peek(), draft.id);
}
