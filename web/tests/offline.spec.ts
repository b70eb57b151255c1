import type { Page } from "@playwright/test";
import { SHADER } from "./support/modules.ts";
import { expect, test } from "./support/playground.ts";
import { FRAGMENT } from "./support/shaders.ts";
import { readBuilt } from "./support/site.ts";

const installed = (page: Page) =>
  expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");

test("after one visit the page works with its host gone, unvisited views included", async ({ lab, page, site }) => {
  await lab.visit();
  await installed(page);
  site.reachable = false;
  await lab.open(SHADER, { view: { tab: "graph" } });
  await expect(page.getByRole("option", { name: /%loop/ }).first()).toBeVisible();
});

test("a new release replaces the cached one, and keeps the compiler that was in use", async ({ lab, page, site }) => {
  await lab.openSource("a.frag", FRAGMENT);
  await installed(page);
  await expect.poll(() => lab.cachedFiles()).toContain("glslang");
  const release = async (file: string, old: RegExp, fresh: string) =>
    site.replaced.set(file, (await readBuilt(file)).toString().replace(old, fresh));
  await release("index.html", /<title>.*<\/title>/, "<title>next release</title>");
  await release("service-worker.js", /"[0-9a-f]{16}"/, '"next"');

  await page.reload();
  await expect(page).toHaveTitle("next release");
  // Browsers look for a new service worker when it suits them; asking only saves the wait.
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([expect.stringMatching(/ next$/)]);
  site.reachable = false;
  await lab.openSource("a.frag", FRAGMENT);
  await expect(page).toHaveTitle("next release");
});

test("the page works offline after a visit to a host that redirects index.html @core", async ({ lab, page, site }) => {
  site.redirectsIndex = true;
  await lab.visit();
  await installed(page);
  site.reachable = false;
  await lab.open();
  await expect(lab.rows.first()).toBeVisible();
});
