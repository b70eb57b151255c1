/** Keeps the open workspace in a draft. A tab writes only a draft that it has claimed; other edits go into a copy. */
import { batch, effect, signal, untracked } from "@preact/signals";
import type { Source } from "../engine/source.ts";
import { type Claim, claimDraft, claimNewDraft } from "../workspace/claims.ts";
import type { Draft } from "../workspace/drafts.ts";
import { serializeWorkspace, type Workspace } from "../workspace/format.ts";
import { rememberDraft, rememberView } from "./address.ts";
import { discard, keepInMemory, store, storeUnstored, unstored } from "./drafts.ts";
import { notify } from "./notices.ts";
import {
  currentWorkspace,
  dialect,
  doc,
  execution,
  generation,
  options,
  other,
  setWorkspace,
  view,
} from "./workspace.ts";

/** Text up to this length is saved at every change; longer text, at a pause. */
const SAVE_AT_ONCE = 300_000;
const PAUSE_MS = 1500;

/** Where the open workspace came from, and where it is kept. */
export interface Origin extends Pick<Draft, "id" | "fromLink" | "pristine" | "savedAt"> {
  /** Absent while the tab only looks: at a link, or at a draft that another tab has open. */
  claim?: Claim;
  /** The link, which stays in the address bar until the first edit. */
  fragment?: string;
}

let origin: Origin | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
/** The last write of the open draft. It gives the record if storage refused it. */
let lastWrite: Promise<Draft | undefined> = Promise.resolve(undefined);
/** Ends when the drafts that were left are written and free. */
let leaving: Promise<unknown> = Promise.resolve();

/** Whether the open workspace holds work that storage has refused. */
export const unsaved = signal(false);

export const openDraftId = (): string | undefined => origin?.id;
export const isClaimed = (id: string): boolean => origin?.claim?.id === id;

export function newOrigin(traits: Partial<Pick<Draft, "fromLink" | "pristine">> = {}): Origin {
  const claim = claimNewDraft();
  return { id: claim.id, claim, fromLink: false, pristine: false, savedAt: Date.now(), ...traits };
}

/** A draft that this tab has just left is not another tab's. */
export const claimStored = (id: string): Promise<Claim | undefined> => leaving.then(() => claimDraft(id));

export function showInAddress(): void {
  if (origin) rememberDraft(origin.id, origin.fragment);
}

export function save(): void {
  clearTimeout(timer);
  timer = undefined;
  if (!origin?.claim) return;
  const { id, fromLink, pristine, savedAt } = origin;
  const workspace = currentWorkspace();
  const draft = { id, name: workspace.name, savedAt, fromLink, pristine, workspace: serializeWorkspace(workspace) };
  const succeed = () => {
    if (id === origin?.id) unsaved.value = false;
    storeUnstored();
    return undefined;
  };
  const fail = ({ message }: Error) => {
    if (id !== origin?.id || pristine || unsaved.peek()) return draft;
    unsaved.value = true;
    notify("error", `The browser will not store your draft (${message}). To keep it, download the workspace.`);
    return draft;
  };
  lastWrite = store(draft).then(succeed, fail);
}

/** Gives a draft to a workspace that has been only looked at, such as a link. */
export function keepAsDraft(): void {
  if (!origin || origin.claim) return;
  moveTo(newOrigin({ fromLink: origin.fromLink }), "keep");
  save();
}

export function saveIfPending(): void {
  if (timer !== undefined) save();
}

/** What becomes of the draft that is left. An untouched example is kept only while Back can lead to it. */
export type Parting = "keep" | "keep if edited" | "discard";

async function part({ id, claim, pristine }: Origin, written: typeof lastWrite, parting: Parting): Promise<void> {
  if (!claim) return;
  const refused = await written;
  // A record that stays behind because storage fails is only clutter.
  if (parting === "discard" || (parting === "keep if edited" && pristine)) await discard(id).catch(() => {});
  else if (refused && !pristine) keepInMemory(refused);
  await claim.release();
}

/** From here on, changes go to `next`. */
export function moveTo(next: Origin, parting: Parting): void {
  saveIfPending();
  if (origin) leaving = Promise.all([leaving, part(origin, lastWrite, parting)]);
  origin = next;
  lastWrite = Promise.resolve(undefined);
  unsaved.value = false;
  showInAddress();
}

export function switchTo(workspace: Workspace, source: Source, next: Origin, parting: Parting): void {
  batch(() => {
    moveTo(next, parting);
    setWorkspace(workspace, source);
  });
}

function saveSoon(): void {
  clearTimeout(timer);
  if (doc.peek().length <= SAVE_AT_ONCE) save();
  else timer = setTimeout(save, PAUSE_MS);
}

function afterEdit(edited: Origin): void {
  if (edited.claim) {
    origin = { ...edited, pristine: false, savedAt: Date.now() };
  } else {
    moveTo(newOrigin({ fromLink: edited.fromLink }), "keep");
    if (!edited.fragment) notify("done", "Another tab may be using this draft, so your changes go into a copy.");
  }
  saveSoon();
}

function afterLook({ id, claim }: Origin): void {
  if (claim) saveSoon();
  else rememberView(id, view.peek());
}

export function startSaving(): void {
  let seen: { generation: number; content: unknown[] } = { generation: 0, content: [] };
  effect(() => {
    const now = {
      generation: generation.value,
      content: [doc.value, dialect.value, other.value, options.value, execution.value],
      view: view.value,
    };
    const [before, open] = [seen, origin];
    seen = now;
    if (!open || now.generation !== before.generation) return;
    const isEdit = now.content.some((value, index) => value !== before.content[index]);
    untracked(() => (isEdit ? afterEdit(open) : afterLook(open)));
  });

  document.addEventListener("visibilitychange", saveIfPending);
  addEventListener("beforeunload", (event) => {
    saveIfPending();
    if (unsaved.peek() || unstored.peek().length > 0) event.preventDefault();
  });
}
