import { notify } from "../state/notices.ts";

export type CompilerName = "glslang" | "naga";

/** Browsers offer service workers only over HTTPS and on localhost. */
const canWorkOffline = !import.meta.env.DEV && "serviceWorker" in navigator;

/** A compiler is stored once it has been used, which may be before the service worker sees any request. */
export function keepCompiler(name: CompilerName): void {
  if (canWorkOffline) void navigator.serviceWorker.ready.then(({ active }) => active?.postMessage(name));
}

/** Makes the page work offline, and says when a new release has replaced the one that is running. */
export function keepOffline(): void {
  if (!canWorkOffline) return;
  navigator.serviceWorker.addEventListener("message", async () => {
    if (await caches.match(import.meta.url, { ignoreVary: true })) return;
    notify("info", "A new release of spvlab is ready.", {
      label: "Reload",
      run: () => location.reload(),
    });
  });
  navigator.serviceWorker.register("service-worker.js").catch((error: unknown) => {
    console.warn("The page will not work offline.", error);
  });
}
