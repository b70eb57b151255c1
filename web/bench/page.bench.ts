/** Measures the built page. docs/playground.md has the command, the method and the figures. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { generatedShader } from "../tests/support/modules.ts";
import { spvlab } from "../tests/support/package.ts";
import { expect, test } from "../tests/support/playground.ts";

const PASSES_VIEWED = 5;
const EDITS = 30;
const FIRST_LOADS = 3;

function spread(milliseconds: number[]): string {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))].toFixed(0);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms (${sorted.length} samples)`;
}

/** Runs in the page. Marks the time of the first frame in which the diff holds this text. */
function markWhenDrawn(text: string): void {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".sheet")?.textContent?.includes(text)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => performance.mark(text)));
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
}

async function timeOfMark(page: Page, name: string): Promise<number> {
  const found = await page.waitForFunction((mark) => performance.getEntriesByName(mark).at(-1)?.startTime, name, {
    polling: 200,
  });
  return (await found.jsonValue()) as number;
}

async function renderers(browser: Browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  return processInfo.filter(({ type }) => type === "renderer");
}

/** Over all threads of the page and its workers. Unlike the clock, it hardly depends on what else the machine does. */
async function processorMilliseconds(browser: Browser): Promise<number> {
  return (await renderers(browser)).reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
}

test("first load", async ({ browser, site }) => {
  const times: number[] = [];
  for (let load = 0; load < FIRST_LOADS; load++) {
    const context = await browser.newContext();
    const page = await context.newPage();
    await page.addInitScript(markWhenDrawn, "main");
    await page.goto(site.url);
    times.push(await timeOfMark(page, "main"));
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    await context.close();
  }
  for (const [file, bytes] of site.sent) console.log(`${String(bytes).padStart(9)}  ${file}`);
  console.log(`first load: ${[...site.sent.values()].reduce((sum, bytes) => sum + bytes)} bytes gzipped`);
  console.log(`navigation to the first diff: ${spread(times)}`);
});

/** Types the letter z again and again at the cursor, which stands just before `name`. */
async function timeEdits(browser: Browser, page: Page, name: string, what: string): Promise<void> {
  await page.evaluate(() =>
    addEventListener("keydown", (key) => performance.mark("key", { startTime: key.timeStamp })),
  );
  const times: number[] = [];
  const processor: number[] = [];
  for (let edit = 1; edit <= EDITS; edit++) {
    const renamed = "z".repeat(edit) + name;
    await page.evaluate(markWhenDrawn, renamed);
    const spent = await processorMilliseconds(browser);
    await page.keyboard.press("z");
    times.push((await timeOfMark(page, renamed)) - (await timeOfMark(page, "key")));
    processor.push((await processorMilliseconds(browser)) - spent);
  }
  console.log(`${what}, key to new diff: ${spread(times)}`);
  console.log(`${what}, processor time for one edit: ${spread(processor)}`);
}

test("edit to diff, in assembly", async ({ browser, lab, page }) => {
  // Each key renames an unused constant, whose removal stands near the top of the diff.
  const text = generatedShader(1000).replace("%two =", "%probe = OpConstant %uint 77777\n%two =");
  await lab.open(text);
  await lab.editor.getByText("%probe").click();
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  await timeEdits(browser, page, "probe", `${spvlab.optimize(text).stats.before.instructions} instructions`);
});

for (const file of ["terrain.frag", "terrain.wgsl"]) {
  test(`edit to diff, in ${file}`, async ({ browser, lab, page }) => {
    // Each key renames an unused variable, whose name starts a line.
    const text = readFileSync(new URL(file, import.meta.url), "utf8");
    await lab.openSource(file, text);
    await lab.editor.getByText("probe").click();
    await page.keyboard.press("Home");
    await timeEdits(browser, page, "probe", `${text.trimEnd().split("\n").length} lines of ${file}`);
  });
}

test("paste to diff", async ({ lab, page }) => {
  const folder = process.env.SOURCES ?? "";
  test.skip(!folder, "set SOURCES to a folder of GLSL or WGSL");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    /\.(vert|frag|comp|wgsl)$/.test(file),
  );
  await lab.visit();
  let reached = 0;
  for (const file of files) {
    // The comment keeps a source apart from an equal one before it.
    await lab.paste(`${readFileSync(join(folder, file), "utf8")}\n// ${file}`);
    const status = page.locator(".status-bar");
    await expect(status).not.toHaveAttribute("data-status", "running");
    const isDone = (await status.getAttribute("data-status")) === "done";
    if (isDone) await lab.settled();
    const stage = await lab.fileName.textContent();
    if (isDone && stage?.endsWith(file.slice(-5)) && (await lab.rows.count()) > 0) reached += 1;
    else console.log(`${file}, as ${stage}: ${(await lab.problems.textContent())?.slice(0, 150)}`);
  }
  console.log(`${reached} of ${files.length} sources went from paste to diff, in the right language and stage`);
});

/** The times between frames while `act` runs. */
async function frameTimes(page: Page, act: () => Promise<void>): Promise<number[]> {
  const recording = await page.evaluateHandle(() => {
    const state = { times: [] as number[], stopped: false };
    const frame = (previous: number) => {
      const now = performance.now();
      state.times.push(now - previous);
      if (!state.stopped) requestAnimationFrame(() => frame(now));
    };
    frame(performance.now());
    return state;
  });
  await act();
  return recording.evaluate((state) => ((state.stopped = true), state.times.slice(1)));
}

/** The most memory that a page's process has held, its workers included. Linux only. */
async function peakMebibytes(browser: Browser): Promise<number> {
  const peak = (id: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) / 1024;
  return Math.max(...(await renderers(browser)).map(({ id }) => peak(id)));
}

test("a large module", async ({ browser, lab, page }) => {
  const file = process.env.LARGE_MODULE ?? "";
  test.skip(!file, "set LARGE_MODULE to a binary");
  await lab.visit();
  const start = performance.now();
  await page.locator("input[type=file]").setInputFiles(file);
  await expect(lab.fileName).toHaveText(basename(file));
  await lab.settled();
  console.log(`${basename(file)} to its first diff: ${(performance.now() - start).toFixed(0)} ms`);

  const scroll = async () => {
    for (let turn = 0; turn < 40; turn++) await page.mouse.wheel(0, 200);
  };
  await lab.view.hover();
  console.log(`frames, scrolling the diff: ${spread(await frameTimes(page, scroll))}`);
  await page.locator(".cm-scroller").hover();
  console.log(`frames, scrolling the editor: ${spread(await frameTimes(page, scroll))}`);
  await lab.editor.press("ControlOrMeta+End");
  for (let burst = 1; burst <= 2; burst++) {
    const type = () => page.keyboard.type("; a comment, typed at ten keys a second\n", { delay: 100 });
    console.log(`frames, typing: ${spread(await frameTimes(page, type))}`);
    await lab.settled();
  }
  for (const pass of (await page.locator(".pass:not(.idle)").all()).slice(1, 1 + PASSES_VIEWED)) {
    await pass.click();
    await lab.settled();
  }
  console.log(`peak memory, after viewing ${PASSES_VIEWED} passes: ${(await peakMebibytes(browser)).toFixed(0)} MiB`);
});
