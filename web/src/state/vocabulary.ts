/** What this release of spvlab offers, and the workspace's options in its terms. */
import { computed, signal } from "@preact/signals";
import type { Catalog, Grammar, OptimizeOptions, TargetEnv } from "spvlab";
import { ask, ignoreInterruption } from "../engine/pool.ts";
import type { Step } from "../workspace/format.ts";
import { options } from "./workspace.ts";

export const catalog = signal<Catalog | undefined>(undefined);
export const grammar = signal<Grammar | undefined>(undefined);

export async function loadVocabulary(): Promise<void> {
  if (catalog.peek()) return;
  const loaded = await ask((api) => api.vocabulary()).catch(ignoreInterruption);
  grammar.value = loaded?.grammar;
  catalog.value = loaded?.catalog;
}

export const passSummary = (pass: string) => catalog.value?.passes.find(({ name }) => name === pass)?.summary;

/** The pipeline as a list, whichever way it is chosen. */
export const steps = computed((): Step[] => {
  const { pipeline } = options.value;
  if (Array.isArray(pipeline)) return pipeline;
  return catalog.value?.pipelines[pipeline].map((pass) => ({ pass, enabled: true })) ?? [];
});

/** A stored pipeline may name a pass that this release lacks. It stays in the workspace, and is skipped. */
export const isKnownPass = (pass: string): boolean => passSummary(pass) !== undefined;

export const enabledPasses = computed(() => steps.value.filter(({ enabled }) => enabled).map(({ pass }) => pass));

/** Only what differs from the defaults, as one would write it. `check` is left to state/check.ts. */
export const optimizeOptions = computed((): OptimizeOptions => {
  const { pipeline, targetEnv, fp, specConstants, flags, check: _, ...switches } = options.value;
  return {
    ...(Array.isArray(pipeline) ? { passes: enabledPasses.value.filter(isKnownPass) } : { level: pipeline }),
    ...(targetEnv !== null && { targetEnv: targetEnv as TargetEnv }),
    ...(fp !== "module" && { fp }),
    ...(Object.keys(specConstants).length > 0 && { specConstants }),
    ...Object.fromEntries(Object.entries(switches).filter(([, on]) => on)),
    ...(flags.length > 0 && { flags }),
  };
});
