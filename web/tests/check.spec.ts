import { SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";
import { interceptWorkers } from "./support/workers.ts";

test("each pass that changed the module gets a verdict, with specialization or without", async ({ lab, page }) => {
  for (const options of [{}, { specConstants: { 7: "5" }, freezeSpecConstants: true }]) {
    await lab.open(SHADER, { options });
    await page.getByLabel("Check each pass").check();
    const changed = spvlab.trace(SHADER, { ...options, check: true }).passes.filter(({ check }) => check);
    await expect(lab.passes.getByRole("img", { name: "No difference found" })).toHaveCount(changed.length + 1);
  }
});

test("both sides run on the user's inputs, and bad inputs get the package's message", async ({ lab, page }) => {
  const text = SHADER.replace("OpDecorate", 'OpName %in "count"\nOpDecorate');
  await lab.open(text, { view: { tab: "check" } });
  await expect(page.locator(".verdict-card")).toContainText("No difference found");
  await page.getByLabel("Inputs as JSON").fill('{ "inputs": { "count": 2 } }');
  await expect(page.locator(".outputs pre")).toHaveText([/\b6\b/, /\b6\b/]);
  await page.getByLabel("Inputs as JSON").fill('{ "inputs": { "nowhere": 2 } }');
  await expect(page.locator(".outputs p").first()).toContainText("nowhere");
});

test("a counterexample is shown, and blamed on its pass", async ({ lab, page }) => {
  // No real pass is wrong, so the worker's answer is replaced by the package's verdict on a planted fault.
  const wrong = spvlab.check(SHADER, SHADER.replace("%kept = OpIMul", "%kept = OpIAdd"));
  const verdicts = { whole: wrong, passes: [wrong], entries: [] };
  const workers = await interceptWorkers(page);
  await lab.open();
  await workers.plan({ method: "check", effect: { value: { value: verdicts, diagnostics: [] } } });
  await lab.showTab("Check");
  await expect(page.locator(".verdict-card")).toContainText("Results differ");
  await expect(page.locator(".verdict-card pre")).toHaveText(wrong.summary);
  await expect(lab.passes.nth(1).getByRole("img", { name: "Results differ" })).toBeVisible();
});
