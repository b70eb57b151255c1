/** GLSL and WGSL as the input. */
import { readdirSync, readFileSync } from "node:fs";
import { ASSEMBLY, detectDialect } from "../src/source/dialects.ts";
import { SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";
import { COMPUTE, FRAGMENT, VERTEX } from "./support/shaders.ts";
import type { Site } from "./support/site.ts";
import { interceptWorkers } from "./support/workers.ts";

const compilersSent = (site: Site) =>
  ["glslang", "naga"].filter((name) => [...site.sent.keys()].some((file) => file.includes(name)));

test("a file's name tells its language and stage, and else its text does", () => {
  const glsl = (stage: string) => ({ language: "glsl", stage });
  expect(detectDialect(VERTEX)).toEqual(glsl("vert"));
  expect(detectDialect(VERTEX, "Sky.COMP.glsl")).toEqual(glsl("comp"));
  expect(detectDialect(`// @vertex, cbuffer, gl_Position\n${FRAGMENT}// OpCapability Shader`)).toEqual(glsl("frag"));
  expect(detectDialect(COMPUTE, "notes.txt")?.language).toBe("wgsl");
  expect(detectDialect("float4 main() : SV_Target { return 1; }", "a.frag")?.language).toBe("hlsl");
  expect(detectDialect(`OpCapability Shader\nOpSource GLSL 450 %1 "\n${FRAGMENT}"`, "a.frag")).toEqual(ASSEMBLY);
  expect(detectDialect(Buffer.from(spvlab.assemble(SHADER).buffer).toString(), "a.frag")).toEqual(ASSEMBLY);
  expect(detectDialect(`// OpLabel\n${COMPUTE}`, "a.wgsl")?.language).toBe("wgsl");
  expect(detectDialect('[shader("miss")] void main(inout P p) {}', "a.rmiss")?.language).toBe("hlsl");
  expect(detectDialect("#version 460\nlayout(location = 0) rayPayloadInEXT vec3 hit;")).toEqual(glsl("rmiss"));
  expect(detectDialect("hello", "constructor.toString")).toBeUndefined();
});

test("a compiler is fetched when it is first needed, and then works offline @core", async ({ lab, page, site }) => {
  await lab.visit();
  await expect(lab.view).toContainText("distance(uv, spot.centre)");
  await lab.paste(SHADER);
  await expect(lab.fileName).toHaveText("pasted.spvasm");
  await lab.settled();
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  expect(compilersSent(site)).toEqual([]);

  await lab.paste(VERTEX);
  await expect(lab.fileName).toHaveText("pasted.vert");
  await expect(lab.view).toContainText("projection * (view * (model * position))");
  expect(compilersSent(site)).toEqual(["glslang"]);

  await expect.poll(() => lab.cachedFiles()).toContain("glslang");
  site.reachable = false;
  await lab.openSource("other.frag", FRAGMENT);
  await expect(lab.view).toContainText("discard");
});

// Firefox reports the request that is cut here as an uncaught error of the page, though the page handles it.
test("a compiler that cannot be fetched gives a message, and loses no text", async ({ lab, site }) => {
  await lab.visit();
  await expect.poll(() => lab.cachedFiles()).toContain("index.html");
  site.reachable = false;
  await lab.paste(COMPUTE);
  await lab.settled("crashed");
  await expect(lab.problems).toContainText("naga could not be loaded");
  await expect(lab.editor).toContainText("cells[id.x]");
  site.reachable = true;
  await lab.button("Run again").click();
  await expect(lab.view).toContainText("cells[id.x]");
});

for (const { file, text, typo, line, word } of [
  { file: "a.frag", text: `#line 100\n${FRAGMENT}`, typo: "look.blue,", line: 8, word: "lok" },
  { file: "a.wgsl", text: `// é\n${COMPUTE}`, typo: "8u", line: 5, word: "lok" },
]) {
  test(`an error in ${file} is shown at its place, over the last good result`, async ({ lab, page }) => {
    await lab.openSource(file, text);
    const good = await lab.rows.count();
    await lab.paste(text.replace(typo, typo.replace(/^\w+/, word)));
    await lab.settled("refused");
    await expect(lab.problems.locator(".error .position").first()).toHaveText(new RegExp(`^${line}:\\d+$`));
    await expect(page.locator(".cm-lintRange-error").first()).toHaveText(word);
    await expect(page.getByText("Stale.")).toBeVisible();
    await expect(lab.rows).toHaveCount(good);
    await lab.editor.press("ControlOrMeta+z");
    await lab.settled();
    await expect(lab.fileName).toHaveText(file);
  });
}

test("WGSL that needs its host gets a warning at that line, or a refusal that names the cause", async ({ lab }) => {
  await lab.openSource("a.wgsl", `${COMPUTE.replace("8u", "gain")}@id(3) override gain: u32;`);
  await expect(lab.problems.locator(".warning")).toContainText(/gain has no default.*6:/);
  await lab.paste(`${COMPUTE}@group(0) @binding(1) var video: texture_external;`);
  await lab.settled("refused");
  await expect(lab.problems.locator(".error")).toContainText("TEXTURE_EXTERNAL");
});

test("a compiler that crashes or hangs gives a message, and loses no text", async ({ lab, page }) => {
  const workers = await interceptWorkers(page);
  await page.clock.install();
  await lab.openSource("a.frag", FRAGMENT);
  await workers.plan({ method: "compile", effect: "fail" });
  await lab.prepend("// one");
  await lab.settled("crashed");
  await expect(lab.problems).toContainText("glslang crashed");

  await workers.plan({ method: "compile", effect: "hang" });
  await lab.button("Run again").click();
  await expect.poll(workers.held).toBe(1);
  await page.clock.fastForward(21_000);
  await expect(lab.problems).toContainText("glslang did not finish");
  expect(await workers.held()).toBe(0);

  await workers.plan(null);
  await lab.button("Run again").click();
  await lab.settled();
  expect((await lab.workspace()).input.text).toBe(`// one\n${FRAGMENT}`);
});

test("a source file gives one binary however it was saved, which can be taken over", async ({ lab, page }) => {
  await lab.openSource("clean.frag", FRAGMENT);
  const clean = (await lab.download("Binary", "0")).content;
  const windows = `\ufeff${FRAGMENT.replaceAll("\n", "\r\n")}`;
  const saved = {
    "bom.frag": Buffer.from(windows),
    "wide.glsl": Buffer.from(windows, "utf16le"),
    "latin.fs": Buffer.from(`${FRAGMENT}// café`, "latin1"),
  };
  for (const [name, content] of Object.entries(saved)) {
    await lab.dropAndWait(name, content);
    expect((await lab.download("Binary", "0")).content).toEqual(clean);
  }

  await lab.button("SPIR-V").click();
  await expect(page.getByRole("textbox", { name: "Compiled SPIR-V" })).toContainText("OpEntryPoint Fragment");
  await lab.button("Edit as assembly").click();
  await expect(lab.fileName).toHaveText("latin.spv");
  expect(Buffer.from((await lab.workspace()).input.binary, "base64")).toEqual(clean);
  await lab.stored("// caf");

  await lab.openSource("linked.frag", `\ufeff${FRAGMENT}// only in the link`);
  await lab.button("SPIR-V").click();
  await lab.button("Edit as assembly").click();
  await lab.stored("// only in the link");
});

test("the menus choose the language and the stage, and HLSL gets its command", async ({ lab, page, site }) => {
  await lab.open();
  await lab.dropAndWait("it's.hlsl", "float4 main() : SV_Target { return 1; }", "refused");
  await expect(page.locator(".snippet")).toContainText(`-T ps_6_5 -E main 'it'"'"'s.hlsl' -Fo`);
  await page.getByLabel("Shader stage").selectOption("vert");
  await expect(page.locator(".snippet")).toContainText("-T vs_6_5");
  expect(compilersSent(site)).toEqual([]);

  await lab.dropAndWait("wrong.frag", VERTEX, "refused");
  await page.getByLabel("Shader stage").selectOption("vert");
  await page.getByLabel("Target").selectOption("vulkan1.0");
  await lab.settled();
  await lab.reload();
  await expect(page.getByLabel("Shader stage")).toHaveValue("vert");
  expect(await lab.copied(lab.button("Share"))).toContain("#v2.");
});

test("a source line marks what it became, and the reverse; remarks stand at their line", async ({ lab, page }) => {
  await lab.openSource("a.vert", VERTEX);
  const remark = page.locator(".cm-line", { hasText: "gl_Position =" }).locator(".cm-remark");
  await expect(remark).toHaveAttribute("title", /^line 6: algebra\.matrix-chain/);

  await lab.editor.getByText("gl_PointSize").click();
  await expect(lab.view.locator(".linked")).toHaveText([/gl_PointSize = position.w/]);
  await lab.rows.filter({ hasText: "(view * (model" }).click();
  await expect(page.locator(".cm-linked")).toHaveText([/gl_Position =/]);
  await expect(lab.history).toContainText("line 6");

  await lab.showTab("Assembly");
  await lab.editor.getByText("gl_Position").click();
  await expect(lab.view.locator(".linked", { hasText: "OpMatrixTimesVector" })).toHaveCount(3);
  await page.keyboard.press("Shift+ArrowDown");
  await expect(lab.view.locator(".linked").first()).toContainText(/OpLine \S+ 7 /);
  await lab.showTab("Remarks");
  await expect(lab.rows.filter({ hasText: "matrix-chain" }).first()).toContainText("line 6: gl_Position = projection");
});

test("the arms of a one-line if have their line", async ({ lab, page }) => {
  await lab.openSource(
    "a.frag",
    FRAGMENT.replace("discard;", "color.r = pow(uv.x, 2.0); else discard;").replace(
      "color = vec4(uv,",
      "color.gba = vec3(uv.y,",
    ),
  );
  await expect(page.locator(".cm-line", { hasText: "pow" }).locator(".cm-remark")).toHaveAttribute(
    "title",
    /small-power/,
  );
});

test("the validator's error in a compiled module is at the source's line", async ({ lab }) => {
  await lab.openSource("a.frag", FRAGMENT, { options: { flags: ["--max-access-chain-indexes=0"] } }, "refused");
  await expect(lab.problems.locator(".error .position")).toHaveText(["6", "7"]);
});

test("a source's text stays text", async ({ lab, page }) => {
  const markup = '<img src=x onerror="throw 1">';
  await lab.openSource(`${markup}.vert`, VERTEX.replace("* position;", `* position; // ${markup}`));
  await lab.showTab("Remarks");
  await lab.rows.filter({ hasText: "matrix-chain" }).first().click();
  await expect(lab.history).toContainText(markup);
  await lab.prepend(`#error ${markup}`);
  await expect(lab.problems).toContainText("onerror");
  await expect(page.locator("main img:not(.cm-widgetBuffer)")).toHaveCount(0);
});

test("each source example is short, and the passes change it", async ({ lab }) => {
  const folder = new URL("../src/examples/", import.meta.url);
  const files = readdirSync(folder).filter((file) => /\.(vert|frag|comp|wgsl)$/.test(file));
  await lab.visit();
  await lab.button("Examples").click();
  const titles = await lab.page.locator(".example-programs").first().locator("strong").allTextContents();
  await lab.page.keyboard.press("Escape");
  const opened = new Set<string | null>();
  for (const title of titles) {
    await lab.openExample(title);
    await lab.showTab("Diff");
    await lab.settled();
    await expect(lab.view.locator(".side.before.changed, .side.removed").first()).toBeVisible();
    opened.add(await lab.fileName.textContent());
  }
  expect([...opened].sort()).toEqual(files.sort());
  for (const file of files) expect(readFileSync(new URL(file, folder), "utf8").split("\n").length).toBeLessThan(30);
});
