import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHADER } from "./support/modules.ts";
import { bytesOf, shell, spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";

test("the pipeline is -O, -Os, or passes turned off, reordered, removed and added", async ({ lab, page }) => {
  const names = lab.passes.locator(".pass-name");
  const shows = async (options: Parameters<typeof spvlab.trace>[1]) => {
    await expect(names).toHaveText([
      "All passes",
      ...spvlab.trace(SHADER, { ...options, goal: "size" }).passes.map(({ name }) => name),
    ]);
  };
  await lab.open();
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
  await page.getByLabel("Add a pass").selectOption(first);
  await shows({ passes: [second, ...rest, first] });
  await lab.button("All off").click();
  await expect(names).toHaveText(["All passes"]);
});

test("the downloaded binary equals the output of the command and of the script that the page shows", async ({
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
  expect((await lab.download("Assembly", "output")).content.toString()).toBe(spvlab.disassemble(binary));
  const diff = await lab.download("Diff", "output");
  expect(diff.name).toBe("shader.opt.diff");
  expect(diff.content.toString()).toContain("\n-%dead = OpIMul %uint %x %x\n");
});
