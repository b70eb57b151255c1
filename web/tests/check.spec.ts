import { SCALAR_LAYOUT, SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, type Playground, test } from "./support/playground.ts";
import { interceptWorkers } from "./support/workers.ts";

test("each pass that changed the module gets a verdict, with specialization or without", async ({ lab, page }) => {
  for (const options of [
    {},
    { specConstants: { 7: "5" }, freezeSpecConstants: true },
    { flags: ["--freeze-spec-const=7"] },
    { flags: ["--set-spec-const-default-value", "7:5"] },
  ]) {
    await lab.open(SHADER, { options });
    await page.getByLabel("Check each pass").check();
    const changed = spvlab.trace(SHADER, { level: "O", ...options, check: true }).passes.filter(({ check }) => check);
    await expect(lab.passes.getByRole("img", { name: "No difference found" })).toHaveCount(changed.length + 1);
  }
});

test("both sides run on the user's inputs, and bad inputs get the package's message @core", async ({ lab, page }) => {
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
  const verdicts = { whole: wrong, passes: [wrong] };
  const workers = await interceptWorkers(page);
  await lab.open();
  await lab.showIdlePasses();
  await workers.plan({ method: "check", effect: { value: { value: verdicts, diagnostics: [] } } });
  await lab.showTab("Check");
  await expect(page.locator(".verdict-card")).toContainText("Results differ");
  await expect(page.locator(".verdict-card pre")).toHaveText(wrong.summary);
  await expect(lab.passes.nth(1).getByRole("img", { name: "Results differ" })).toBeVisible();
});

test("the check takes the validator's flags", async ({ lab, page }) => {
  const options = { targetEnv: "vulkan1.3", flags: ["--scalar-block-layout"] };
  expect(spvlab.validate(SCALAR_LAYOUT, { targetEnv: "vulkan1.3" }).valid).toBe(false);
  await lab.open(SCALAR_LAYOUT, { options, view: { tab: "check" } });
  await expect(page.locator(".verdict-card")).toContainText("No difference found");
  await expect(page.locator(".outputs pre")).toHaveCount(2);
});

async function bothOutputs(lab: Playground): Promise<string[]> {
  const outputs = lab.page.locator(".outputs pre");
  await lab.settled();
  await expect(outputs).toHaveCount(2);
  return outputs.allTextContents();
}

test("one run takes an input that the optimizer has removed", async ({ lab }) => {
  const text = SHADER.replace("%in %out", "%unused %in %out")
    .replace("OpDecorate", 'OpName %unused "inUV"\nOpDecorate %unused Location 1\nOpDecorate %unused Flat\nOpDecorate')
    .replace("%in =", "%unused = OpVariable %in_uint Input\n%in =");
  expect(spvlab.disassemble(spvlab.optimize(text).binary)).not.toContain("inUV");
  await lab.open(text, { execution: { inputs: '{ "inputs": { "inUV": 4 } }' }, view: { tab: "check" } });
  const [before, after] = await bothOutputs(lab);
  expect(after).toBe(before);
});

test("with constants set, one run gives the same before and after each pass", async ({ lab }) => {
  const text = SHADER.replace("OpDecorate", 'OpName %in "count"\nOpDecorate');
  const execution = { inputs: '{ "inputs": { "count": 2 } }' };
  await lab.open(text, { options: { specConstants: { 7: "500" } }, execution, view: { tab: "check" } });
  await lab.showIdlePasses();
  for (const index of [0, 1, 2, 3]) {
    await lab.passes.nth(index).click();
    expect(await bothOutputs(lab)).toEqual([expect.stringContaining("1000"), expect.stringContaining("1000")]);
  }
});

test("one run does not wait for the check", async ({ lab, page }) => {
  const workers = await interceptWorkers(page);
  await lab.open();
  await workers.plan({ method: "check", effect: "hang" });
  await lab.showTab("Check");
  await expect(page.locator(".outputs pre")).toHaveCount(2);
  await expect(page.locator(".verdict-card")).toHaveCount(0);
});
