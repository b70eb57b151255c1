/** Choices that belong to this browser, not to a workspace. */
import { effect, type Signal, signal } from "@preact/signals";
import * as v from "valibot";

type Area = "localStorage" | "sessionStorage";

/** A browser that blocks storage throws at any use of it; a choice then lasts for this visit. */
function withStorage<T>(area: Area, use: (storage: Storage) => T): T | undefined {
  try {
    return use(window[area]);
  } catch {
    return undefined;
  }
}

export const readStored = (area: Area, key: string): unknown =>
  withStorage(area, (storage) => JSON.parse(storage.getItem(key) ?? "null"));

export const writeStored = (area: Area, key: string, value: unknown): void =>
  withStorage(area, (storage) => storage.setItem(key, JSON.stringify(value)));

function preference<T>(key: string, schema: v.GenericSchema<unknown, T>, fallback: T): Signal<T> {
  const value = signal(v.parse(v.fallback(schema, fallback), readStored("localStorage", key)) as T);
  let known = value.peek();
  // Only a choice is stored, so that a default can change.
  value.subscribe((chosen) => chosen !== known && writeStored("localStorage", key, (known = chosen)));
  return value;
}

export const EDITOR_SHARE = { min: 15, max: 70 };

/** The editor's share of the window's width, in percent. */
export const editorShare = preference(
  "spvlab.editorShare",
  v.pipe(v.number(), v.minValue(EDITOR_SHARE.min), v.maxValue(EDITOR_SHARE.max)),
  32,
);

export const theme = preference("spvlab.theme", v.picklist(["system", "light", "dark"]), "system");

effect(() => void (document.documentElement.dataset.theme = theme.value));

const phone = matchMedia("(max-width: 640px)");
export const isPhoneWidth = signal(phone.matches);
phone.addEventListener("change", ({ matches }) => (isPhoneWidth.value = matches));

/** Whether lists of passes leave out those that changed nothing. */
export const hideIdle = preference("spvlab.hideIdle", v.boolean(), true);
