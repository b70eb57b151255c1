/** A compiler in a worker of its own, which starts at the first call and is replaced after a failure. */
import { type Remote, wrap } from "comlink";
import type { Diagnostic } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { Interrupted } from "../engine/pool.ts";
import { type CompilerName, keepCompiler } from "../offline/register.ts";

/** No shader takes this long. Loading has no limit, as a network may be slow. */
const PATIENCE_S = 20;
/** Work that is no longer wanted keeps its worker if it ends within this time. */
const GRACE_MS = 500;

/** The compiler is at fault, not the source. */
class CompilerFailure extends Error {}

const FAILURE_CODE = "compiler.failed";

export const isFailure = (diagnostics: Diagnostic[]): boolean => diagnostics.some(({ code }) => code === FAILURE_CODE);

export function failureAsOutcome(error: unknown): Outcome<never> {
  if (!(error instanceof CompilerFailure)) throw error;
  return { diagnostics: [{ severity: "error", code: FAILURE_CODE, message: error.message }] };
}

interface Running<Api> {
  api: Remote<Api>;
  ready: Promise<unknown>;
  /** Rejects when the worker ends. */
  ended: Promise<never>;
  stop: (reason: Error) => void;
}

function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((done) => (signal.aborted ? done() : signal.addEventListener("abort", () => done())));
}

export class Compiler<Api extends { start: () => Promise<void> }> {
  #running: Running<Api> | undefined;

  constructor(
    readonly name: CompilerName,
    readonly spawn: () => Worker,
  ) {}

  #start(): Running<Api> {
    const worker = this.spawn();
    const api = wrap<Api>(worker);
    let reject: (reason: Error) => void;
    const ended = new Promise<never>((_, rejected) => (reject = rejected));
    const stop = (reason: Error) => {
      if (this.#running?.ended === ended) this.#running = undefined;
      worker.terminate();
      reject(reason);
    };
    const unavailable = () => stop(new CompilerFailure(`${this.name} could not be loaded: check the connection`));
    let isLoaded = false;
    worker.addEventListener("error", ({ message }) => (isLoaded ? stop(this.#crash(message)) : unavailable()));
    const loaded = () => ((isLoaded = true), keepCompiler(this.name));
    const ready = Promise.race([(api as Api).start().then(loaded, unavailable), ended]);
    return { api, ready, ended, stop };
  }

  #crash(cause: string): CompilerFailure {
    return new CompilerFailure(`${this.name} crashed on this input (${cause})`);
  }

  /** Throws a `CompilerFailure`, or `Interrupted` once the signal is aborted. */
  async call<T>(task: (api: Remote<Api>) => Promise<T>, signal: AbortSignal): Promise<T> {
    const { api, ready, ended, stop } = (this.#running ??= this.#start());
    // A download goes on for the next call.
    await Promise.race([ended, ready, aborted(signal)]);
    if (signal.aborted) throw new Interrupted();

    const hung = new CompilerFailure(`${this.name} did not finish within ${PATIENCE_S} seconds, and was stopped`);
    const timers = [setTimeout(stop, PATIENCE_S * 1000, hung)];
    const giveUp = () => timers.push(setTimeout(stop, GRACE_MS, new Interrupted()));
    signal.addEventListener("abort", giveUp);
    try {
      const crashed = (error: unknown) => (stop(this.#crash(String(error))), ended);
      return await Promise.race([ended, task(api).catch(crashed)]);
    } finally {
      signal.removeEventListener("abort", giveUp);
      timers.forEach(clearTimeout);
    }
  }
}
