import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { defineConfig, type Plugin } from "vite";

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
  plugins: [offline()],
  worker: { format: "es" },
  build: {
    target: ["chrome123", "firefox125", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
  },
});
