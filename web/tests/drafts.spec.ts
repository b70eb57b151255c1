import type { Page } from "@playwright/test";
import { SHADER } from "./support/modules.ts";
import { expect, fragmentOf, test } from "./support/playground.ts";

const OTHER = SHADER.replace("OpCapability", "; another module\nOpCapability");

test("a module pasted in a second tab leaves the first tab's draft alone", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await lab.stored("; my work");
  const second = await lab.newTab();
  await expect(second.editor).toContainText("; my work");
  await second.paste(OTHER);
  await second.stored("; another module");

  await lab.reload();
  await expect(lab.editor).toContainText("; my work");
  await lab.button("Drafts").click();
  await expect(lab.drafts.locator("strong")).toHaveText(["pasted.spvasm", "idioms.spvasm"]);
});

test("a module that is pasted over stays in its draft, and Undo brings back its name", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await lab.paste(OTHER);
  await expect(lab.fileName).toHaveText("pasted.spvasm");
  await lab.stored("; another module");
  await lab.stored("; my work");

  await lab.editor.press("ControlOrMeta+z");
  await expect(lab.fileName).toHaveText("idioms.spvasm");
  await lab.prepend("; more work");
  await lab.editor.press("ControlOrMeta+a");
  await lab.editor.press("Delete");
  await lab.paste(SHADER);
  await lab.settled();
  for (const text of ["; more work", "; another module"]) await lab.stored(text);
});

test("looking at another tab's draft shows its latest text, and writes nothing @core", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; first");
  await lab.stored("; first");
  const second = await lab.newTab();
  await second.button("Drafts").click();
  await expect(second.drafts).toHaveCount(1);
  await lab.prepend("; latest");
  await lab.stored("; latest");
  const before = await lab.records();

  await second.drafts.getByRole("button", { name: /^idioms/ }).click();
  await expect(second.editor).toContainText("; latest");
  await second.passes.nth(1).click();
  await second.reload();
  await expect(second.passes.nth(1)).toHaveAttribute("aria-selected", "true");
  await lab.reload();
  await expect(lab.editor).toContainText("; latest");
  expect(await lab.records()).toEqual(before);
});

test("a look does not count as an edit, and a reload makes no copy", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await lab.showTab("Size");
  await lab.stored('"tab":"size"');
  const [{ id, savedAt }] = await lab.records();
  await lab.showTab("Graph");
  await lab.stored('"tab":"graph"');
  expect(await lab.records()).toMatchObject([{ id, savedAt }]);

  await lab.reload();
  await lab.prepend("; more work");
  await lab.stored("; more work");
  expect(await lab.records()).toMatchObject([{ id }]);
});

test("drafts of one name can be told apart, deleted one at a time, and each restored", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  for (const mark of ["; one", "; two", "; three"]) {
    await lab.drop("same.spvasm", `${SHADER}${mark}\n`);
    await lab.stored(mark);
  }
  await lab.button("Drafts").click();
  await expect(lab.drafts.locator("code")).toHaveText(["; three", "; two", "; one"]);

  const action = (mark: string) => lab.drafts.filter({ hasText: mark }).getByRole("button").last();
  await action("; two").dblclick({ delay: 100 });
  await expect(action("; two")).toHaveAccessibleName("Restore same.spvasm");
  expect(await lab.records()).toHaveLength(2);
  await action("; one").press("Enter");
  await expect(action("; one")).toHaveAccessibleName("Restore same.spvasm");
  await expect(action("; one")).toBeFocused();
  expect(await lab.records()).toHaveLength(1);

  await action("; two").click();
  await lab.stored("; two");
  await page.keyboard.press("Escape");
  await lab.button("Drafts").click();
  await page.getByText("Deleted on this visit").click();
  await action("; one").click();
  await lab.stored("; one");
});

test("a draft that another tab has open is not deleted", async ({ lab }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await lab.stored("; my work");
  const second = await lab.newTab();
  await second.dropAndWait("other.spvasm", OTHER);
  await second.button("Drafts").click();
  await second.button("Delete idioms.spvasm").click();
  await expect(second.alert).toContainText("open in another tab");
  expect(await lab.records()).toHaveLength(2);
});

/** Makes every write fail, as a full disk does. Gives the function that ends this. */
async function fillStorage(page: Page): Promise<() => Promise<unknown>> {
  const working = await page.evaluateHandle(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("the disk is full", "QuotaExceededError");
    };
    return put;
  });
  return () => working.evaluate((put) => void (IDBObjectStore.prototype.put = put));
}

test("work that storage refuses is marked, kept in the tab, and stored when that works again", async ({
  lab,
  page,
}) => {
  await lab.visitWithAssembly();
  await lab.stored("idioms");
  const freeStorage = await fillStorage(page);
  await lab.prepend("; my work");
  await expect(lab.alert).toContainText("the disk is full");
  await lab.button("Dismiss").click();
  await expect(page.getByText("not saved")).toBeVisible();

  await lab.openExample("An OpenCL kernel");
  await expect(lab.alert).toContainText("“idioms.spvasm” could not be stored");
  expect(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })))).toBe(false);
  await lab.button("Drafts").click();
  await lab.drafts.getByRole("button", { name: /not stored/ }).click();
  await expect(lab.editor).toContainText("; my work");

  await lab.openExample("An OpenCL kernel");
  await expect(lab.alert).toContainText("could not be stored");
  await freeStorage();
  await lab.showTab("Size");
  await lab.stored("; my work");
});

test("without locks, as over plain HTTP, a visit's edits go into a copy", async ({ lab, context }) => {
  await context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "locks"));
  await lab.visitWithAssembly();
  await lab.prepend("; first tab");
  await lab.stored("; first tab");
  const second = await lab.newTab();
  await second.prepend("; second tab");
  await second.stored("; second tab");
  await lab.reload();
  await expect(lab.editor).toContainText("; first tab");
  await expect(lab.editor).not.toContainText("; second tab");
});

test("Back and Forward lead between a draft and a link, looked at or edited @core", async ({ lab, page }) => {
  await lab.visitWithAssembly();
  await lab.prepend("; my work");
  await page.evaluate((hash) => (location.hash = hash), fragmentOf({ name: "theirs.spvasm", input: { text: SHADER } }));
  await expect(lab.fileName).toHaveText("theirs.spvasm");
  await lab.passes.nth(1).click();
  const backAndForth = async () => {
    await page.evaluate(() => history.back());
    await expect(lab.editor).toContainText("; my work");
    await page.evaluate(() => history.forward());
    await expect(lab.fileName).toHaveText("theirs.spvasm");
    await expect(lab.passes.nth(1)).toHaveAttribute("aria-selected", "true");
  };
  await backAndForth();
  await lab.prepend("; my reply");
  await backAndForth();
  await expect(lab.editor).toContainText("; my reply");
  expect(await lab.records()).toHaveLength(2);
});
