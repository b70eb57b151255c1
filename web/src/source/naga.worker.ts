import { expose } from "comlink";
import start, { compile, translate } from "naga-bindings";
import type { Diagnostic } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { bytesOf } from "../engine/source.ts";
import type { MinorVersion } from "./dialects.ts";
import type { TargetLanguage } from "../workspace/format.ts";

const WASM = new URL("../../naga/dist/spvlab_naga_bg.wasm", import.meta.url);

/** naga throws what is wrong with the input as plain data. An `Error` is a crash. */
function attempt<T>(work: () => T): Outcome<T> {
  try {
    return { value: work(), diagnostics: [] };
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    const problem = typeof thrown === "string" ? { message: thrown } : (thrown as Pick<Diagnostic, "message">);
    return { diagnostics: [{ severity: "error", code: "naga", ...problem }] };
  }
}

const api = {
  start: async () => void (await start({ module_or_path: WASM })),
  compile(source: string, minor: MinorVersion): Outcome<Uint32Array> {
    const { value, diagnostics } = attempt(() => compile(source, minor));
    if (!value) return { diagnostics };
    const warnings = value.warnings.map((warning): Diagnostic => ({ severity: "warning", code: "naga", ...warning }));
    return { value: Uint32Array.from(value.words), diagnostics: warnings };
  },
  translate: (binary: Uint32Array, language: TargetLanguage) => attempt(() => translate(bytesOf(binary), language)),
};

export type NagaApi = typeof api;

expose(api);
