import type { RuleInfo } from "spvlab";
import type { Options } from "../workspace/format.ts";
import blur from "./blur.spvasm?raw";
import idioms from "./idioms.spvasm?raw";
import invalid from "./invalid.spvasm?raw";
import kernel from "./kernel.spvasm?raw";
import lighting from "./lighting.spvasm?raw";

export interface Example {
  title: string;
  summary: string;
  file: string;
  text: string;
  options?: Partial<Options>;
}

export const BLANK: Example = { title: "Empty", summary: "", file: "module.spvasm", text: "" };

export const FIRST_EXAMPLE: Example = {
  title: "Idioms in a fragment shader",
  summary: "Arithmetic written out by hand becomes FaceForward, Distance and Degrees; one product must stay.",
  file: "idioms.spvasm",
  text: idioms,
};

const PROGRAMS: Example[] = [
  FIRST_EXAMPLE,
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
    options: { targetEnv: "vulkan1.3" },
  },
];

/** Whether this target is the one that the example of this name brought along. */
export const isExampleTarget = (file: string, targetEnv: string | null): boolean =>
  PROGRAMS.some((example) => example.file === file && example.options?.targetEnv === targetEnv);

export interface ExampleGroup {
  title: string;
  kind: "programs" | "rules";
  examples: Example[];
}

/** The programs, then each rule's own example, by family. */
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
  return [{ title: "Programs", kind: "programs", examples: PROGRAMS }, ...families];
}
