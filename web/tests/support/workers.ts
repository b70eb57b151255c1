/** Stands between the page and its workers, to make work endless or its answer rare without depending on time. */
import type { Page } from "@playwright/test";

interface Plan {
  /** The worker's method. */
  method: string;
  /** The call never returns, fails, or gives this value. */
  effect: "hang" | "fail" | { value: unknown };
}

interface Interception {
  plan: Plan | null;
  /** The workers whose calls were intercepted, and that have not been ended. */
  held: Set<Worker>;
}

declare const interception: Interception;

function install(): void {
  const state: Interception = { plan: null, held: new Set() };
  Object.assign(globalThis, { interception: state });
  globalThis.Worker = class extends Worker {
    override postMessage(message: { id: string; path?: string[] }, transfer?: unknown): void {
      const { plan } = state;
      if (!plan || message.path?.[0] !== plan.method) return super.postMessage(message, transfer as Transferable[]);
      state.held.add(this);
      if (plan.effect === "hang") return;
      const event =
        plan.effect === "fail"
          ? new ErrorEvent("error", { message: "planted" })
          : new MessageEvent("message", { data: { id: message.id, type: "RAW", value: plan.effect.value } });
      setTimeout(() => this.dispatchEvent(event));
    }

    override terminate(): void {
      state.held.delete(this);
      super.terminate();
    }
  };
}

/** Call this before the page loads. */
export async function interceptWorkers(page: Page) {
  await page.addInitScript(install);
  return {
    plan: (plan: Plan | null) => page.evaluate((next) => void (interception.plan = next), plan),
    held: () => page.evaluate(() => interception.held.size),
  };
}
