import { expose } from "comlink";
import { loadGlslang } from "./glslang.ts";

let compile: Awaited<ReturnType<typeof loadGlslang>>;

const api = {
  start: async () => void (compile = await loadGlslang()),
  compile: (...request: Parameters<typeof compile>) => compile(...request),
};

export type GlslangApi = typeof api;

expose(api);
