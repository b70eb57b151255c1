/** The page, as the tests use it. */
import { deflateSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import type { Draft } from "../../src/workspace/drafts.ts";
import { savedBy } from "./downloads.ts";
import { SHADER } from "./modules.ts";
import { Site } from "./site.ts";

/** A fragment, made from docs/permalinks.md and not by the page's own code. */
export function fragmentOf(fields: object, version = 1): string {
  const json = JSON.stringify({ format: "spvlab-workspace", version, ...fields });
  return `#v${version}.${deflateSync(json).toString("base64url")}`;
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
  readonly drafts: Locator;

  constructor(
    readonly page: Page,
    readonly site: Site,
  ) {
    this.editor = page.getByRole("textbox", { name: /^(SPIR-V assembly|\w+ source)$/ });
    this.fileName = page.locator(".file-name");
    this.passes = page.getByRole("listbox", { name: "Passes" }).getByRole("option");
    this.problems = page.getByRole("region", { name: "Problems" });
    this.view = page.getByRole("tabpanel");
    this.rows = this.view.locator(".virtual-row");
    this.history = page.getByRole("region", { name: "Instruction history" });
    this.alert = page.getByRole("alert");
    this.drafts = page.getByRole("dialog", { name: "Drafts" }).getByRole("listitem");
  }

  /** A fresh load, even where only the fragment differs from the last address. */
  async visit(fragment = "", status = "done"): Promise<void> {
    await this.page.goto("about:blank");
    await this.page.goto(this.site.url + fragment);
    await this.settled(status);
  }

  /** A plain visit that goes on to an example in assembly, so that the user's own draft is one. */
  async visitWithAssembly(): Promise<void> {
    await this.visit();
    await this.openExample("Idioms");
    await expect(this.fileName).toHaveText("idioms.spvasm");
    await this.settled();
  }

  /** Opens assembly, through a link. */
  open(text = SHADER, fields: object = {}, status = "done"): Promise<void> {
    return this.visit(fragmentOf({ name: "shader.spvasm", input: { text }, ...fields }), status);
  }

  /** Opens source, through a link. The name's extension is the language, or for GLSL the stage. */
  openSource(name: string, text: string, fields: object = {}, status = "done"): Promise<void> {
    const extension = name.slice(name.lastIndexOf(".") + 1);
    const dialect = extension === "wgsl" ? { language: "wgsl" } : { language: "glsl", stage: extension };
    return this.visit(fragmentOf({ name, input: { text }, ...dialect, ...fields }, 2), status);
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settled();
  }

  /** A plain visit in another tab of this browser. */
  async newTab(status = "done"): Promise<Playground> {
    const tab = new Playground(await this.page.context().newPage(), this.site);
    await tab.visit("", status);
    return tab;
  }

  async openExample(title: string): Promise<void> {
    await this.button("Examples").click();
    await this.page.getByRole("dialog", { name: "Examples" }).getByText(title).click();
  }

  async showIdlePasses(): Promise<void> {
    await this.page.getByLabel(/^Hide.* idle/).uncheck();
  }

  async setFlags(line: string): Promise<void> {
    await this.button(/^More options/).click();
    await this.page.getByLabel("More flags").fill(line);
    await this.page.keyboard.press("Escape");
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

  /** Pastes over all the editor's text, or where another key puts the cursor. */
  async paste(text: string, key = "ControlOrMeta+a"): Promise<void> {
    await this.editor.press(key);
    await this.editor.evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      // Firefox's ClipboardEvent ignores the data that it is given.
      editor.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
    }, text);
  }

  /** Adds a line at the top, where it is always in view. */
  async prepend(line: string): Promise<void> {
    await this.editor.press("ControlOrMeta+Home");
    await this.page.keyboard.insertText(line);
    await expect(this.editor).toContainText(line);
    await this.page.keyboard.press("Enter");
  }

  async download(what: "Binary" | "Assembly" | "Diff" | "Workspace", stage?: string) {
    await this.button("Download").click();
    const menu = this.page.getByRole("dialog", { name: "Download" });
    if (stage) await menu.getByLabel("Stage").selectOption(stage);
    const file = await savedBy(menu.getByRole("button", { name: new RegExp(`^${what}`) }));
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

  /** The addresses of the files that are kept for use offline, as one text. */
  cachedFiles(): Promise<string> {
    return this.page.evaluate(async () => {
      const each = (await caches.keys()).map(async (name) => (await caches.open(name)).keys());
      return (await Promise.all(each)).flatMap((requests) => requests.map(({ url }) => url)).join();
    });
  }

  /** What the browser has stored. */
  records(): Promise<Draft[]> {
    return this.page.evaluate(async () => {
      const opening = indexedDB.open("spvlab");
      await new Promise((opened) => (opening.onsuccess = opened));
      const reading = opening.result.transaction("drafts").objectStore("drafts").getAll();
      await new Promise((read) => (reading.onsuccess = read));
      return reading.result;
    });
  }

  /** Waits until the browser has stored a draft that holds this text. */
  async stored(text: string): Promise<void> {
    await expect.poll(async () => (await this.records()).some(({ workspace }) => workspace.includes(text))).toBe(true);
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
    const watch = (tab: Page) => {
      tab.on("pageerror", ({ message }) => message.includes("planted") || faults.push(message));
      // CodeMirror catches what its extensions throw, and logs it.
      tab.on("console", (entry) => entry.text().includes("CodeMirror plugin crashed") && faults.push(entry.text()));
    };
    watch(page);
    context.on("page", watch);
    context.on("request", (request) => {
      if (/^(http|ws)/.test(request.url()) && !request.url().startsWith(site.url)) faults.push(request.url());
    });
    await use(new Playground(page, site));
    expect(faults).toEqual([]);
  },
});

export { expect };
