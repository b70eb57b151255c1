/** Source out, the picture, the interface, the comparison and the rules' switches. */
import type { Locator } from "@playwright/test";
import { compareDrawings } from "../src/engine/pictures.ts";
import { SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";
import { FRAGMENT, TEXTURED, VERTEX } from "./support/shaders.ts";

test("the output is written in four languages, prepared where naga needs it", async ({ lab, page }) => {
  await lab.openSource("a.frag", TEXTURED, { view: { tab: "source" } });
  const output = page.getByRole("textbox", { name: "Translated output" });
  await expect(page.getByLabel("Preparation")).toContainText("map_sampler in set 0 from binding 3 to 259");
  const marks = { WGSL: "textureSample(", GLSL: "#version 450", MSL: "metal::texture2d", HLSL: "Texture2D" };
  for (const [language, mark] of Object.entries(marks)) {
    await page.getByRole("radio", { name: language }).check();
    await expect(output).toContainText(mark);
  }
  await lab.paste(FRAGMENT);
  await expect(output).toContainText("cbuffer");
  await expect(page.getByLabel("Preparation")).toHaveCount(0);

  await lab.openExample("An OpenCL kernel");
  await lab.showTab("Source");
  await expect(lab.view).toContainText(/There is no WGSL.*unsupported capability/i);
  await lab.showTab("Diff");
  await expect(lab.rows.first()).toBeVisible();
});

const pixelOf = (canvas: Locator, x: number, y: number) =>
  canvas.evaluate(
    (element: HTMLCanvasElement, at) => [...(element.getContext("2d")?.getImageData(at.x, at.y, 1, 1).data ?? [])],
    { x, y },
  );

test("a fragment shader is drawn before and after, with the user's uniforms @core", async ({ lab, page }) => {
  await lab.openSource("a.frag", FRAGMENT, { view: { tab: "picture" }, execution: { uniforms: { gone: "1" } } });
  await page.getByLabel("look.blue").fill("1");
  for (const name of ["Input", "Output"]) {
    const canvas = page.getByRole("img", { name, exact: true });
    await expect.poll(() => pixelOf(canvas, 95, 47)).toEqual([254, 126, 255, 255]);
    await expect(lab.view.getByRole("status")).toHaveText("No pixel differs.");
    expect(await pixelOf(canvas, 0, 90)).toEqual([0, 0, 0, 0]);
  }
  await page.getByLabel("look.blue").fill("1, 2");
  await expect(lab.view.getByRole("status")).toContainText("look.blue is of type");
  await lab.paste(VERTEX);
  await expect(lab.view).toContainText("Only a fragment shader has a picture");
});

test("the difference tells rounding from what shows, and excuses only what was undefined", () => {
  const drawing = (reds: number[], discarded: number[]) => ({
    colors: Float32Array.from(reds.flatMap((red) => [red, 0, 0, 1])),
    discarded: Uint8Array.from(discarded),
    uniforms: [],
    diagnostics: [],
  });
  const tally = (was: number, is: number, discards = [0, 0]) => {
    const { slight, visible } = compareDrawings(drawing([was], [discards[0]]), drawing([is], [discards[1]]));
    return visible ? "visible" : slight ? "slight" : "none";
  };
  expect([tally(0.5, 0.5), tally(NaN, 1), tally(Infinity, Infinity), tally(0, 1, [1, 1])]).toEqual(
    Array(4).fill("none"),
  );
  expect(compareDrawings(drawing([NaN, 0], [0, 0]), drawing([1, 0], [0, 0])).free).toBe(1);
  expect(tally(0.5, 0.500001)).toBe("slight");
  expect([tally(0.5, 0.6), tally(1, NaN), tally(1, 1, [0, 1]), tally(1, 1, [1, 0])]).toEqual(Array(4).fill("visible"));
});

test("Interface shows what is bound and what went, and a remark's switch disables its rule", async ({ lab, page }) => {
  await lab.openSource("a.vert", VERTEX, { view: { tab: "interface" } });
  const descriptors = page.getByRole("table", { name: "Descriptors" });
  await expect(descriptors.getByRole("row").nth(1)).toHaveText(/^0, 0.*Camera.*uniform-buffer/);
  await expect(descriptors.locator("tr:has(del)")).toHaveText([/^0, 1.*Spare/]);
  await expect(page.getByRole("table", { name: "Camera" }).getByRole("row").nth(2)).toHaveText(/^64viewmat4/);

  await lab.showTab("Diff");
  const rewritten = lab.rows.filter({ hasText: "(view * (model" });
  await lab.view.getByTitle("Disable algebra.matrix-chain").click();
  await expect(rewritten).toHaveCount(0);
  await lab.showTab("Command");
  await expect(lab.view).toContainText("--disable=algebra.matrix-chain a.spv");
  await lab.showTab("Diff");
  await lab.button("Enable algebra.matrix-chain").click();
  await lab.rows.filter({ hasText: "algebra.matrix-chain" }).getByText("algebra.matrix-chain").click();
  await lab.button("Disable algebra.matrix-chain").press("Enter");
  await expect(rewritten).toHaveCount(0);
});

test("Compare holds the result against a second module, which the workspace keeps", async ({ lab, page }) => {
  await lab.open(SHADER, { view: { tab: "compare" } });
  const choose = (name: string, content: string) =>
    lab.view.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await choose("broken.spvasm", "OpCapability Shadre");
  await expect(lab.alert).toContainText("broken.spvasm");

  await choose("unoptimized.spvasm", SHADER);
  const { counts } = spvlab.diffModules(spvlab.optimize(SHADER).binary, spvlab.assemble(SHADER));
  await expect(lab.view.locator(".count-added")).toHaveText(`${counts.added} added`);
  await expect(lab.view.locator(".side.added").first()).toBeVisible();
  await page.getByLabel("Optimize it too").check();
  await lab.stored('"optimizesOther":true');
  await lab.reload();
  await expect(lab.view).toContainText("The same, but for ids and order");
});
