/** Runs the optimizer after each change. A newer change cancels the older run. */
import type { Text } from "@codemirror/state";
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { proxy } from "comlink";
import type { Diagnostic, OptimizeOptions } from "spvlab";
import { type Engine, ignoreInterruption, lease, onCrash } from "../engine/pool.ts";
import type { Source } from "../engine/source.ts";
import type { Summary } from "../engine/worker.ts";
import { notify, type Report, showProgress } from "./notices.ts";
import { catalog, enabledPasses, loadVocabulary, optimizeOptions } from "./vocabulary.ts";
import { currentSource, doc, generation, options, typingPause } from "./workspace.ts";

export interface Result extends Summary {
  /** The worker that holds the trace. */
  engine: Engine;
  /** What it was made from. */
  doc: Text;
  source: Source;
  options: OptimizeOptions;
}

/** The last good result for the open workspace. */
export const result = signal<Result | undefined>(undefined);
export const status = signal<"running" | "done" | "refused" | "cancelled" | "crashed">("running");
/** What the last finished run found, and in which text. */
export const findings = signal<{ doc?: Text; diagnostics: Diagnostic[] }>({ diagnostics: [] });

const settled = signal(status.peek());
/** Why the result on show is not that of the text and options on show. It holds while the next run is under way. */
export const staleness = computed(() =>
  settled.value === "running" || settled.value === "done" ? null : settled.value,
);

let current = new AbortController();
let queue: Promise<unknown> = Promise.resolve();
let timer: ReturnType<typeof setTimeout> | undefined;
/** One retry after a crash: an input that kills every worker must not start them for ever. */
let mayRetry = true;

function settle(outcome: typeof status.value): void {
  status.value = settled.value = outcome;
}

function show(next: Result | undefined): void {
  const previous = result.peek();
  result.value = next;
  previous?.engine.release();
}

async function run(signal: AbortSignal, report: Report): Promise<void> {
  await loadVocabulary();
  if (signal.aborted || !catalog.peek()) return;
  const made = { doc: doc.peek(), source: currentSource(), options: optimizeOptions.peek() };
  const expected = enabledPasses.peek().length;
  const onPass = proxy((pass: string, index: number) => report(`Running ${pass}`, index / expected));
  const { engine, value: outcome } = await lease((api) => api.trace(made.source, made.options, onPass), signal);
  const { value: summary, diagnostics } = outcome;
  batch(() => {
    findings.value = { doc: made.doc, diagnostics };
    if (summary) show({ ...summary, ...made, engine });
    else engine.release();
    settle(summary ? "done" : "refused");
  });
}

function stop(): void {
  clearTimeout(timer);
  current.abort();
}

function cancel(): void {
  stop();
  settle("cancelled");
}

export function rerun(delay = 0): void {
  stop();
  const { signal } = (current = new AbortController());
  status.value = "running";
  const start = () => showProgress("Validating", cancel, (report) => run(signal, report)).catch(ignoreInterruption);
  timer = setTimeout(() => (queue = queue.then(start, start)), delay);
}

function recover(engine: Engine, cause: string): void {
  const lostResult = engine === result.peek()?.engine;
  if (lostResult) result.value = undefined;
  const needsRun = lostResult || status.peek() === "running";
  if (needsRun && !mayRetry) {
    stop();
    settle("crashed");
    notify("error", `The worker stopped again (${cause}). Your work is safe.`);
    return;
  }
  notify("error", `The worker stopped (${cause}) and was restarted. Your work is safe.`);
  if (needsRun) {
    mayRetry = false;
    rerun();
  }
}

export function startRunning(): void {
  onCrash(recover);
  let seen = { generation: 0, doc: doc.peek() };
  effect(() => {
    const now = { generation: generation.value, doc: doc.value, options: options.value };
    if (now.generation === 0) return;
    untracked(() => {
      const opened = now.generation !== seen.generation;
      if (opened) {
        show(undefined);
        findings.value = { diagnostics: [] };
        settle("running");
      }
      mayRetry = true;
      rerun(!opened && now.doc !== seen.doc ? typingPause() : 0);
      seen = now;
    });
  });
}
