/** The commands that compile what the page cannot. */
import { join } from "shlex";
import type { Dialect, ShaderStage } from "./dialects.ts";
import type { GlslStage } from "./glslang.ts";

/** All the stages that glslang's wasm build has, by its names for them. */
export const GLSLANG_STAGES: Partial<Record<ShaderStage, GlslStage>> = {
  vert: "vertex",
  frag: "fragment",
  comp: "compute",
};

/** A ray-tracing stage is a library. */
const DXC_PROFILES: Partial<Record<ShaderStage, string>> = {
  vert: "vs",
  frag: "ps",
  comp: "cs",
  geom: "gs",
  tesc: "hs",
  tese: "ds",
  task: "as",
  mesh: "ms",
};

/** Each leaves the optimizing to spvlab, and keeps the source's lines. Undefined if the page can do it. */
export function commandToCompile({ language, stage }: Dialect, input: string, output: string): string | undefined {
  if (language === "slang") return join(["slangc", input, "-target", "spirv", "-O0", "-g1", "-o", output]);
  if (language === "hlsl") {
    const profile = DXC_PROFILES[stage];
    const target = profile ? ["-T", `${profile}_6_5`, "-E", "main"] : ["-T", "lib_6_5"];
    return join(["dxc", "-spirv", "-fspv-target-env=vulkan1.2", "-O0", "-Zi", ...target, input, "-Fo", output]);
  }
  if (language !== "glsl" || GLSLANG_STAGES[stage]) return undefined;
  return join(["glslang", "--target-env", "vulkan1.2", "-g", "-S", stage, input, "-o", output]);
}
