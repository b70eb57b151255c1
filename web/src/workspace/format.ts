/**
 * The workspace: everything that a link, a workspace file or a draft holds. docs/permalinks.md is its specification.
 *
 * What was stored once must open for ever. So a new field gets a default, passes are stored by name and never by
 * position, and what an older page would misread takes a new version. Version 1 is version 2 at its defaults.
 */
import { Base64 } from "js-base64";
import * as v from "valibot";
import { ASSEMBLY, type Dialect, type Language, LANGUAGES, type ShaderStage, STAGES } from "../source/dialects.ts";

export const FORMAT_VERSION = 2;
const FORMAT_NAME = "spvlab-workspace";

export const TABS = [
  "diff",
  "text",
  "source",
  "picture",
  "graph",
  "remarks",
  "size",
  "check",
  "interface",
  "compare",
  "command",
] as const;
export const TARGET_LANGUAGES = ["wgsl", "glsl", "msl", "hlsl"] as const;
export const FP_MODES = ["module", "strict", "fast"] as const;

const Binary = v.pipe(
  v.string(),
  v.check((text) => Base64.isValid(text)),
  v.transform((text): Uint8Array => Base64.toUint8Array(text)),
);
const Input = v.union([v.object({ text: v.string() }), v.object({ binary: Binary })]);
const OtherModule = v.object({ name: v.string(), binary: Binary });
const Layout = v.picklist(["split", "unified"]);
const Step = v.object({ pass: v.string(), enabled: v.optional(v.boolean(), true) });
const Switch = v.optional(v.boolean(), false);
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const Options = v.object({
  pipeline: v.optional(v.union([v.picklist(["O", "Os"]), v.array(Step)]), "O"),
  goal: v.optional(v.picklist(["speed", "size"]), "speed"),
  setAside: v.optional(v.nullable(v.array(Step)), null),
  targetEnv: v.optional(v.nullable(v.string()), null),
  fp: v.optional(v.picklist(FP_MODES), "module"),
  preserveBindings: Switch,
  preserveInterface: Switch,
  preserveSpecConstants: Switch,
  specConstants: v.optional(v.record(v.pipe(v.string(), v.digits()), v.string()), {}),
  freezeSpecConstants: Switch,
  check: Switch,
  disabled: v.optional(v.array(v.string()), []),
  flags: v.optional(v.array(v.string()), []),
});

const Execution = v.object({
  seed: v.optional(Count, 0),
  inputs: v.optional(v.string(), ""),
  uniforms: v.optional(v.record(v.string(), v.string()), {}),
});

const RemarkFilter = v.object({
  show: v.optional(v.picklist(["all", "fired", "missed"]), "all"),
  text: v.optional(v.string(), ""),
});

const View = v.object({
  tab: v.optional(v.fallback(v.picklist(TABS), "diff"), "diff"),
  pass: v.optional(v.nullable(v.object({ name: v.string(), occurrence: v.optional(Count, 0) })), null),
  notation: v.optional(v.nullable(v.picklist(["code", "assembly"])), null),
  layout: v.optional(Layout, "split"),
  codeLayout: v.optional(Layout, "unified"),
  unfolded: Switch,
  function: v.optional(v.nullable(v.string()), null),
  remarks: v.optional(RemarkFilter, {}),
  unit: v.optional(v.picklist(["instructions", "bytes", "estimatedCost"]), "instructions"),
  entry: v.optional(v.nullable(v.string()), null),
  target: v.optional(v.picklist(TARGET_LANGUAGES), "wgsl"),
  optimizesOther: Switch,
});

const Envelope = v.object({ format: v.literal(FORMAT_NAME), version: v.pipe(Count, v.minValue(1)) });

const Workspace = v.object({
  name: v.optional(v.string(), "module.spvasm"),
  input: Input,
  language: v.optional(v.picklist(Object.keys(LANGUAGES) as Language[]), ASSEMBLY.language),
  stage: v.optional(v.picklist(Object.keys(STAGES) as ShaderStage[]), ASSEMBLY.stage),
  other: v.optional(v.nullable(OtherModule), null),
  options: v.optional(Options, {}),
  execution: v.optional(Execution, {}),
  view: v.optional(View, {}),
});

export type Workspace = v.InferOutput<typeof Workspace>;
export type Input = Workspace["input"];
export type Options = Workspace["options"];
export type Execution = Workspace["execution"];
export type View = Workspace["view"];
export type Step = v.InferOutput<typeof Step>;
export type OtherModule = v.InferOutput<typeof OtherModule>;
export type Tab = View["tab"];
export type Notation = NonNullable<View["notation"]>;
export type TargetLanguage = View["target"];

/** Stored data that cannot be opened. The message completes "This link…" or "This file…". */
export class UnreadableError extends Error {}

export function refuseNewer(version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new UnreadableError(
    `was made by a newer spvlab (format ${version}; this page reads up to ${FORMAT_VERSION}). Reload this page to update it, and try again.`,
  );
}

export interface Preset {
  options?: Partial<Options>;
  execution?: Partial<Execution>;
  view?: Partial<View>;
}

/** A workspace with every field but these at its default. */
export function newWorkspace(name: string, input: Input, fields: Preset & Partial<Dialect> = {}): Workspace {
  return { ...v.parse(Workspace, { name, input: { text: "" }, ...fields }), input };
}

export const parseView = (stored: unknown): View | undefined =>
  v.parse(v.fallback(v.optional(View), undefined), stored);

export function serializeWorkspace({ input, other, ...rest }: Workspace): string {
  const modules = {
    input: "binary" in input ? { binary: Base64.fromUint8Array(input.binary) } : { text: input.text },
    other: other && { ...other, binary: Base64.fromUint8Array(other.binary) },
  };
  return JSON.stringify({ format: FORMAT_NAME, version: FORMAT_VERSION, ...rest, ...modules });
}

export function parseWorkspace(json: string): Workspace {
  const data = v.safeParse(v.pipe(v.string(), v.parseJson()), json);
  if (!data.success) throw new UnreadableError("is cut off or damaged.");
  const envelope = v.safeParse(Envelope, data.output);
  if (!envelope.success) throw new UnreadableError("does not hold a spvlab workspace.");
  refuseNewer(envelope.output.version);
  const workspace = v.safeParse(Workspace, data.output);
  if (workspace.success)
    return "binary" in workspace.output.input ? { ...workspace.output, ...ASSEMBLY } : workspace.output;
  throw new UnreadableError(`is damaged: its field "${v.getDotPath(workspace.issues[0])}" is not valid.`);
}
