import type { Locator } from "@playwright/test";
import { generatedShader, SHADER } from "./support/modules.ts";
import { expect, test } from "./support/playground.ts";

async function boxOf(element: Locator) {
  const box = await element.boundingBox();
  if (!box) throw new Error("it is not on show");
  return { ...box, bottom: box.y + box.height };
}

test("a phone held sideways shows the diff, and the editor", async ({ lab, page }) => {
  await lab.open();
  for (const [width, height] of [
    [667, 320],
    [932, 360],
  ]) {
    await page.setViewportSize({ width, height });
    await page.getByRole("radio", { name: "Result" }).check();
    await expect(lab.rows.nth(4)).toBeInViewport({ ratio: 1 });
    await expect(lab.passes.first()).toBeInViewport({ ratio: 1 });
    await page.getByRole("radio", { name: "Input" }).check();
    await expect(lab.editor.locator(".cm-line").nth(6)).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
});

test("the diff's counts stay in the window", async ({ lab, page }) => {
  await lab.open(generatedShader(3000));
  for (const width of [1280, 1000, 360]) {
    await page.setViewportSize({ width, height: 720 });
    await expect(page.locator(".counts span").nth(1)).toBeAttached();
    for (const count of await page.locator(".counts span").all()) await expect(count).toBeInViewport({ ratio: 0.99 });
  }
});

test("an error notice covers nothing, and goes when a good file opens", async ({ lab, page }) => {
  await lab.open();
  await lab.drop("empty.spv", "");
  const notice = await boxOf(lab.alert);
  expect((await boxOf(page.getByRole("main"))).bottom).toBeLessThanOrEqual(notice.y);
  await lab.dropAndWait("good.spvasm", SHADER);
  await expect(lab.alert).toHaveCount(0);
});
