import { NOT_FOR_VULKAN, SHADER } from "./support/modules.ts";
import { bytesOf, spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";

const words = spvlab.assemble(SHADER);
const binary = bytesOf(words);
const hexArray = `const uint32_t code[] = {\n${Array.from(words, (word) => `0x${word.toString(16).padStart(8, "0")}`).join(", ")}\n};`;

test("the first visit opens on an example with changes and remarks", async ({ lab }) => {
  await lab.visit();
  await expect(lab.problems).toContainText("Valid");
  await lab.showTab("Remarks");
  await expect(lab.rows.locator(".fired").first()).toBeVisible();
});

test("a file opens in every form that people have it", async ({ lab, page }) => {
  await lab.visit();
  const expected = (input: Uint32Array | string) => bytesOf(spvlab.optimize(input).binary);
  const files: [string, Buffer | string, Buffer][] = [
    ["little.spv", binary, expected(words)],
    ["big.spv", Buffer.from(binary).swap32(), expected(words)],
    ["array.h", hexArray, expected(words)],
    ["crlf.spvasm", `\ufeff${SHADER.replaceAll("\n", "\r\n")}`, expected(SHADER)],
    ["utf16.spvasm", Buffer.from(`\ufeff${SHADER}`, "utf16le"), expected(SHADER)],
    ["coloured.spvasm", SHADER.replace(/%\w+/g, "\x1b[34m$&\x1b[0m"), expected(SHADER)],
  ];
  for (const [name, content, output] of files) {
    await lab.dropAndWait(name, content);
    await expect(lab.editor).toContainText("OpCapability Shader");
    expect((await lab.download("Binary")).content, name).toEqual(output);
  }

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), lab.button("Open").click()]);
  await chooser.setFiles({ name: "chosen.spv", mimeType: "application/octet-stream", buffer: binary });
  await expect(lab.fileName).toHaveText("chosen.spv");
});

test("pasted assembly is optimized, and a pasted hex array is disassembled", async ({ lab }) => {
  await lab.visit();
  await lab.paste(SHADER);
  await lab.settled();
  expect((await lab.download("Binary")).content).toEqual(bytesOf(spvlab.optimize(SHADER).binary));
  await lab.paste(hexArray);
  await expect(lab.fileName).toHaveText("pasted.spv");
  await expect(lab.editor).toContainText("OpBitwiseXor");
});

test("an edited binary becomes assembly, and keeps its version", async ({ lab }) => {
  await lab.visit();
  await lab.dropAndWait("old.spv", bytesOf(spvlab.assemble(SHADER, { targetEnv: "spv1.3" })));
  await lab.prepend("; edited");
  await expect(lab.fileName).toHaveText("old.spvasm");
  await lab.settled();
  expect((await lab.download("Binary")).content.readUInt32LE(4)).toBe(0x00010300);
});

test("the examples hold every rule, and each program opens", async ({ lab, page }) => {
  await lab.visit();
  const { rules } = spvlab.catalog();
  await lab.button("Examples").click();
  await expect(page.locator(".example-rules button")).toHaveCount(rules.length);
  const programs = await page.locator(".example-programs strong").allTextContents();
  await page.getByRole("searchbox").fill(`${rules[0].name} ${rules[0].algebra}`);
  await page.getByText(rules[0].name, { exact: true }).and(page.locator("dialog strong")).click();
  await expect(lab.fileName).toHaveText(`${rules[0].name}.spvasm`);
  expect((await lab.workspace()).input.text).toBe(rules[0].example);

  for (const title of programs) {
    await lab.button("Examples").click();
    await page.getByText(title).click();
    await lab.settled(title.includes("invalid") ? "refused" : "done");
  }
});

test("an error shows inline and in the list, leads to its place, and leaves the last result as stale", async ({
  lab,
  page,
}) => {
  await lab.open();
  const broken = SHADER.replace("OpBitwiseOr", "OpBitwizeOr");
  const [{ code }] = spvlab.validate(broken).diagnostics;
  await lab.paste(broken);
  await lab.settled("refused");
  await expect(page.locator(".cm-lintRange-error").first()).toContainText("OpBitwizeOr");
  await expect(page.getByText("This is the last good result")).toBeVisible();
  await expect(lab.rows.filter({ hasText: "%dead" })).toBeVisible();

  await lab.problems.getByRole("button").filter({ hasText: code }).first().click();
  await expect(page.locator(".cm-activeLine")).toContainText("OpBitwizeOr");
  await expect(lab.editor).toBeFocused();

  await lab.paste(SHADER);
  await lab.settled();
  await expect(page.getByText("This is the last good result")).toBeHidden();
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("the target environment decides what is valid, in assembly and in a binary", async ({ lab, page }) => {
  const [{ vuid = "no VUID", line = 0 }] = spvlab.validate(NOT_FOR_VULKAN, { targetEnv: "vulkan1.3" }).diagnostics;
  const opcode = /Op\w+/.exec(NOT_FOR_VULKAN.split("\n")[line - 1])?.[0] ?? "no opcode";
  await lab.open(NOT_FOR_VULKAN);
  for (const form of ["assembly", "binary"]) {
    if (form === "binary") await lab.dropAndWait("shader.spv", bytesOf(spvlab.assemble(NOT_FOR_VULKAN)));
    await page.getByLabel("Target").selectOption("vulkan1.3");
    await lab.problems.getByRole("button").filter({ hasText: vuid }).first().click();
    await expect(page.locator(".cm-activeLine")).toContainText(opcode);
  }
});
