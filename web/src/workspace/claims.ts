/**
 * The right to write a draft, which one tab holds at a time. A tab claims a draft before it reads it, so it never
 * writes over text that it has not seen. The browser frees the claims of a tab that closes or crashes.
 */
import { newDraftId } from "./drafts.ts";

export interface Claim {
  id: string;
  /** Resolves once the draft can be claimed again. */
  release: () => Promise<void>;
}

/** Only secure contexts have locks. Elsewhere no stored draft can be claimed, so each visit's edits go into a copy. */
export const tabsCanClaim = "locks" in navigator;

/** The claim, unless another tab has it. */
export function claimDraft(id: string): Promise<Claim | undefined> {
  if (!tabsCanClaim) return Promise.resolve(undefined);
  return new Promise((answer) => {
    const hold = (lock: Lock | null) =>
      lock && new Promise<void>((free) => answer({ id, release: () => (free(), ended) }));
    // This ends without an answer when the lock is taken, or when the browser blocks storage.
    const unclaimed = () => answer(undefined);
    const ended = navigator.locks.request(`spvlab draft ${id}`, { ifAvailable: true }, hold).then(unclaimed, unclaimed);
  });
}

/** No other tab knows a new id, so it can be written at once. */
export function claimNewDraft(): Claim {
  const id = newDraftId();
  const granted = claimDraft(id);
  return { id, release: async () => (await granted)?.release() };
}
