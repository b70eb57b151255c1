import type { Diagnostic, SpvlabError } from "spvlab";

/** A value, or the diagnostics that say why there is none. A thrown error would lose them on its way to the page. */
export interface Outcome<T> {
  value?: T;
  diagnostics: Diagnostic[];
}

const isSpvlabError = (error: unknown): error is SpvlabError => error instanceof Error && error.name === "SpvlabError";

export function attempt<T>(work: () => T): Outcome<T> {
  try {
    return { value: work(), diagnostics: [] };
  } catch (error) {
    if (!isSpvlabError(error) || error.kind === "internal") throw error;
    return { diagnostics: error.diagnostics };
  }
}
