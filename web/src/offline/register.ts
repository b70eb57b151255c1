import { notify } from "../state/notices.ts";

/** Makes the page work offline, and says when a new release has replaced the one that is running. */
export function keepOffline(): void {
  // Browsers offer service workers only over HTTPS and on localhost.
  if (import.meta.env.DEV || !("serviceWorker" in navigator)) return;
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
