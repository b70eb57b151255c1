/** SPIR-V to source. */
import type { Diagnostic, MovedBinding, OptimizeOptions } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { ask } from "../engine/pool.ts";
import type { TargetLanguage } from "../workspace/format.ts";
import { Compiler, failureAsOutcome, isFailure } from "./compiler.ts";
import { spawnNaga } from "./compiling.ts";
import type { NagaApi } from "./naga.worker.ts";

/** Not the one that compiles, which a crash or a cancellation here would take along. */
const naga = new Compiler<NagaApi>("naga", spawnNaga);

export interface Translation extends Outcome<string> {
  /** Present if naga took the module only after `--for-webgpu`. */
  preparation?: { diagnostics: Diagnostic[]; movedBindings?: MovedBinding[] };
}

export async function translate(
  binary: Uint32Array,
  language: TargetLanguage,
  options: OptimizeOptions,
  signal: AbortSignal,
): Promise<Translation> {
  const attempt = (words: Uint32Array) =>
    naga.call((api) => api.translate(words, language), signal).catch(failureAsOutcome);
  const direct = await attempt(binary);
  if (direct.value !== undefined || isFailure(direct.diagnostics)) return direct;
  const { value: prepared } = await ask((api) => api.prepareForNaga(binary, options), signal);
  if (!prepared) return direct;
  const { binary: words, diagnostics, movedBindings } = prepared;
  return { ...(await attempt(words)), preparation: { diagnostics, movedBindings } };
}
