/**
 * Workers that run spvlab. A call into wasm cannot be interrupted, so work is cancelled by ending its worker; that is
 * why the result on show, the next run and a check each have a worker to themselves.
 */
import { type Remote, wrap } from "comlink";
import type { EngineApi } from "./worker.ts";

export type Api = Remote<EngineApi>;
export type Task<T> = (api: Api) => Promise<T>;

/** Cancelled work that ends within this time keeps its worker, which is cheaper than starting another. */
const GRACE_MS = 80;
const MAX_IDLE = 2;

/** How a call ends when it was cancelled or its worker died. A death is reported once, to `onCrash`. */
export class Interrupted extends Error {}

const idle = new Set<Engine>();
const crashListeners: ((engine: Engine, cause: string) => void)[] = [];

export function onCrash(listener: (engine: Engine, cause: string) => void): void {
  crashListeners.push(listener);
}

export class Engine {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #api = wrap<EngineApi>(this.#worker);
  readonly #waiting = new Set<(error: Error) => void>();
  #ended = false;
  readonly ready: Promise<void>;

  constructor() {
    this.#worker.addEventListener("error", (event) => this.#crash(event.message ?? "its script did not load"));
    this.ready = this.call((api) => api.start()).then((lock) => {
      // A worker that the browser ends sends no event, but its lock comes free.
      if (lock) void navigator.locks?.request(lock, () => this.#crash("it was ended"));
    });
  }

  /** The worker returns the faults of a module as values, so whatever it throws leaves it unfit for more. */
  call<T>(task: Task<T>): Promise<T> {
    if (this.#ended) return Promise.reject(new Interrupted());
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      task(this.#api)
        .then(resolve, (error: Error) => this.#crash(error.message))
        .finally(() => this.#waiting.delete(reject));
    });
  }

  /** Offers the worker for other work. */
  release(): void {
    const keepOrEnd = (reusable: boolean) => (reusable && idle.size < MAX_IDLE ? void idle.add(this) : this.end());
    this.call((api) => api.reset()).then(keepOrEnd, ignoreInterruption);
  }

  end(): void {
    this.#ended = true;
    idle.delete(this);
    this.#worker.terminate();
    for (const reject of this.#waiting) reject(new Interrupted());
  }

  #crash(cause: string): void {
    if (this.#ended) return;
    this.end();
    // Whatever ended this one may have reached those too.
    for (const spare of idle) spare.end();
    for (const listener of crashListeners) listener(this, cause);
  }
}

export function ignoreInterruption(error: unknown): undefined {
  if (!(error instanceof Interrupted)) throw error;
  return undefined;
}

/** The sole use of a worker, and of the trace that it holds, until `release`. */
export class Lease {
  #released = false;

  constructor(readonly engine: Engine) {}

  /** A view may ask once more before it learns of a newer result; by then the worker may hold another trace. */
  call<T>(task: Task<T>): Promise<T> {
    return this.#released ? Promise.reject(new Interrupted()) : this.engine.call(task);
  }

  release(): void {
    this.#released = true;
    this.engine.release();
  }
}

/** Starts a worker ahead of need, so that the next edit does not wait for one. */
export function keepSpare(): void {
  if (idle.size > 0) return;
  const spare = new Engine();
  spare.ready.catch(ignoreInterruption);
  idle.add(spare);
}

/** Runs a task on a worker of its own, which the caller must release. */
export async function lease<T>(task: Task<T>, signal?: AbortSignal): Promise<{ worker: Lease; value: T }> {
  const [engine = new Engine()] = idle;
  idle.delete(engine);
  await engine.ready;
  if (!signal?.aborted) {
    let deadline: ReturnType<typeof setTimeout> | undefined;
    const cancel = () => (deadline = setTimeout(() => engine.end(), GRACE_MS));
    signal?.addEventListener("abort", cancel);
    const value = await engine.call(task);
    signal?.removeEventListener("abort", cancel);
    clearTimeout(deadline);
    if (!signal?.aborted) return { worker: new Lease(engine), value };
  }
  engine.release();
  throw new Interrupted();
}

export async function ask<T>(task: Task<T>, signal?: AbortSignal): Promise<T> {
  const { worker, value } = await lease(task, signal);
  worker.release();
  return value;
}
