/** Source to SPIR-V. */
import type { Outcome } from "../engine/outcome.ts";
import { FIRST_EXAMPLE, FIRST_EXAMPLE_BINARY } from "../examples/index.ts";
import { GLSLANG_STAGES } from "./commands.ts";
import { Compiler } from "./compiler.ts";
import { type Dialect, detectDialect, LANGUAGES, type MinorVersion, minorVersionFor, STAGES } from "./dialects.ts";
import type { GlslangApi } from "./glslang.worker.ts";
import type { NagaApi } from "./naga.worker.ts";

export const spawnNaga = () => new Worker(new URL("./naga.worker.ts", import.meta.url), { type: "module" });
const spawnGlslang = () => new Worker(new URL("./glslang.worker.ts", import.meta.url), { type: "module" });

const naga = new Compiler<NagaApi>("naga", spawnNaga);
const glslang = new Compiler<GlslangApi>("glslang", spawnGlslang);

const keyOf = (text: string, dialect: Dialect | undefined, minor: MinorVersion) =>
  `${dialect?.language} ${dialect?.stage} ${minor} ${text}`;

/** The first example comes compiled, so that a visit fetches no compiler before it needs one. */
const firstExample = keyOf(
  FIRST_EXAMPLE.text,
  detectDialect(FIRST_EXAMPLE.text, FIRST_EXAMPLE.file),
  minorVersionFor(null),
);
/** A change of options compiles nothing. */
let last: { key: string; outcome: Outcome<Uint32Array> } | undefined;

const refusal = (message: string) => ({ diagnostics: [{ severity: "error" as const, code: "compiler", message }] });

async function compileAnew(text: string, { language, stage }: Dialect, minor: MinorVersion, signal: AbortSignal) {
  if (language === "wgsl") return naga.call((api) => api.compile(text, minor), signal);
  if (language !== "glsl") return refusal(`no compiler of ${LANGUAGES[language]} runs in a browser`);
  const known = GLSLANG_STAGES[stage];
  if (!known) return refusal(`glslang's build for browsers lacks the stage “${STAGES[stage]}”`);
  return glslang.call((api) => api.compile(text, known, minor), signal);
}

export async function compile(
  text: string,
  dialect: Dialect,
  targetEnv: string | null,
  signal: AbortSignal,
): Promise<Outcome<Uint32Array>> {
  const minor = minorVersionFor(targetEnv);
  const key = keyOf(text, dialect, minor);
  if (key === firstExample) return { value: Uint32Array.from(FIRST_EXAMPLE_BINARY), diagnostics: [] };
  if (text.trim() === "") return { diagnostics: [] };
  if (last?.key !== key) last = { key, outcome: await compileAnew(text, dialect, minor, signal) };
  return last.outcome;
}
