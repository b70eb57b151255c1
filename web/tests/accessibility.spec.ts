import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { SHADER } from "./support/modules.ts";
import { expect, type Playground, test } from "./support/playground.ts";
import { TEXTURED } from "./support/shaders.ts";

async function audit(page: Page, state: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      state,
    )
    .toEqual([]);
}

/** What each view shows once it is complete. */
const VIEWS = {
  Diff: ".virtual-row",
  Assembly: ".virtual-row",
  Graph: ".graph + .graph",
  Remarks: ".virtual-row",
  Size: ".chart",
  Check: ".verdict-card",
  Command: ".snippet + .snippet",
};

const SOURCE_VIEWS = { Diff: ".linked", Source: ".cm-line", Picture: "canvas", Interface: "table", Compare: "button" };

async function auditViews(lab: Playground, views: Record<string, string>): Promise<void> {
  for (const [view, complete] of Object.entries(views)) {
    await lab.showTab(view);
    await expect(lab.view.locator(complete).first()).toBeVisible();
    await lab.settled();
    await audit(lab.page, view);
  }
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await lab.open();
    await lab.rows.filter({ hasText: "%zero =" }).first().click();
    await expect(lab.history.getByRole("listitem").first()).toBeVisible();
    await auditViews(lab, VIEWS);
    for (const overlay of ["Examples", "Drafts", "Download", "Edit passes", "More options", "Keyboard shortcuts"]) {
      await lab.button(overlay).click();
      await audit(page, overlay);
      await page.keyboard.press("Escape");
    }
    await lab.showTab("Diff");
    await lab.paste(SHADER.replace("OpIMul", "OpFMul"));
    await lab.drop("empty.spv", "");
    await lab.settled("refused");
    await audit(page, "errors");

    await lab.openSource("a.frag", TEXTURED.replace("(map, uv)", "(map, uv * 1.0)"));
    await lab.editor.getByText("main").click();
    await auditViews(lab, SOURCE_VIEWS);
  });
}

test("a narrow window shows the input or the result, and does not overflow", async ({ lab, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await lab.open();
  await expect(lab.rows.first()).toBeInViewport();
  await expect(lab.button(/^Theme/)).toBeInViewport({ ratio: 1 });
  await expect(lab.editor).toBeHidden();
  await audit(page, "result");
  await page.getByRole("radio", { name: "Input" }).check();
  await expect(lab.editor).toBeVisible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("the keyboard leads from the editor to the passes, the views and an instruction's history", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.editor.focus();
  const { keyboard } = page;
  await keyboard.press("Tab");
  await expect(page.getByRole("separator")).toBeFocused();
  await keyboard.press("ArrowRight");
  await expect(page.getByRole("separator")).toHaveAttribute("aria-valuenow", "33");
  await keyboard.press("Tab");
  await expect(page.getByLabel(/^Hide.* idle/)).toBeFocused();
  await keyboard.press("Tab");
  await keyboard.press("End");
  await expect(lab.passes.last()).toHaveAttribute("aria-selected", "true");
  await keyboard.press("Tab");
  await keyboard.press("ArrowRight");
  await expect(lab.rows.first()).toContainText("OpCapability");
  await lab.settled();
  await keyboard.press("Tab");
  await expect(page.getByLabel("Go to an id")).toBeFocused();
  await keyboard.press("Tab");
  await keyboard.press("Tab");
  await keyboard.press("ArrowDown");
  await expect(lab.history).toContainText("OpCapability");
  await keyboard.press("Escape");
  await expect(lab.history).toBeHidden();
});

test("whatever closes or goes away leaves the focus somewhere near", async ({ lab, page }) => {
  await lab.open();
  const { keyboard } = page;
  for (const overlay of ["Examples", "Drafts", "Download", "Edit passes", "More options", "Keyboard shortcuts"]) {
    await lab.button(overlay).press("Enter");
    await page.getByRole("dialog", { name: overlay }).locator("button:enabled, input").first().focus();
    await keyboard.press("Escape");
    await expect(lab.button(overlay), overlay).toBeFocused();
  }

  const diff = page.getByRole("listbox", { name: "Diff" });
  for (const key of ["Escape", "Enter"]) {
    await lab.rows.filter({ hasText: "%dead =" }).click();
    await lab.button("Close the history").press(key);
    await expect(lab.history).toBeHidden();
    await expect(diff).toBeFocused();
  }

  await lab.drop("empty.spv", "");
  await lab.button("Dismiss").press("Enter");
  await expect(diff).toBeFocused();

  await lab.button("Edit passes").click();
  const removers = page.locator(".pipeline").getByRole("button", { name: /^Remove/ });
  await expect(removers.first()).toBeVisible();
  const count = await removers.count();
  await removers.last().press("Enter");
  await expect(removers).toHaveCount(count - 1);
  await expect(removers.last()).toBeFocused();
});
