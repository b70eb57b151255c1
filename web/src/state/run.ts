/** Runs the optimizer after each change. A newer change cancels the older run. */
import type { Text } from "@codemirror/state";
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { proxy } from "comlink";
import type { Diagnostic, OptimizeOptions } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { type Engine, ignoreInterruption, keepSpare, type Lease, lease, onCrash } from "../engine/pool.ts";
import { bytesOf, type Source } from "../engine/source.ts";
import type { Summary } from "../engine/worker.ts";
import { failureAsOutcome, isFailure } from "../source/compiler.ts";
import { compile } from "../source/compiling.ts";
import { notify, type Report, showProgress } from "./notices.ts";
import { catalog, enabledPasses, loadVocabulary, optimizeOptions } from "./vocabulary.ts";
import { currentSource, dialect, doc, generation, isSource, name, options, typingPause } from "./workspace.ts";

/** An input that kills every worker must not start them for ever. */
const RETRIES = 2;

export interface Result extends Summary {
  /** Holds the trace. */
  worker: Lease;
  /** What it was made from. */
  name: string;
  doc: Text;
  source: Source;
  options: OptimizeOptions;
}

/** The last good result for the open workspace. */
export const result = signal<Result | undefined>(undefined);
export const status = signal<"running" | "done" | "refused" | "cancelled" | "crashed">("running");

interface Findings {
  doc?: Text;
  options?: OptimizeOptions;
  /** Whether the text is an array of hex, so that only its numbers were read. */
  isArray?: boolean;
  /** What the source compiled to, valid or not. */
  compiled?: Uint8Array;
  diagnostics: Diagnostic[];
}

/** What the last finished run found, in which text and under which options. */
export const findings = signal<Findings>({ diagnostics: [] });

const settled = signal(status.peek());
/** Why the result on show is not that of the text and options on show. It holds while the next run is under way. */
export const staleness = computed(() =>
  settled.value === "running" || settled.value === "done" ? null : settled.value,
);

let current = new AbortController();
let queue: Promise<unknown> = Promise.resolve();
let timer: ReturnType<typeof setTimeout> | undefined;
let retriesLeft = RETRIES;

function settle(outcome: typeof status.value): void {
  status.value = settled.value = outcome;
}

function show(next: Result | undefined): void {
  const previous = result.peek();
  result.value = next;
  previous?.worker.release();
}

/** The editor's text as spvlab takes it. */
async function prepareSource(signal: AbortSignal, report: Report): Promise<Outcome<Source>> {
  const source = currentSource();
  if (!isSource.peek()) return { value: source, diagnostics: [] };
  report("Compiling");
  const { value, diagnostics } = await compile(source.text, dialect.peek(), options.peek().targetEnv, signal).catch(
    failureAsOutcome,
  );
  return { value: value && { ...source, binary: bytesOf(value), isCompiled: true }, diagnostics };
}

async function run(signal: AbortSignal, report: Report): Promise<void> {
  if (signal.aborted) return;
  const [{ value: source, diagnostics: ofCompiler }] = await Promise.all([
    prepareSource(signal, report),
    loadVocabulary(),
  ]);
  if (signal.aborted || !catalog.peek()) return;
  if (!source) {
    return batch(() => {
      findings.value = { doc: doc.peek(), diagnostics: ofCompiler };
      settle(isFailure(ofCompiler) ? "crashed" : "refused");
    });
  }
  const isFirst = !result.peek();
  const made = { name: name.peek(), doc: doc.peek(), source, options: optimizeOptions.peek() };
  // Some passes repeat, so their number is only known from the last run.
  const expected = Math.max(enabledPasses.peek().length, result.peek()?.passes.length ?? 0);
  const onPass = proxy((pass: string, index: number) =>
    report(`Running ${pass}`, index < expected ? index / expected : undefined),
  );
  const { worker, value: outcome } = await lease((api) => api.trace(made.source, made.options, onPass), signal);
  const { value: summary, isArray } = outcome;
  const diagnostics = [...ofCompiler, ...outcome.diagnostics];
  const compiled = source.isCompiled ? source.binary : undefined;
  batch(() => {
    findings.value = { doc: made.doc, options: made.options, isArray, compiled, diagnostics };
    if (summary) show({ ...summary, ...made, worker });
    else worker.release();
    settle(summary ? "done" : "refused");
  });
  if (summary && isFirst) keepSpare();
}

function stop(): void {
  clearTimeout(timer);
  current.abort();
}

export function rerun(delay = 0): void {
  stop();
  const { signal } = (current = new AbortController());
  status.value = "running";
  const start = async () => {
    await showProgress("Validating", signal, run).catch(ignoreInterruption);
    // A newer run or a crash would have aborted the signal, so only Cancel is left.
    if (!signal.aborted && status.peek() === "running") settle("cancelled");
  };
  timer = setTimeout(() => (queue = queue.then(start, start)), delay);
}

function recover(engine: Engine, cause: string): void {
  const lostResult = engine === result.peek()?.worker.engine;
  if (lostResult) result.value = undefined;
  const needsRun = lostResult || status.peek() === "running";
  if (needsRun && retriesLeft === 0) {
    stop();
    settle("crashed");
    notify("error", `The worker stopped again (${cause}). Your work is safe.`);
    return;
  }
  notify("error", `The worker stopped (${cause}) and was restarted. Your work is safe.`);
  if (needsRun) {
    retriesLeft -= 1;
    rerun();
  }
}

export function startRunning(): void {
  onCrash(recover);
  let seen = { generation: 0, doc: doc.peek() };
  effect(() => {
    const now = { generation: generation.value, doc: doc.value, dialect: dialect.value, options: options.value };
    if (now.generation === 0) return;
    untracked(() => {
      const opened = now.generation !== seen.generation;
      if (opened) {
        show(undefined);
        findings.value = { diagnostics: [] };
        settle("running");
      }
      retriesLeft = RETRIES;
      rerun(!opened && now.doc !== seen.doc ? typingPause() : 0);
      seen = now;
    });
  });
}
