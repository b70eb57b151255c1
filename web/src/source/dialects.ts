/** The languages that the editor takes, and how to tell which one a text is in. */

export const LANGUAGES = { spirv: "SPIR-V", glsl: "GLSL", wgsl: "WGSL", hlsl: "HLSL", slang: "Slang" };

/** By the extension that glslang knows each by. */
export const STAGES = {
  vert: "Vertex",
  frag: "Fragment",
  comp: "Compute",
  geom: "Geometry",
  tesc: "Tess. control",
  tese: "Tess. evaluation",
  task: "Task",
  mesh: "Mesh",
  rgen: "Ray generation",
  rint: "Intersection",
  rahit: "Any hit",
  rchit: "Closest hit",
  rmiss: "Miss",
  rcall: "Callable",
};

export type Language = keyof typeof LANGUAGES;
export type ShaderStage = keyof typeof STAGES;

export interface Dialect {
  language: Language;
  /** It counts only where `needsStage`. */
  stage: ShaderStage;
}

export const ASSEMBLY: Dialect = { language: "spirv", stage: "frag" };

/** The others name the stage in their text. */
export const needsStage = (language: Language): boolean => language === "glsl" || language === "hlsl";

export function extensionOf({ language, stage }: Dialect): string {
  return language === "spirv" ? "spvasm" : language === "glsl" ? stage : language;
}

export type MinorVersion = 0 | 3;

/** Source compiles to SPIR-V 1.3, which has subgroups, unless the target is too old for that. */
export const minorVersionFor = (targetEnv: string | null): MinorVersion =>
  /^(spv1\.[0-2]|vulkan1\.0|open)/.test(targetEnv ?? "") ? 0 : 3;

/** How much of a text is searched for marks. */
export const SAMPLE_LENGTH = 64 << 10;

/** An instruction, or the magic number as a word or as bytes. */
const SPIRV = /\bOp(Capability|MemoryModel|EntryPoint|Label)\b|07230203|03\W*(0x)?02\W*(0x)?23\W*(0x)?07/;
const GLSL_VERSION = /^[ \t]*#[ \t]*version\b/m;

/** The first language with a mark in the text is taken. */
const LANGUAGE_MARKS: [Language, RegExp][] = [
  ["glsl", GLSL_VERSION],
  ["wgsl", /@(vertex|fragment|compute)\b|\bfn\s+\w+\s*\(/],
  ["slang", /\[shader\s*\(/],
  ["hlsl", /\bSV_\w|\bcbuffer\b|\[numthreads\b|\[\[vk::|\bfloat[234]\b/i],
  ["glsl", /\bvoid\s+main\s*\(\s*(void\s*)?\)/],
];

const STAGE_MARKS: [ShaderStage, RegExp][] = [
  ["rcall", /\bcallableDataIn|\[shader\("callable/],
  ["rint", /\breportIntersection|\[shader\("intersection/],
  ["rahit", /\bignoreIntersection|\[shader\("anyhit/],
  ["rchit", /\bhitAttribute|\bgl_HitT|\[shader\("closesthit/],
  ["rmiss", /\brayPayloadIn|\[shader\("miss/],
  ["rgen", /\btraceRay|\bgl_LaunchID|\[shader\("raygeneration/],
  ["task", /\b(EmitMeshTasks|DispatchMesh)/],
  ["mesh", /\bSetMeshOutput/],
  ["comp", /\blocal_size_[xyz]|\bgl_(Global|Local)Invocation|\bnumthreads\b/],
  ["geom", /\bEmitVertex\b|\bmaxvertexcount\b/],
  ["tese", /\bgl_TessCoord\b|\bSV_DomainLocation\b/],
  ["tesc", /\bgl_TessLevel|\bpatchconstantfunc\b/],
  ["frag", /\bgl_Frag|\bSV_Target/i],
  ["vert", /\bgl_(Position|PointSize|VertexIndex|InstanceIndex)\b|\bSV_Position\b/i],
];

const STAGE_ALIASES = new Map<string, ShaderStage>([
  ["vs", "vert"],
  ["vsh", "vert"],
  ["fs", "frag"],
  ["fsh", "frag"],
  ["ps", "frag"],
  ["cs", "comp"],
]);

const marked = <T>(marks: [T, RegExp][], text: string) => marks.find(([, mark]) => mark.test(text))?.[0];

/** A module may embed its source, and a source may quote assembly: what comes first decides. */
function isSpirv(text: string): boolean {
  const [own, foreign] = [text.search(SPIRV), text.search(GLSL_VERSION)];
  return own >= 0 && (foreign < 0 || own < foreign);
}

/** From the file's extensions, as in `sky.frag.glsl`, and else from the text. Undefined if neither tells. */
export function detectDialect(text: string, file = ""): Dialect | undefined {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const extensions = file.toLowerCase().split(".").slice(1).reverse();
  const code = sample.replace(/\/\/.*|\/\*[\s\S]*?(\*\/|$)/g, "");
  if (sample.includes("\0") || isSpirv(code) || /^spv(asm)?$/.test(extensions[0])) return ASSEMBLY;
  const named = extensions.find((each): each is Language => Object.hasOwn(LANGUAGES, each));
  const stage = extensions
    .map((each) => STAGE_ALIASES.get(each) ?? each)
    .find((each): each is ShaderStage => Object.hasOwn(STAGES, each));
  const found = marked(LANGUAGE_MARKS, code);
  // HLSL marks its ray-tracing stages as Slang does, but a file of Slang is named for its language.
  const language = named ?? (stage && found === "slang" ? "hlsl" : found) ?? (stage && "glsl");
  return language && { language, stage: stage ?? marked(STAGE_MARKS, code) ?? "frag" };
}
