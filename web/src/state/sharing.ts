/** Links, downloads and the clipboard. */
import { signal } from "@preact/signals";
import { ignoreInterruption } from "../engine/pool.ts";
import type { StageRange } from "../engine/stages.ts";
import { serializeWorkspace } from "../workspace/format.ts";
import { CHAT_LINK_LENGTH, encodeFragment } from "../workspace/permalink.ts";
import { notify } from "./notices.ts";
import type { Result } from "./run.ts";
import { notation } from "./selection.ts";
import { currentWorkspace, stemOf } from "./workspace.ts";

/** Set when Share meets a workspace that is too large. `link` is null when not even a browser would take it. */
export const oversized = signal<{ link: string | null } | null>(null);
/** Text that the browser refused to put on the clipboard, for the user to copy. */
export const uncopied = signal<string | null>(null);

export async function copy(text: string, confirmation: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify("done", confirmation);
  } catch {
    uncopied.value = text;
  }
}

export const copyLink = (link: string) => copy(link, "Link copied. It holds the module, the options and this view.");

export async function share(): Promise<void> {
  const fragment = await encodeFragment(currentWorkspace());
  const link = fragment && new URL(fragment, location.href).href;
  if (link && link.length <= CHAT_LINK_LENGTH) await copyLink(link);
  else oversized.value = { link };
}

function download(name: string, content: string | Uint32Array): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadWorkspace(): void {
  const workspace = currentWorkspace();
  download(`${stemOf(workspace.name)}.spvlab.json`, serializeWorkspace(workspace));
}

export type StageFormat = "spv" | "spvasm" | "diff";

export async function downloadStage(shown: Result, range: StageRange, format: StageFormat): Promise<void> {
  const { worker, passes, name } = shown;
  const { from, to } = range;
  const suffix = from === 0 && to === passes.length ? ".opt" : to === 0 ? "" : `.${to}-${passes[to - 1].name}`;
  const content = await worker
    .call<string | Uint32Array>((api) => {
      if (format === "diff") return api.patch({ ...range, notation: notation.peek() });
      return format === "spv" ? api.binary(to) : api.assembly(to);
    })
    .catch(ignoreInterruption);
  if (content !== undefined) download(`${stemOf(name)}${suffix}.${format}`, content);
}
