import type { RuleInfo } from "spvlab";
import type { Preset } from "../workspace/format.ts";
import blur from "./blur.spvasm?raw";
import branch from "./branch.frag?raw";
import idioms from "./idioms.spvasm?raw";
import invalid from "./invalid.spvasm?raw";
import kernel from "./kernel.spvasm?raw";
import lighting from "./lighting.spvasm?raw";
import spiral from "./spiral.frag?raw";
import spotlight from "./spotlight.frag?raw";
import taps from "./taps.wgsl?raw";
import transform from "./transform.vert?raw";
import triangle from "./triangle.wgsl?raw";

export interface Example {
  title: string;
  summary: string;
  file: string;
  text: string;
  preset?: Preset;
}

export const BLANK: Example = { title: "Empty", summary: "", file: "module.spvasm", text: "" };

export const FIRST_EXAMPLE: Example = {
  title: "Formulas become built-ins",
  summary: "GLSL. Arithmetic that is written out by hand turns into distance and mix.",
  file: "spotlight.frag",
  text: spotlight,
  preset: {
    execution: {
      uniforms: { "spot.centre": "0.4, 0.45", "spot.inner": "1, 0.85, 0.4", "spot.outer": "0.1, 0.1, 0.3" },
    },
  },
};

export { default as FIRST_EXAMPLE_BINARY } from "./spotlight.frag?compiled";

const SHADERS: Example[] = [
  FIRST_EXAMPLE,
  {
    title: "Matrices, applied in turn",
    summary: "GLSL. Two matrix products become matrix-vector products, which cost far less.",
    file: "transform.vert",
    text: transform,
  },
  {
    title: "Branches that go",
    summary: "GLSL. One can never be taken, and the other becomes a select.",
    file: "branch.frag",
    text: branch,
  },
  {
    title: "The same picture",
    summary: "GLSL. A spiral before and after, drawn by the interpreter. Edit its uniforms.",
    file: "spiral.frag",
    text: spiral,
    preset: {
      view: { tab: "picture" },
      execution: { uniforms: { "Spiral.turns": "6", "Spiral.tint": "0.3, 0.5, 0.9" } },
    },
  },
  {
    title: "A loop, unrolled",
    summary: "WGSL. Three trips become one dot product, and the array of weights goes.",
    file: "taps.wgsl",
    text: taps,
  },
  {
    title: "A render pipeline, as Metal",
    summary: "WGSL. A call is inlined, and the two stages come out as MSL.",
    file: "triangle.wgsl",
    text: triangle,
    preset: { view: { tab: "source", target: "msl" } },
  },
];

const PROGRAMS: Example[] = [
  {
    title: "Idioms in a fragment shader",
    summary: "Arithmetic written out by hand becomes FaceForward, Distance and Degrees; one product must stay.",
    file: "idioms.spvasm",
    text: idioms,
  },
  {
    title: "Lighting, as glslang compiles it",
    summary: "A realistic fragment shader, with calls, a loop, early returns and source lines.",
    file: "lighting.spvasm",
    text: lighting,
  },
  {
    title: "A compute shader to specialize",
    summary: "A blur with two specialization constants. Set and freeze them under More options.",
    file: "blur.spvasm",
    text: blur,
  },
  {
    title: "An OpenCL kernel with LLVM intrinsics",
    summary: "Calls that no driver runs are legalized, and loads are reused across sincos.",
    file: "kernel.spvasm",
    text: kernel,
  },
  {
    title: "An invalid module",
    summary: "Several independent errors, each with its place, its code and Vulkan's VUID.",
    file: "invalid.spvasm",
    text: invalid,
    preset: { options: { targetEnv: "vulkan1.3" } },
  },
];

/** Whether this target is the one that the example of this name brought along. */
export const isExampleTarget = (file: string, targetEnv: string | null): boolean =>
  PROGRAMS.some((example) => example.file === file && example.preset?.options?.targetEnv === targetEnv);

export interface ExampleGroup {
  title: string;
  kind: "programs" | "rules";
  examples: Example[];
}

/** The shaders and the modules, then each rule's own example, by family. */
export function exampleGroups(rules: RuleInfo[]): ExampleGroup[] {
  const familyOf = ({ name }: RuleInfo) => name.split(".", 1)[0];
  const exampleOf = ({ name, algebra, example }: RuleInfo): Example => ({
    title: name,
    summary: algebra,
    file: `${name}.spvasm`,
    text: example,
  });
  const families = [...new Set(rules.map(familyOf))].map((family): ExampleGroup => ({
    title: `Rules: ${family}`,
    kind: "rules",
    examples: rules.filter((rule) => familyOf(rule) === family).map(exampleOf),
  }));
  return [
    { title: "Shaders", kind: "programs", examples: SHADERS },
    { title: "SPIR-V", kind: "programs", examples: PROGRAMS },
    ...families,
  ];
}
