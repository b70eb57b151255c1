/** Choices that belong to this browser, not to a workspace. */
import { effect, type Signal, signal } from "@preact/signals";
import * as v from "valibot";

/** A browser that blocks storage throws at any use of it; the choice then lasts for this visit. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function preference<T>(key: string, schema: v.GenericSchema<unknown, T>, fallback: T): Signal<T> {
  const stored = withStorage((storage) => JSON.parse(storage.getItem(key) ?? "null"));
  const value = signal(v.parse(v.fallback(schema, fallback), stored) as T);
  value.subscribe((chosen) => withStorage((storage) => storage.setItem(key, JSON.stringify(chosen))));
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
export const hideIdle = preference("spvlab.hideIdle", v.boolean(), false);
