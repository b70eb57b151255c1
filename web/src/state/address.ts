/** What this tab's history remembers, so that a reload, Back and Forward show what was there. */
import { parseView, type View } from "../workspace/format.ts";
import { readStored, writeStored } from "./preferences.ts";

const VIEW_KEY = "spvlab.view";

/** The draft of the present entry. */
export function rememberedDraftId(): string | undefined {
  const id: unknown = history.state?.draft;
  return typeof id === "string" ? id : undefined;
}

export function rememberDraft(id: string, fragment = ""): void {
  if (rememberedDraftId() === id && location.hash === fragment) return;
  history.replaceState({ draft: id }, "", location.pathname + location.search + fragment);
}

/** For a link or another tab's draft, which a look must not write to. Browsers ration changes to the history. */
export function rememberView(id: string, view: View): void {
  writeStored("sessionStorage", VIEW_KEY, { draft: id, view });
}

export function rememberedView(id: string): View | undefined {
  const stored = readStored("sessionStorage", VIEW_KEY) as { draft?: unknown; view?: unknown } | undefined;
  return stored?.draft === id ? parseView(stored.view) : undefined;
}
