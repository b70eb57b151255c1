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

test("a file opens in every form that people have it @core", async ({ lab, page }) => {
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

test("pasted assembly is optimized, and a pasted hex array is disassembled @core", async ({ lab }) => {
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
  const programs = await page.locator(".example-programs").last().locator("strong").allTextContents();
  await page.getByRole("searchbox").fill(`${rules[0].name} ${rules[0].algebra}`);
  await page.getByText(rules[0].name, { exact: true }).and(page.locator("dialog strong")).click();
  await expect(lab.fileName).toHaveText(`${rules[0].name}.spvasm`);
  expect((await lab.workspace()).input.text).toBe(rules[0].example);

  for (const title of programs) {
    await lab.openExample(title);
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
    if (form === "binary") await lab.dropAndWait("shader.spv", bytesOf(spvlab.assemble(NOT_FOR_VULKAN)), "refused");
    await page.getByLabel("Target").selectOption("vulkan1.3");
    await lab.problems.getByRole("button").filter({ hasText: vuid }).first().click();
    await expect(page.locator(".cm-activeLine")).toContainText(opcode);
  }
});

test("an array pasted into a module opens by itself, and leaves the module as it was", async ({ lab }) => {
  await lab.visit();
  await lab.dropAndWait("mine.spv", binary);
  await lab.paste(hexArray, "ControlOrMeta+End");
  await expect(lab.fileName).toHaveText("pasted.spv");
  await lab.stored("pasted.spv");
  const inputs = (await lab.records()).map(({ name, workspace }) => [name, JSON.parse(workspace).input]);
  const input = { binary: binary.toString("base64") };
  expect(Object.fromEntries(inputs)).toEqual({ "mine.spv": input, "pasted.spv": input });
});

test("a header with a disassembly above its array is the array, and the page says so", async ({ lab, page }) => {
  const header = `#if 0\n${spvlab.disassemble(words)}\n#endif\n\n${hexArray}`;
  await lab.visit();
  await lab.dropAndWait("shader.h", header);
  await expect(page.getByText("disassembled")).toBeVisible();
  await lab.paste(header);
  await expect(lab.fileName).toHaveText("pasted.spv");

  await lab.open(header);
  await expect(page.getByText("only its numbers are read")).toBeVisible();
  await lab.button("Disassemble it").click();
  await expect(page.getByText("disassembled")).toBeVisible();
  await lab.settled();
  await lab.prepend("OpNop");
  await lab.settled("refused");
});

test("a pasted comment with the magic number is a comment", async ({ lab }) => {
  await lab.open();
  await lab.paste("; the magic number is 0x07230203\n", "ControlOrMeta+Home");
  await lab.settled();
  await expect(lab.editor).toContainText("; the magic number");
  await expect(lab.fileName).toHaveText("shader.spvasm");
  await expect(lab.alert).toHaveCount(0);
});

test("a bad word in an array is named, pasted or dropped", async ({ lab }) => {
  const damaged = hexArray.replace("0x00020011", "0x0002OO11");
  await lab.visit();
  await lab.drop("damaged.h", damaged);
  await expect(lab.alert).toContainText("0x0002OO11");
  await lab.paste(damaged);
  await expect(lab.problems).toContainText("0x0002OO11");
});

test("the user's options go on to the next module, and an example's name and target do not", async ({ lab, page }) => {
  const target = page.getByLabel("Target");
  await lab.visit();
  await target.selectOption("vulkan1.4");
  await lab.setFlags("--scalar-block-layout");
  await lab.dropAndWait("mine.spv", binary);
  await lab.paste(SHADER);
  await expect(lab.fileName).toHaveText("pasted.spvasm");
  expect((await lab.workspace()).options).toMatchObject({ targetEnv: "vulkan1.4", flags: ["--scalar-block-layout"] });

  for (const bring of [() => lab.paste(SHADER), () => lab.drop("mine.spv", binary)]) {
    await lab.openExample("An invalid module");
    await expect(target).toHaveValue("vulkan1.3");
    await bring();
    await expect(page.getByText("the example's Target").last()).toBeVisible();
    await expect(target).toHaveValue("");
    await expect(lab.fileName).not.toHaveText("invalid.spvasm");
  }
});

test("a typo hides no other error", async ({ lab }) => {
  const mistyped = SHADER.replace("OpBitwiseOr %uint", "OpBitwiseOr %bool").replace("%rest %scale", "%rest %scael");
  await lab.open(mistyped.replace("OpReturn", "OpRetrun"), {}, "refused");
  await expect(lab.problems).toContainText("3 errors");
  for (const word of ["OpRetrun", "OpBitwiseOr", "%scael"]) await expect(lab.problems).toContainText(word);
});

test("a binary that is cut between two instructions says so first", async ({ lab }) => {
  await lab.visit();
  await lab.dropAndWait("cut.spv", binary.subarray(0, -8), "refused");
  await expect(lab.problems.getByRole("listitem").first()).toContainText("binary.truncated");
});
