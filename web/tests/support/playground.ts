/** The page, as the tests use it. */
import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { SHADER } from "./modules.ts";
import { Site } from "./site.ts";

/** A fragment, made from docs/permalinks.md and not by the page's own code. */
export function fragmentOf(fields: object): string {
  const json = JSON.stringify({ format: "spvlab-workspace", version: 1, ...fields });
  return `#v1.${deflateSync(json).toString("base64url")}`;
}

export class Playground {
  readonly editor: Locator;
  readonly fileName: Locator;
  readonly passes: Locator;
  readonly problems: Locator;
  readonly view: Locator;
  readonly rows: Locator;
  readonly history: Locator;
  readonly alert: Locator;

  constructor(
    readonly page: Page,
    readonly site: Site,
  ) {
    this.editor = page.getByRole("textbox", { name: "SPIR-V assembly" });
    this.fileName = page.locator(".file-name");
    this.passes = page.getByRole("listbox", { name: "Passes" }).getByRole("option");
    this.problems = page.getByRole("region", { name: "Problems" });
    this.view = page.getByRole("tabpanel");
    this.rows = this.view.locator(".virtual-row");
    this.history = page.getByRole("region", { name: "Instruction history" });
    this.alert = page.getByRole("alert");
  }

  /** A fresh load, even where only the fragment differs from the last address. */
  async visit(fragment = "", status = "done"): Promise<void> {
    await this.page.goto("about:blank");
    await this.page.goto(this.site.url + fragment);
    await this.settled(status);
  }

  /** Opens assembly, through a link. */
  open(text = SHADER, fields: object = {}, status = "done"): Promise<void> {
    return this.visit(fragmentOf({ name: "shader.spvasm", input: { text }, ...fields }), status);
  }

  /** Waits until the last run has ended in this way, and the view has its rows. */
  async settled(status = "done"): Promise<void> {
    await expect(this.page.locator(".status-bar")).toHaveAttribute("data-status", status);
    await expect(this.page.locator('[aria-busy="true"]')).toHaveCount(0);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async showTab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  async drop(name: string, content: Buffer | string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ([fileName, base64]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], fileName));
        return transfer;
      },
      [name, Buffer.from(content).toString("base64")],
    );
    await this.editor.dispatchEvent("drop", { dataTransfer });
  }

  async dropAndWait(name: string, content: Buffer | string, status = "done"): Promise<void> {
    await this.drop(name, content);
    await expect(this.fileName).toHaveText(name);
    await this.settled(status);
  }

  /** Replaces the editor's text. */
  async paste(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  /** Adds a line at the top, where it is always in view. */
  async prepend(line: string): Promise<void> {
    await this.editor.press("ControlOrMeta+Home");
    await this.page.keyboard.insertText(line);
    await expect(this.editor).toContainText(line);
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("Enter");
  }

  async saved(click: Locator): Promise<{ name: string; content: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), click.click()]);
    return { name: download.suggestedFilename(), content: await readFile(await download.path()) };
  }

  async download(what: "Binary" | "Assembly" | "Diff" | "Workspace", stage?: string) {
    await this.button("Download").click();
    const menu = this.page.getByRole("dialog", { name: "Download" });
    if (stage) await menu.getByLabel("Stage").selectOption(stage);
    const file = await this.saved(menu.getByRole("button", { name: new RegExp(`^${what}`) }));
    await this.page.keyboard.press("Escape");
    return file;
  }

  /** Everything that the page holds, as a workspace file has it. */
  async workspace() {
    return JSON.parse((await this.download("Workspace")).content.toString());
  }

  async copied(click: Locator): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await click.click();
    const read = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(read).not.toBe("");
    return read();
  }

  /** Waits until the browser has stored a draft that holds this text. */
  async stored(text: string): Promise<void> {
    const readAll = () =>
      new Promise<string>((resolve) => {
        const opening = indexedDB.open("spvlab");
        opening.onsuccess = () => {
          const reading = opening.result.transaction("drafts").objectStore("drafts").getAll();
          reading.onsuccess = () => resolve(reading.result.map(({ workspace }) => workspace).join());
        };
      });
    await expect.poll(async () => (await this.page.evaluate(readAll)).includes(text)).toBe(true);
  }
}

/** Every test also fails on an uncaught error, and on a request to another origin. */
export const test = base.extend<{ site: Site; lab: Playground }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const site = await new Site().start();
    await use(site);
    site.stop();
  },
  lab: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => message.includes("planted") || faults.push(message));
    context.on("request", (request) => {
      if (/^(http|ws)/.test(request.url()) && !request.url().startsWith(site.url)) faults.push(request.url());
    });
    await use(new Playground(page, site));
    expect(faults).toEqual([]);
  },
});

export { expect };
