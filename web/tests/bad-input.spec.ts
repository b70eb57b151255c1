import { deflateSync } from "node:zlib";
import { decodeFragment, encodeFragment } from "../src/workspace/permalink.ts";
import { newWorkspace, UnreadableError } from "../src/workspace/format.ts";
import { SHADER } from "./support/modules.ts";
import { bytesOf, spvlab } from "./support/package.ts";
import { expect, fragmentOf, test } from "./support/playground.ts";
import { interceptWorkers } from "./support/workers.ts";

const link = fragmentOf({ input: { text: SHADER } });

test("a file that cannot be opened gets a message, and the work stays", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  const files: [string, Buffer | string, RegExp][] = [
    ["picture.png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /not a SPIR-V module/],
    ["empty.spv", "", /is empty/],
    ["add.cl", "__kernel void add() {}\n", /OpenCL C.*clang/s],
    ["notes.txt", "Buy milk.\n", /not a SPIR-V module/],
    ["cut.spv", bytesOf(spvlab.assemble(SHADER)).subarray(0, 42), /not a SPIR-V module/],
    ["package.json", '{"name": "other"}', /does not hold a spvlab workspace/],
    ["cut.spvlab.json", '{"format": "spvlab-work', /cut off/],
    ["new.spvlab.json", '{"format": "spvlab-workspace", "version": 99}', /newer spvlab/],
  ];
  for (const [name, content, message] of files) {
    await lab.drop(name, content);
    await expect(lab.alert.filter({ hasText: name })).toContainText(message);
    await expect(lab.editor).toContainText("; my work");
  }
});

test("a link that cannot be opened gets a message, and the work stays @core", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await lab.stored("; my work");
  const links: [string, RegExp][] = [
    [link.slice(0, -20), /cut off or damaged/],
    [`${link.slice(0, 100)}AAAAAAAA${link.slice(108)}`, /cut off or damaged/],
    ["#nonsense", /does not hold/],
    [link.replace("#v1", "#v99"), /newer spvlab/],
    [`#v1.${deflateSync(Buffer.alloc(300 * 2 ** 20, " ")).toString("base64url")}`, /inflates past the limit/],
    [fragmentOf({ input: { text: 7 } }), /field "input/],
    [fragmentOf({ input: { binary: "AAAAAAAA" } }), /not a SPIR-V module/],
  ];
  for (const [fragment, message] of links) {
    await page.evaluate((hash) => (location.hash = hash), fragment);
    await expect(lab.alert).toContainText(message);
    await expect(lab.editor).toContainText("; my work");
    await lab.button("Dismiss").click();
  }
  await lab.visit(links[0][0]);
  await expect(lab.alert).toContainText("cut off");
  await expect(lab.editor).toContainText("; my work");
});

test("no cut of a link opens as something else", async () => {
  const workspace = newWorkspace("ünï 🙂.spvasm", { text: SHADER });
  const fragment = (await encodeFragment(workspace)) ?? "";
  expect(await decodeFragment(`${fragment}).`)).toEqual(workspace);
  for (let length = 1; length < fragment.length - 1; length += 7) {
    await expect(decodeFragment(fragment.slice(0, length))).rejects.toBeInstanceOf(UnreadableError);
  }
});

test("names and strings stay text in every view", async ({ lab, page }) => {
  const markup = "<img src=x class=planted>";
  const text = SHADER.replace("shader.frag", markup);
  const pipeline = [markup, ...spvlab.catalog().pipelines.O].map((pass) => ({ pass }));
  await lab.open(text, { name: markup, options: { pipeline }, view: { function: markup } });
  await expect(lab.fileName).toHaveText(markup);
  await lab.rows.filter({ hasText: "%dead =" }).click();
  await expect(lab.history).toContainText(`${markup}:12`);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await lab.settled();
    await expect(page.locator(".planted")).toHaveCount(0);
  }
  await lab.open(text, { options: { flags: [markup] } }, "refused");
  await expect(lab.problems).toContainText("planted");
  await expect(page.locator(".planted")).toHaveCount(0);
});

test("a worker that dies is restarted, and the user is told", async ({ lab, page }) => {
  await lab.open();
  for (const death of ["throw new Error('planted')", "close()"]) {
    await lab.settled();
    for (const worker of page.workers()) await worker.evaluate(`setTimeout(() => { ${death} })`).catch(() => {});
    await expect(lab.alert.first()).toContainText("The worker stopped");
    await lab.prepend("; still here");
    await lab.settled();
    await expect(lab.rows.filter({ hasText: "%dead =" })).toBeVisible();
    await page.reload();
  }
});

test("an input that kills every worker is not retried for ever", async ({ lab, page }) => {
  const workers = await interceptWorkers(page);
  await lab.open();
  await workers.plan({ method: "trace", effect: "fail" });
  await page.getByRole("radio", { name: "-Os" }).check();
  await lab.settled("crashed");
  await expect(lab.alert.last()).toContainText("stopped again");
  await workers.plan(null);
  await lab.button("Run again").click();
  await lab.settled();
});

test("long work shows progress, and ends at Cancel or at a newer edit", async ({ lab, page }) => {
  const workers = await interceptWorkers(page);
  await lab.open();
  await workers.plan({ method: "trace", effect: "hang" });
  await page.getByRole("radio", { name: "-Os" }).check();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect.poll(workers.held).toBe(1);
  await lab.button("Cancel").click();
  await expect(page.getByText("The run was cancelled")).toBeVisible();
  await expect(lab.rows.first()).toBeVisible();
  await expect.poll(workers.held).toBe(0);

  await lab.button("Run again").click();
  await expect.poll(workers.held).toBe(1);
  await workers.plan(null);
  await lab.prepend("; a newer edit");
  await lab.settled();
  expect(await workers.held()).toBe(0);
  await expect(lab.alert).toHaveCount(0);
});
