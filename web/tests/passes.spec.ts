import type { Line } from "spvlab";
import { generatedShader, lineOf, SHADER } from "./support/modules.ts";
import { bytesOf, spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";

const trace = spvlab.trace(SHADER);
const changes = ".side:is(.added, .removed, .changed, .moved-from, .moved-to)";

test("a dropped binary shows a diff for each pass, and the arrow keys step through them", async ({ lab, page }) => {
  const words = spvlab.assemble(generatedShader(100));
  const { passes } = spvlab.trace(words);
  await lab.visit();
  await lab.dropAndWait("shader.spv", bytesOf(words));
  await lab.showIdlePasses();
  await expect(lab.passes.locator(".pass-name")).toHaveText(["All passes", ...passes.map(({ name }) => name)]);

  await lab.passes.first().click();
  for (const [index, { name, changed, counts }] of passes.entries()) {
    await page.keyboard.press("ArrowDown");
    const entry = lab.passes.nth(index + 1);
    await expect(entry).toHaveAttribute("aria-selected", "true");
    await expect(entry).toHaveClass(changed ? "pass" : "pass idle");
    await expect(entry).toContainText(/\d m?s/);
    await expect(lab.view.getByRole("heading")).toHaveText(name);
    const parts = Object.entries(counts).filter(([, count]) => count > 0);
    await expect(page.locator(".counts span")).toHaveText(parts.map(([kind, count]) => `${count} ${kind}`));
    if (parts.length > 0) await expect(lab.view.locator(changes).first()).toBeAttached();
    else await expect(lab.view.locator(changes)).toHaveCount(0);
  }
});

test("passes that changed nothing are hidden, until the user asks for them", async ({ lab, page }) => {
  const idle = trace.passes.filter(({ changed }) => !changed).length;
  await lab.open();
  await expect(lab.passes).toHaveCount(1 + trace.passes.length - idle);
  await page.getByLabel(`Hide ${idle} idle`).uncheck();
  await lab.reload();
  await expect(lab.passes).toHaveCount(1 + trace.passes.length);
});

test("the diff aligns instructions, marks operands with more than colour, and folds the rest", async ({
  lab,
  page,
}) => {
  const stage = trace.passes.findIndex(({ counts }) => counts.changed > 0) + 1;
  await lab.open();
  await lab.showIdlePasses();
  await expect(lab.rows.filter({ hasText: "%dead =" }).locator(".sign")).toHaveText(["−"]);

  await lab.passes.nth(stage).click();
  const row = spvlab.diff(trace, stage - 1, stage).rows.find(({ kind }) => kind === "changed");
  if (row?.kind !== "changed") throw new Error("no pass changes an instruction");
  const marked = ({ text, marks = [] }: Line) => marks.map(([start, end]) => text.slice(start, end)).join("");
  const shown = lab.rows.filter({ has: page.locator(".changed") });
  await expect(shown.first().locator(".assembly")).toHaveText([row.before.text, row.after.text]);
  expect((await shown.first().locator("mark").allTextContents()).join("")).toBe(marked(row.before) + marked(row.after));

  await page.getByRole("radio", { name: "Unified" }).check();
  await expect(shown.nth(0).locator(".sign")).toHaveText(["−"]);
  await expect(shown.nth(1).locator(".sign")).toHaveText(["+"]);

  // With no pass, the whole module is one fold.
  await lab.open(SHADER.replace(/^Op(No)?Line.*\n/gm, ""), { options: { pipeline: [] } });
  await expect(lab.rows).toHaveText([/\d+ unchanged instructions/]);
  await lab.rows.click();
  await expect(lab.rows.first()).toContainText("OpCapability Shader");
});

test("remarks stand beside their lines and in a list that can be filtered", async ({ lab, page }) => {
  const remark = trace.passes.flatMap(({ remarks }) => remarks).find(({ rule }) => rule === "bitwise.xor-self");
  const { rule = "no remark", algebra = "" } = remark ?? {};
  await lab.open();
  const below = lab.rows.filter({ hasText: "%zero =" }).first().locator("+ *");
  await expect(below).toContainText(rule);
  await expect(below).toContainText(algebra);

  await lab.showTab("Remarks");
  await page.getByRole("searchbox").fill(rule);
  await expect(lab.rows.filter({ hasNotText: rule })).toHaveCount(0);
  await lab.rows.first().click();
  await expect(lab.history).toContainText(rule);
});

test("a near miss says why the rule did not fire", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  const { passes } = spvlab.trace((await lab.workspace()).input.text);
  const missed = passes.flatMap(({ remarks }) => remarks).find(({ fired }) => !fired);
  await lab.showTab("Remarks");
  await page.getByRole("radio", { name: "Near misses" }).check();
  await expect(lab.rows.first()).toContainText(`${missed?.rule} did not fire`);
  await expect(lab.rows.first()).toContainText(`${missed?.message}`);
});

test("an instruction's history names the pass and the source line, and links both ways @core", async ({
  lab,
  page,
}) => {
  const line = lineOf(SHADER, "%dead =");
  const stage = spvlab.history(trace, line).at(-1)?.stage ?? 0;
  await lab.open();
  await lab.showIdlePasses();
  await lab.rows.filter({ hasText: "%dead =" }).click();
  await expect(lab.history).toContainText("shader.frag:12");
  await expect(page.locator(".cm-linked")).toContainText("%dead =");
  await lab.history.getByRole("button", { name: `Removed by ${trace.passes[stage - 1].name}` }).click();
  await expect(lab.passes.nth(stage)).toHaveAttribute("aria-selected", "true");

  await lab.passes.first().click();
  await lab.editor.getByText("OpMemoryModel").click();
  await expect(lab.history).toContainText("OpMemoryModel");
  await expect(lab.view.getByRole("option", { selected: true })).toContainText("OpMemoryModel");
});

