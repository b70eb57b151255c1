import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { defineConfig, type Plugin } from "vite";
import { GLSLANG_STAGES } from "./src/source/commands.ts";
import { detectDialect, minorVersionFor } from "./src/source/dialects.ts";
import { loadGlslang } from "./src/source/glslang.ts";

/** Gives `import words from "./shader.frag?compiled"` the SPIR-V that the page would make of that file. */
function precompiled(): Plugin {
  return {
    name: "spvlab-precompiled",
    async load(id) {
      const [file, query] = id.split("?");
      if (query !== "compiled") return undefined;
      this.addWatchFile(file);
      const text = await readFile(file, "utf8");
      const stage = GLSLANG_STAGES[detectDialect(text, file)?.stage ?? "frag"] ?? this.error("no such stage");
      const { value, diagnostics } = (await loadGlslang())(text, stage, minorVersionFor(null));
      return `export default [${value ?? this.error(diagnostics[0].message)}];`;
    },
  };
}

/** Writes the service worker, with the list of this release's files. Any change to them changes its bytes. */
function offline(): Plugin {
  return {
    name: "spvlab-offline",
    apply: "build",
    enforce: "post",
    async generateBundle(_, bundle) {
      const { "index.html": page, ...assets } = bundle;
      const files = Object.keys(assets).sort();
      const id = createHash("sha256")
        .update(page.type === "asset" ? page.source : page.code)
        .update(files.join())
        .digest("hex")
        .slice(0, 16);
      const { outputFiles } = await build({
        entryPoints: [fileURLToPath(new URL("src/offline/service-worker.ts", import.meta.url))],
        define: { RELEASE: JSON.stringify({ id, files }) },
        format: "iife",
        write: false,
      });
      this.emitFile({ type: "asset", fileName: "service-worker.js", source: outputFiles[0].text });
    },
  };
}

export default defineConfig({
  base: "./",
  plugins: [precompiled(), offline()],
  resolve: { alias: { "naga-bindings": fileURLToPath(new URL("naga/dist/spvlab_naga.js", import.meta.url)) } },
  worker: { format: "es" },
  build: {
    target: ["chrome123", "firefox125", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
  },
});
