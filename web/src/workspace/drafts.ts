/** Drafts in IndexedDB. The record's shape is a stored format: see docs/permalinks.md. */
import { createStore, del, get, promisifyRequest, values } from "idb-keyval";

export interface Draft {
  id: string;
  name: string;
  /** When it was last edited, in milliseconds since the epoch. */
  savedAt: number;
  /** Whether it began as someone's link. A plain visit never opens on such a draft. */
  fromLink: boolean;
  /** An example as it came. It is dropped when the user moves on. */
  pristine: boolean;
  /** The text of a workspace file, which carries its own version. */
  workspace: string;
}

const store = createStore("spvlab", "drafts");

export const newDraftId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const readDraft = (id: string): Promise<Draft | undefined> => get<Draft>(id, store);

export const deleteDraft = (id: string): Promise<void> => del(id, store);

/** Newest first. */
export async function listDrafts(): Promise<Draft[]> {
  return (await values<Draft>(store)).sort((a, b) => b.savedAt - a.savedAt);
}

export function writeDraft(draft: Draft): Promise<void> {
  return store("readwrite", (drafts) => {
    drafts.put(draft, draft.id);
    // An explicit commit completes even when the page unloads right after.
    drafts.transaction.commit();
    return promisifyRequest(drafts.transaction);
  });
}
