import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, type Locator } from "@playwright/test";

export const FIREFOX_DOWNLOADS = join(import.meta.dirname, "../../../target/playwright/firefox-downloads");

interface Saved {
  name: string;
  content: Buffer;
}

/** Firefox's events for a download lack the id that Playwright needs, so the folder is watched instead. */
async function savedByFirefox(button: Locator): Promise<Saved> {
  rmSync(FIREFOX_DOWNLOADS, { recursive: true, force: true });
  mkdirSync(FIREFOX_DOWNLOADS, { recursive: true });
  await button.click();
  // It writes a `.part` file, and then moves that over an empty one.
  const isComplete = (name: string) => !name.endsWith(".part") && statSync(join(FIREFOX_DOWNLOADS, name)).size > 0;
  const complete = () => readdirSync(FIREFOX_DOWNLOADS).filter(isComplete);
  await expect.poll(complete).toHaveLength(1);
  const [name] = complete();
  return { name, content: readFileSync(join(FIREFOX_DOWNLOADS, name)) };
}

/** Clicks a button, and gives the file that the browser then saves. */
export async function savedBy(button: Locator): Promise<Saved> {
  const page = button.page();
  if (page.context().browser()?.browserType().name() === "firefox") return savedByFirefox(button);
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
}
