import { readFileSync } from "node:fs";
import { savedBy } from "./support/downloads.ts";
import { generatedShader, SHADER } from "./support/modules.ts";
import { bytesOf, spvlab } from "./support/package.ts";
import { expect, fragmentOf, Playground, test } from "./support/playground.ts";

test("a permalink opens in a fresh browser with the input, options, pass and view @core", async ({
  lab,
  page,
  browser,
  site,
}) => {
  await lab.visit();
  await lab.dropAndWait("shader.spv", bytesOf(spvlab.assemble(SHADER)));
  await page.getByLabel("Floats").selectOption("fast");
  await page.getByRole("radio", { name: "Unified" }).check();
  await lab.settled();
  const last = (await lab.passes.count()) - 1;
  await lab.passes.nth(last).click();
  await lab.showTab("Graph");
  const link = await lab.copied(lab.button("Share"));
  expect(link.split("#")[0]).toBe(site.url);

  const context = await browser.newContext();
  const other = new Playground(await context.newPage(), site);
  await other.visit(new URL(link).hash);
  await expect(other.passes.nth(last)).toHaveAttribute("aria-selected", "true");
  await expect(other.page.getByRole("tab", { selected: true })).toHaveText("Graph");
  await expect(other.page.getByLabel("Floats")).toHaveValue("fast");
  expect(await other.workspace()).toEqual(await lab.workspace());
  await context.close();
});

test("a permalink keeps the entry point, the filters and the unfolding", async ({ lab, page }) => {
  const text = SHADER.replace("OpExecutionMode", 'OpEntryPoint Fragment %main "second" %in %out\nOpExecutionMode');
  const controls = {
    entry: page.getByLabel("Entry point"),
    filter: page.getByRole("searchbox"),
    fired: page.getByRole("radio", { name: "Fired" }),
    bytes: page.getByRole("radio", { name: "Bytes" }),
    unfold: page.getByLabel("Unfold all"),
  };
  await lab.open(text);
  await controls.unfold.check();
  await lab.showTab("Remarks");
  await controls.filter.fill("xor");
  await controls.fired.check();
  await lab.showTab("Size");
  await controls.bytes.check();
  await lab.showTab("Check");
  await controls.entry.selectOption("second");

  await lab.visit(new URL(await lab.copied(lab.button("Share"))).hash);
  await expect(controls.entry).toHaveValue("second");
  await lab.showTab("Size");
  await expect(controls.bytes).toBeChecked();
  await lab.showTab("Remarks");
  await expect(controls.filter).toHaveValue("xor");
  await expect(controls.fired).toBeChecked();
  await lab.showTab("Diff");
  await expect(controls.unfold).toBeChecked();
});

test("a module too large for a link is offered as a workspace file, which opens when dropped", async ({
  lab,
  page,
}) => {
  const text = generatedShader(3000);
  await lab.open(text, { options: { pipeline: "Os" } });
  await lab.button("Share").click();
  await expect(page.getByRole("dialog", { name: "too large for a link" })).toBeVisible();
  const file = await savedBy(lab.button("Download the workspace"));

  await lab.visit();
  await lab.drop(file.name, file.content);
  await expect(lab.fileName).toHaveText("shader.spvasm");
  expect(await lab.workspace()).toMatchObject({ input: { text }, options: { pipeline: "Os" } });
});

test("a reload loses nothing", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await page.getByRole("radio", { name: "-Os" }).check();
  await lab.showTab("Size");
  await lab.button(/^Theme/).click();
  const before = await lab.workspace();
  await lab.stored('"tab":"size"');
  await page.reload();
  await expect(lab.editor).toContainText("; my work");
  expect(await lab.workspace()).toEqual(before);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("someone's link, even edited, does not overwrite the user's draft", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await page.evaluate(
    (fragment) => (location.hash = fragment),
    fragmentOf({ name: "theirs.spvasm", input: { text: SHADER } }),
  );
  await expect(lab.fileName).toHaveText("theirs.spvasm");
  await lab.prepend("; my reply");
  await lab.stored("; my reply");
  await page.reload();
  await expect(lab.editor).toContainText("; my reply");

  await lab.visit();
  await expect(lab.editor).toContainText("; my work");
  await lab.button("Drafts").click();
  await lab.button(/^theirs.spvasm/).click();
  await expect(lab.editor).toContainText("; my reply");
});

test("two tabs that start on one draft each keep their own work", async ({ lab, context, site }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; shared start");
  await lab.stored("; shared start");
  const second = new Playground(await context.newPage(), site);
  await second.visit();
  for (const [tab, line] of [
    [second, "; second tab"],
    [lab, "; first tab"],
  ] as const) {
    await tab.page.bringToFront();
    await tab.prepend(line);
    await tab.stored(line);
  }
  await second.page.reload();
  await expect(second.editor).toContainText("; second tab");
  await lab.page.reload();
  await expect(lab.editor).toContainText("; first tab");
});

test("a pipeline that names a pass unknown to this release runs without it, and keeps it", async ({ lab, page }) => {
  const pipeline = [{ pass: "long-gone", enabled: true }];
  await lab.open(SHADER, { options: { pipeline }, view: { pass: { name: "long-gone", occurrence: 0 } } });
  await expect(page.getByText(/Skipped.*long-gone/)).toBeVisible();
  await expect(lab.passes).toHaveCount(1);
  expect(await lab.workspace()).toMatchObject({ options: { pipeline }, view: { pass: { name: "long-gone" } } });
});

test("the demo links of the README and the docs open", async ({ lab }) => {
  const read = (file: string) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
  const fragments = new Set(
    ["README.md", "docs/playground.md", "docs/permalinks.md"].flatMap(
      (file) => read(file).match(/#v\d+\.[\w-]{40,}/g) ?? [],
    ),
  );
  expect(fragments.size).toBeGreaterThan(0);
  for (const fragment of fragments) {
    await lab.page.goto("about:blank");
    await lab.page.goto(lab.site.url + fragment);
    await expect(lab.problems).toContainText(/Valid|error/);
    await expect(lab.alert).toHaveCount(0);
  }
});