test("the graph has merge and continue edges, marks changed blocks, and leads to the text", async ({ lab, page }) => {
  await lab.open(SHADER, { view: { tab: "graph" } });
  const before = page.getByRole("listbox", { name: "Blocks before" });
  const [{ blocks }] = spvlab.controlFlow(trace, trace.passes.length);
  await expect(before.getByRole("option")).toHaveCount(4);
  await expect(page.getByRole("listbox", { name: "Blocks after" }).getByRole("option")).toHaveCount(blocks.length);
  await expect(before.locator(".edge.merge")).toHaveCount(1);
  await expect(before.locator(".edge.continue")).toHaveCount(1);
  await expect(before.getByRole("option", { name: /%entry.* (changed|removed)/ })).toBeVisible();

  await before.getByRole("option", { name: /%done/ }).click();
  await expect(page.locator(".cm-linked")).toContainText("%done = OpLabel");
  await expect(lab.rows.filter({ hasText: "%done = OpLabel" }).first()).toBeInViewport();
});

test("the chart has each pass's size, and the summary what was saved", async ({ lab, page }) => {
  await lab.open(SHADER, { view: { tab: "size" } });
  await lab.showIdlePasses();
  const { before, after } = trace.stats;
  const sizes = page.locator(".chart .track + span");
  const stages = [before, ...trace.passes.map(({ size }) => size)];
  await expect(sizes).toHaveText(stages.map(({ instructions }) => `${instructions}`));
  await page.getByRole("radio", { name: "Bytes" }).check();
  await expect(sizes).toHaveText(stages.map(({ bytes }) => bytes.toLocaleString("en")));
  await expect(page.locator(".tile").first()).toContainText(`${before.instructions} → ${after.instructions}`);
  await page.locator(".chart button").nth(1).click();
  await expect(lab.passes.nth(1)).toHaveAttribute("aria-selected", "true");
});

test("the chart has each pass's cost, and calls it an estimate", async ({ lab, page }) => {
  await lab.open(SHADER, { view: { tab: "size" } });
  await lab.showIdlePasses();
  const { before, after } = trace.stats;
  expect(after.estimatedCost).toBeLessThan(before.estimatedCost);
  const costs = [before, ...trace.passes.map(({ size }) => size)].map((size) =>
    size.estimatedCost.toLocaleString("en"),
  );
  await expect(page.locator(".tile", { hasText: "estimated cost" })).toContainText(`${costs[0]} → ${costs.at(-1)}`);
  await page.getByRole("radio", { name: "Estimated cost" }).check();
  const chart = page.getByRole("region", { name: "Estimated cost after each pass" });
  await expect(chart.locator(".track + span")).toHaveText(costs);
  await expect(chart).toContainText("An estimate");
});

test("only the rows in view are drawn", async ({ lab, page }) => {
  await lab.open(generatedShader(6000), { options: { pipeline: [] }, view: { tab: "text" } });
  await page.getByRole("listbox", { name: "Assembly" }).press("End");
  await expect(lab.rows.last()).toContainText("OpFunctionEnd");
  await expect(lab.rows.last()).toBeInViewport();
  expect(await lab.rows.count()).toBeLessThan(300);
});

test("Copy and Download give the assembly that is shown, with the user's names @core", async ({ lab }) => {
  await lab.open(SHADER, { view: { tab: "text" } });
  for (const pass of [0, 1]) {
    await lab.passes.nth(pass).click();
    await lab.settled();
    const shown = await lab.rows.locator(".assembly").allTextContents();
    const copied = await lab.copied(lab.button("Copy"));
    expect(copied.split("\n").filter((line) => /^[^;]/.test(line))).toEqual(shown);
    expect(copied).toContain("%kept = ");
    expect((await lab.download("Assembly")).content.toString()).toBe(copied);
  }
});

test("an id of the downloaded binary leads to its instruction", async ({ lab, page }) => {
  await lab.open(SHADER, { view: { tab: "text" } });
  const raw = spvlab.disassemble((await lab.download("Binary")).content, { rawId: true });
  const id = /(%\d+) = OpIMul/.exec(raw)?.[1] ?? "none";
  const finder = page.getByLabel("Go to an id");
  await finder.fill(id);
  await expect(lab.view.getByRole("option", { selected: true })).toContainText(new RegExp(`%kept = OpIMul.*; ${id}$`));
  await finder.fill("9999");
  await expect(lab.view).toContainText("No such id");
});

test("the history says why a load went, and leads to the value that took its place", async ({ lab }) => {
  const text = generatedShader(50);
  const load = lineOf(text, "%a0 = OpLoad");
  const { reason = "no reason" } = spvlab.history(spvlab.trace(text), load).at(-1) ?? {};
  await lab.open(text);
  await lab.editor.press("ControlOrMeta+End");
  await lab.editor.getByText("%a0", { exact: true }).first().click();
  await expect(lab.history).toContainText(reason.replaceAll("`", ""));
  await lab.history.getByRole("button", { name: /^In its place %x = OpLoad/ }).click();
  await expect(lab.history.getByRole("listitem").first()).toContainText("%x = OpLoad");
});
