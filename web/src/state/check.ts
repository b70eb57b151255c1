/** Checks the result on show by running it, while the Check view is open or "Check each pass" is on. */
import { computed, effect, signal, untracked } from "@preact/signals";
import { proxy } from "comlink";
import type { Verdicts } from "../engine/execution.ts";
import type { Outcome } from "../engine/outcome.ts";
import { ask, ignoreInterruption } from "../engine/pool.ts";
import { showProgress } from "./notices.ts";
import { type Result, result } from "./run.ts";
import { execution, options, tab } from "./workspace.ts";

/** A check competes with the next run for the processor, so it waits until typing pauses. */
const PAUSE_MS = 250;

const finished = signal<{ of: Result; seed: number; outcome: Outcome<Verdicts> | null } | undefined>(undefined);
const seed = computed(() => execution.value.seed);

/** The verdicts for the result on show: undefined until there are some, and null if the check was cut short. */
export const checked = computed(() => {
  const last = finished.value;
  return last && last.of === result.value && last.seed === seed.value ? last.outcome : undefined;
});

const wanted = computed(() => checked.value === undefined && (options.value.check || tab.value === "check"));

export function checkAgain(): void {
  finished.value = undefined;
}

async function check(of: Result, from: number, superseded: AbortSignal): Promise<void> {
  const outcome = await showProgress("Checking", superseded, (signal, report) => {
    const onPass = proxy((pass: string, index: number) => report(`Checking ${pass}`, index / of.passes.length));
    return ask((api) => api.check(of.source, of.options, from, onPass), signal);
  }).catch(ignoreInterruption);
  if (!superseded.aborted) finished.value = { of, seed: from, outcome: outcome ?? null };
}

export function startChecking(): void {
  effect(() => {
    const [of, from] = [result.value, seed.value];
    if (!of || !wanted.value) return;
    const superseded = new AbortController();
    const timer = setTimeout(() => untracked(() => check(of, from, superseded.signal)), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  });
}
