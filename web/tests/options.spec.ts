import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHADER } from "./support/modules.ts";
import { bytesOf, shell, spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";
import { interceptWorkers } from "./support/workers.ts";

test("the pipeline is -O, -Os, or passes turned off, reordered, removed and added", async ({ lab, page }) => {
  const names = lab.passes.locator(".pass-name");
  const shows = async (options: Parameters<typeof spvlab.trace>[1]) => {
    await expect(names).toHaveText([
      "All passes",
      ...spvlab.trace(SHADER, { ...options, goal: "size" }).passes.map(({ name }) => name),
    ]);
  };
  await lab.open();
  await lab.showIdlePasses();
  await page.getByRole("radio", { name: "-Os" }).check();
  await shows({ level: "Os" });
  await lab.settled();

  await lab.button("Edit passes").click();
  const steps = page.locator(".pipeline li");
  await expect(steps.first()).toBeVisible();
  const [first, second, third, ...rest] = await steps.locator("code").allTextContents();
  await steps.first().getByRole("checkbox").uncheck();
  await expect(page.getByRole("radio", { name: "Custom" })).toBeChecked();
  await shows({ passes: [second, third, ...rest] });
  await steps.nth(1).getByRole("button", { name: /down$/ }).press("Enter");
  await expect(steps.nth(2).getByRole("button", { name: /down$/ })).toBeFocused();
  await shows({ passes: [third, second, ...rest] });
  await steps
    .nth(1)
    .getByRole("button", { name: /^Remove/ })
    .click();
  await page.getByLabel("Pass to add").selectOption(first);
  await lab.button("Add").click();
  await shows({ passes: [second, ...rest, first] });
  await lab.button("All off").click();
  await expect(names).toHaveText(["All passes"]);
});

test("the downloaded binary equals the output of the command and of the script that the page shows @core", async ({
  lab,
  page,
}, info) => {
  const name = "it's $(touch planted) a.spv";
  const input = bytesOf(spvlab.assemble(SHADER));
  await lab.visit();
  await lab.dropAndWait(name, input);
  await page.getByLabel("Target").selectOption("vulkan1.3");
  await page.getByLabel("Floats").selectOption("strict");
  await lab.button("More options").click();
  await page.getByLabel("Unused bindings").check();
  await page.getByLabel("SpecId 7").fill("12345");
  await page.getByLabel("Freeze").check();
  await page.keyboard.press("Escape");
  await lab.settled();
  const binary = await lab.download("Binary");
  expect(spvlab.disassemble(binary.content)).toMatch(/OpConstant \S+ 12345/);

  await lab.showTab("Command");
  const command = await lab.copied(lab.button("Copy: Command line"));
  for (const flag of ["vulkan1.3", "strict", "--preserve-bindings"]) expect(command).toContain(flag);
  // The folder lies inside the package, so that the script's `import "spvlab"` finds it.
  const folder = info.outputPath("work");
  mkdirSync(folder);
  writeFileSync(join(folder, name), input);
  shell(command, folder);
  expect(readdirSync(folder).sort()).toEqual([name, binary.name].sort());
  expect(readFileSync(join(folder, binary.name))).toEqual(binary.content);

  writeFileSync(join(folder, binary.name), "");
  writeFileSync(join(folder, "script.mjs"), await lab.copied(lab.button("Copy: JavaScript")));
  shell('"$NODE" script.mjs', folder);
  expect(readFileSync(join(folder, binary.name))).toEqual(binary.content);
});

test("the binary, the assembly and the diff of any stage can be downloaded", async ({ lab }) => {
  const { passes, binary } = spvlab.trace(SHADER);
  await lab.open();
  expect((await lab.download("Binary", "0")).content).toEqual(bytesOf(spvlab.assemble(SHADER)));
  expect((await lab.download("Binary", "1")).content).toEqual(bytesOf(passes[0].snapshot.binary));
  const assembly = (await lab.download("Assembly", "output")).content;
  expect(spvlab.validate(assembly).valid).toBe(true);
  expect(spvlab.optimize(assembly, { passes: [] }).stats.before.bytes).toBe(binary.byteLength);
  const diff = await lab.download("Diff", "output");
  expect(diff.name).toBe("shader.opt.diff");
  expect(diff.content.toString()).toContain("\n-%dead = OpIMul %uint %x %x\n");
});

test("a custom pipeline outlasts a look at -O and a reload, and stays with its module", async ({ lab, page }) => {
  const pipeline = [{ pass: "dead-code", enabled: true }];
  const choose = (name: string) => page.getByRole("radio", { name, exact: true }).check();
  await lab.open(SHADER, { options: { pipeline, goal: "size" } });
  await choose("-O");
  await lab.stored('"pipeline":"O"');
  await lab.reload();
  await choose("Custom");
  expect((await lab.workspace()).options).toMatchObject({ pipeline, goal: "size" });

  await choose("-O");
  await lab.dropAndWait("next.spvasm", SHADER);
  await choose("Custom");
  expect((await lab.workspace()).options.pipeline.length).toBeGreaterThan(pipeline.length);
});

test("the arrow keys only browse the menus of passes", async ({ lab, page }) => {
  await lab.open();
  await lab.button("Edit passes").click();
  const [add, turnOff] = [page.getByLabel("Pass to add"), page.getByLabel("Pass to turn off")];
  for (const menu of [add, turnOff, add, turnOff]) await menu.press("ArrowDown");
  await expect(add).toHaveValue(spvlab.catalog().passes[2].name);
  await expect(page.getByRole("radio", { name: "-O", exact: true })).toBeChecked();

  await turnOff.selectOption("simplify");
  await lab.button("Turn off everywhere").click();
  const off = page.locator(".pipeline input:not(:checked) + code");
  const runs = spvlab.trace(SHADER).passes.filter(({ name }) => name === "simplify");
  await expect(off).toHaveText(runs.map(({ name }) => name));
});

test("More flags takes quotes as a shell does", async ({ lab, page }) => {
  const flags = ["--set-spec-const-default-value", "7:12345 8:1"];
  const text = SHADER.replace("%void =", "OpDecorate %two SpecId 8\n%void =").replace("OpConstant", "OpSpecConstant");
  await lab.open(text);
  await lab.setFlags('--set-spec-const-default-value "7:12345 8:1"');
  expect((await lab.download("Binary")).content).toEqual(bytesOf(spvlab.optimize(text, { level: "O", flags }).binary));

  await lab.button(/^More options/).click();
  const field = page.getByLabel("More flags");
  await expect(field).toHaveValue("--set-spec-const-default-value '7:12345 8:1'");
  await field.fill("--fp 'str");
  await expect(page.getByText("is unfinished")).toContainText("7:12345");
});

test("a pass from More flags runs once, also after the pipeline is edited", async ({ lab, page }) => {
  const flags = ["--merge-return", "--simplify", `--${spvlab.catalog().pipelines.O.at(-1)}`];
  await lab.open(SHADER, { options: { flags } });
  await lab.showIdlePasses();
  await page.getByRole("radio", { name: "Custom" }).check();
  await lab.settled();
  const ran = spvlab.trace(SHADER, { level: "O", flags }).passes.map(({ name }) => name);
  await expect(lab.passes.locator(".pass-name")).toHaveText(["All passes", ...ran]);
});

test("during a run nothing of the last options can be downloaded, or copied as a command", async ({ lab, page }) => {
  const workers = await interceptWorkers(page);
  await lab.open(SHADER, { view: { tab: "command" } });
  await workers.plan({ method: "trace", effect: "hang" });
  await lab.setFlags("--freeze-spec-const");
  await expect.poll(workers.held).toBe(1);
  await expect(lab.button("Copy: Command line")).toBeDisabled();
  await lab.button("Download").click();
  for (const what of [/^Binary/, /^Assembly/, /^Diff/]) await expect(lab.button(what)).toBeDisabled();
  await expect(lab.button(/^Workspace/)).toBeEnabled();
});

test("the command is said to write what Download gives only when it does", async ({ lab }) => {
  await lab.open(SHADER, { view: { tab: "command" } });
  await expect(lab.view).toContainText("Download gives");
  await lab.passes.nth(1).click();
  await expect(lab.view).toContainText("not the module after the selected pass");
  await expect(lab.view).not.toContainText("Download gives");
});
