/** The script that wasm-bindgen makes from web/naga. */
declare module "naga-bindings" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
  export function compile(source: string, minor: number): { words: number[]; warnings: { message: string }[] };
  export function translate(binary: Uint8Array, language: string): string;
}

/** A GLSL file, as the build compiles it: see `precompiled` in vite.config.ts. */
declare module "*?compiled" {
  const words: number[];
  export default words;
}
