import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { type Drawing, layOut } from "../src/engine/layout.ts";
import { SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";

const FLOW = readFileSync(new URL("shaders/flow.spvasm", import.meta.url), "utf8");

/** The examples and a shader of tangled control flow, or else every binary under the folder `SHADERS`. */
function shaders(): string[] {
  const within = (folder: string, extension: string) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(extension))
      .map((name) => join(folder, name));
  if (process.env.SHADERS) return within(process.env.SHADERS, ".spv");
  return ["../src/examples", "shaders"].flatMap((folder) => within(join(import.meta.dirname, folder), ".spvasm"));
}

/** Follows each edge as the browser draws it. Gives the blocks that it enters, and those at its two ends. */
function survey(page: Page, drawing: Drawing) {
  return page.evaluate(({ left, width, height, blocks, edges }) => {
    const near = ({ x, y }: DOMPoint, margin: number) =>
      blocks
        .filter((block) => Math.abs(x - block.x) < block.width / 2 + margin)
        .filter((block) => Math.abs(y - block.y) < block.height / 2 + margin)
        .map(({ name }) => name);
    return edges.map(({ kind, path }) => {
      const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
      line.setAttribute("d", path);
      const length = line.getTotalLength();
      const points = Array.from({ length: length / 8 }, (_, step) => line.getPointAtLength(step * 8));
      const [from, to] = [0, length].map((distance) => near(line.getPointAtLength(distance), 1).join());
      const isCut = points.some(({ x, y }) => x < left || x > left + width || y < 0 || y > height);
      return { kind, from, to, crosses: points.flatMap((point) => near(point, -1)), isCut };
    });
  }, drawing);
}

test("in real shaders every edge joins its two blocks, is drawn whole, and crosses none", async ({ page }) => {
  let surveyed = 0;
  for (const file of shaders().filter((each) => spvlab.validate(readFileSync(each)).valid)) {
    const trace = spvlab.trace(readFileSync(file));
    const graphs = [0, trace.passes.length].flatMap((stage) => spvlab.controlFlow(trace, stage));
    for (const { name, blocks } of graphs.filter((graph) => graph.blocks.length > 1)) {
      const edges = await survey(page, layOut({ blocks: blocks.map((block) => ({ ...block, status: "same" })) }));
      const sort = (kind: string) => (kind === "default" ? "case" : kind);
      const drawn = edges.map(({ from, kind, to }) => `${from} ${sort(kind)} ${to}`);
      const real = blocks.flatMap((from) =>
        from.edges.map(({ kind, to }) => `${from.name} ${sort(kind)} ${blocks[to].name}`),
      );
      expect(new Set(drawn), `${file} ${name}`).toEqual(new Set(real));
      expect(
        edges.filter(({ crosses, isCut }) => crosses.length > 0 || isCut),
        `${file} ${name}`,
      ).toEqual([]);
      surveyed += edges.length;
    }
  }
  expect(surveyed).toBeGreaterThan(100);
  if (process.env.SHADERS) console.log(`${surveyed} edges`);
});

test("a loop of one block has a back edge that can be seen", async ({ lab, page }) => {
  const text = SHADER.replace("%half %again", "%half %loop").replace(
    /OpLoopMerge[^]*%done = /,
    "%half = OpShiftRightLogical %uint %rest %two\nOpLoopMerge %done %loop None\nOpBranchConditional %more %loop %done\n%done = ",
  );
  await lab.open(text, { view: { tab: "graph" } });
  const before = page.getByRole("listbox", { name: "Blocks before" });
  for (const kind of ["true", "continue"]) {
    const { width, height } = await before.locator(`.edge.${kind}`).evaluate((edge: SVGPathElement) => {
      const box = edge.getBBox();
      return { width: box.width, height: box.height };
    });
    expect(Math.min(width, height), kind).toBeGreaterThan(12);
  }
});

test("a switch's edges carry their values @core", async ({ lab, page }) => {
  await lab.open(FLOW, { view: { tab: "graph", function: "%classify_i1_" } });
  const labels = page.getByRole("listbox", { name: "Blocks before" }).locator(".edge-label");
  for (const values of ["-1", "2, 3, 5", "7", "default"])
    await expect(labels.getByText(values, { exact: true })).toBeVisible();
});
