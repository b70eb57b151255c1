// The one wasm instance: loading it, and keeping it usable whatever a call does.
import instantiate, { __wbg_reset_state as resetInstance, initSync } from "spvlab-bindings";
import { type Failure, plainError, toError } from "./errors.js";
import type { WasmSource } from "./types.js";

let loaded = false;
let loading: Promise<void> | undefined;
/** How many calls are under way. */
let depth = 0;
let readWasm: (() => Uint8Array) | undefined;

/** For hosts that can read the wasm synchronously: the first call then loads it. */
export function loadOnDemand(read: () => Uint8Array): void {
  readWasm = read;
}

/** Calls at the same time share one load. After a failure, the next call tries again. */
export function load(source: () => WasmSource | Promise<WasmSource>): Promise<void> {
  if (loaded) return Promise.resolve();
  loading ??= Promise.resolve()
    .then(() => instantiate({ module_or_path: source() }))
    .then(
      () => void (loaded = true),
      (cause) => {
        loading = undefined;
        throw plainError("usage", `spvlab.wasm could not be loaded: ${cause}`, { cause });
      },
    );
  return loading;
}

/** Runs `work`, which calls the wasm, and makes whatever that throws a `SpvlabError`. */
export function call<Result>(work: () => Result): Result {
  if (!loaded) {
    if (!readWasm) throw plainError("usage", "spvlab is not loaded yet: `await init()` first");
    initSync({ module: readWasm() });
    loaded = true;
  }
  depth += 1;
  try {
    return work();
  } catch (thrown) {
    if (isFailure(thrown)) throw thrown instanceof Error ? thrown : toError(thrown);
    // A trap leaves the wasm's stack and heap half-way through a call, so the instance is replaced.
    resetInstance();
    throw plainError("internal", `spvlab ran out of memory, or met a bug of its own: ${thrown}`, { cause: thrown });
  } finally {
    depth -= 1;
  }
}

/** Wasm memory never shrinks, so this replaces the instance, unless a call that called back is still using it. */
export function releaseMemory(): void {
  if (depth === 0) resetInstance();
}

function isFailure(thrown: unknown): thrown is Failure {
  return typeof thrown === "object" && thrown !== null && "diagnostics" in thrown;
}
