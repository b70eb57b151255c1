/** glslang's wasm build. It reports only to the console, so whoever loads it gives the console up for that time. */
import type { Diagnostic } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import type { MinorVersion } from "./dialects.ts";
import { withLineInEachBlock } from "./line-markers.ts";

export type GlslStage = "vertex" | "fragment" | "compute";

const MESSAGE = /^(ERROR|WARNING): (?:\d+:(\d+): )?(?:'(.*?)' : *)?(.*?)\s*$/;
const TALLY = /^\d+ compilation errors|^compilation terminated/;
/** It would move the lines of errors and of the debug information away from the editor's. */
const LINE_DIRECTIVE = /^[ \t]*#[ \t]*line\b.*/gm;

/** Pasted text may bring one along. */
const BYTE_ORDER_MARK = /^\ufeff/;

/** Without one, glslang takes the source for GLSL ES 1.00, and complains of that. */
const NO_VERSION: Diagnostic = {
  severity: "error",
  code: "glslang",
  message: "there is no `#version` line: start with `#version 450`",
  line: 1,
};

function diagnosticsOf(log: string[], source: string): Diagnostic[] {
  const lines = source.split("\n");
  return log.flatMap((entry): Diagnostic[] => {
    const [, kind, number, token, text] = MESSAGE.exec(entry) ?? [];
    if (!kind || TALLY.test(text)) return [];
    const line = Number(number) || undefined;
    // glslang gives no column, but a token that the line has once is as good.
    const around = token && line ? (lines[line - 1]?.split(token) ?? []) : [];
    const place = around.length === 2 && { column: [...around[0]].length + 1, length: [...token].length };
    const message = token ? `\`${token}\`: ${text}` : text;
    return [{ severity: kind === "ERROR" ? "error" : "warning", code: "glslang", message, line, ...place }];
  });
}

export async function loadGlslang() {
  let log: string[] = [];
  const { log: print, warn } = console;
  console.log = console.warn = (entry: string) => void log.push(entry);
  // It takes hold of the two functions as it starts.
  const starting = import("@webgpu/glslang/dist/web-devel-onefile/glslang.js").then(({ default: start }) => start());
  const glslang = await starting.finally(() => Object.assign(console, { log: print, warn }));

  return (source: string, stage: GlslStage, minor: MinorVersion): Outcome<Uint32Array> => {
    if (!/#\s*version\b/.test(source)) return { diagnostics: [NO_VERSION] };
    log = [];
    try {
      const text = source.replace(BYTE_ORDER_MARK, "").replace(LINE_DIRECTIVE, "");
      const value = withLineInEachBlock(glslang.compileGLSL(text, stage, true, `1.${minor}`));
      return { value, diagnostics: diagnosticsOf(log, source) };
    } catch (error) {
      const diagnostics = diagnosticsOf(log, source);
      if (error instanceof WebAssembly.RuntimeError || diagnostics.length === 0) throw error;
      return { diagnostics };
    }
  };
}
