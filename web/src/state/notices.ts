/** Messages to the user, and work that takes long enough to show. */
import { signal } from "@preact/signals";

const CONFIRMATION_MS = 4000;

export interface Notice {
  /** A `"done"` notice goes by itself; an error, also when another module opens. */
  kind: "done" | "info" | "error";
  text: string;
  action?: { label: string; run: () => void };
}

export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.peek().filter((other) => other !== notice);
}

export function clearErrors(): void {
  notices.value = notices.peek().filter(({ kind }) => kind !== "error");
}

export function notify(kind: Notice["kind"], text: string, action?: Notice["action"]): void {
  const notice = { kind, text, action };
  notices.value = [
    ...notices
      .peek()
      .filter((other) => other.text !== text)
      .slice(-2),
    notice,
  ];
  if (kind === "done") setTimeout(() => dismiss(notice), CONFIRMATION_MS);
}

export interface Activity {
  label: string;
  /** From 0 to 1, where it is known. */
  fraction?: number;
  cancel: () => void;
}

export const activities = signal<ReadonlyMap<symbol, Activity>>(new Map());

export type Report = (label: string, fraction?: number) => void;

/** Shows progress and a Cancel button while `work` lasts. Its signal is aborted by that button, or by `superseded`. */
export async function showProgress<T>(
  label: string,
  superseded: AbortSignal,
  work: (signal: AbortSignal, report: Report) => Promise<T>,
): Promise<T> {
  const key = Symbol();
  const cancelled = new AbortController();
  const show: Report = (text, fraction) => {
    activities.value = new Map(activities.peek()).set(key, { label: text, fraction, cancel: () => cancelled.abort() });
  };
  show(label);
  // A worker's report can arrive after its result.
  const report: Report = (...progress) => void (activities.peek().has(key) && show(...progress));
  try {
    return await work(AbortSignal.any([superseded, cancelled.signal]), report);
  } finally {
    activities.value = new Map([...activities.peek()].filter(([other]) => other !== key));
  }
}
