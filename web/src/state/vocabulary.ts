/** What this release of spvlab offers, and the workspace's options in its terms. */
import { computed, signal } from "@preact/signals";
import type { Catalog, Grammar, OptimizeOptions, TargetEnv } from "spvlab";
import { ask, ignoreInterruption } from "../engine/pool.ts";
import { options } from "./workspace.ts";

export const catalog = signal<Catalog | undefined>(undefined);
export const grammar = signal<Grammar | undefined>(undefined);

let loading: Promise<void> | undefined;

/** Loads it once. If the worker fails, the next call tries again. */
export function loadVocabulary(): Promise<void> {
  loading ??= ask((api) => api.vocabulary()).then(
    (loaded) => {
      grammar.value = loaded.grammar;
      catalog.value = loaded.catalog;
    },
    (error) => (loading = ignoreInterruption(error)),
  );
  return loading;
}

export const passSummary = (pass: string) => catalog.value?.passes.find(({ name }) => name === pass)?.summary;

/** A stored pipeline may name a pass that this release lacks. It stays in the workspace, and is skipped. */
export const isKnownPass = (pass: string): boolean => passSummary(pass) !== undefined;

export const enabledPasses = computed(() => {
  const { pipeline } = options.value;
  if (!Array.isArray(pipeline)) return catalog.value?.pipelines[pipeline] ?? [];
  return pipeline.filter(({ enabled }) => enabled).map(({ pass }) => pass);
});

const SWITCHES = ["preserveBindings", "preserveInterface", "preserveSpecConstants", "freezeSpecConstants"] as const;

/** Only what differs from the defaults, as one would write it. `check` is left to state/check.ts. */
export const optimizeOptions = computed((): OptimizeOptions => {
  const { pipeline, goal, targetEnv, fp, specConstants, disabled, flags } = options.value;
  // As with passes, a stored name that this release lacks is skipped.
  const disable = disabled.filter((rule) => catalog.value?.switches.includes(rule));
  return {
    ...(Array.isArray(pipeline) ? { passes: enabledPasses.value.filter(isKnownPass) } : { level: pipeline }),
    ...(Array.isArray(pipeline) && goal !== "speed" && { goal }),
    ...(targetEnv !== null && { targetEnv: targetEnv as TargetEnv }),
    ...(fp !== "module" && { fp }),
    ...(Object.keys(specConstants).length > 0 && { specConstants }),
    ...Object.fromEntries(SWITCHES.filter((key) => options.value[key]).map((key) => [key, true])),
    ...(disable.length > 0 && { disable }),
    ...(flags.length > 0 && { flags }),
  };
});
