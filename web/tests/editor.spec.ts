import { CompletionContext } from "@codemirror/autocomplete";
import { EditorState, Text } from "@codemirror/state";
import { complete } from "../src/editor/completion.ts";
import { definitionOf } from "../src/editor/definitions.ts";
import { generatedShader, SHADER } from "./support/modules.ts";
import { spvlab } from "./support/package.ts";
import { expect, test } from "./support/playground.ts";

test("completion follows the grammar", () => {
  const grammar = spvlab.grammar();
  const offered = (line: string) => {
    const state = EditorState.create({ doc: SHADER + line });
    return (
      complete(grammar, new CompletionContext(state, state.doc.length, true))?.options.map(({ label }) => label) ?? []
    );
  };
  const cases = [
    ["OpSt", "OpStore", "OpLoad"],
    ["%y = OpL", "OpLoad", "OpStore"],
    ["%y=OpLoad ", "%uint", "%x"],
    ["%y = OpLoad %uint ", "%in", "Volatile"],
    ["%y = OpLoad %uint %in Volatile|", "Aligned", "%in"],
    ["OpDecorate %in ", "Location", "Position"],
    ["OpDecorate %in BuiltIn ", "Position", "Location"],
    ["%y = OpExtInst %uint %glsl ", "UMin", "u_min"],
    ['OpEntryPoint Vertex %main "two words" ', "%in", "Vertex"],
  ];
  for (const [line, wanted, unwanted] of cases) {
    expect(offered(line), line).toContain(wanted);
    expect(offered(line), line).not.toContain(unwanted);
  }
  expect(offered("; OpSt")).toEqual([]);
});

test("definitions are found at their places in a long text, before and after an edit", () => {
  const before = Text.of(generatedShader(3000).split("\n"));
  for (const doc of [before, before.replace(0, 0, Text.of(["; a new line", ""]))]) {
    for (const id of ["%glsl", "%k17", "%join150", "%result"]) {
      expect(definitionOf(doc, id)?.from).toBe(doc.toString().indexOf(`${id} =`));
    }
  }
});

test("the editor highlights, explains, navigates, folds, searches and completes", async ({ lab, page }) => {
  await lab.open();
  const line = (text: string) => lab.editor.locator(".cm-line", { hasText: text });
  await expect(line("%zero =").locator(".spv-opcode")).toHaveText("OpBitwiseXor");

  const use = line("%start =").getByText("%zero");
  // A tooltip needs the mouse to come to rest, and goes at any redraw.
  await expect(async () => {
    await page.mouse.move(0, 0);
    await use.hover();
    await expect(page.locator(".hover-card")).toContainText(/%zero = OpBitwiseXor.*OpTypeInt 32 0/, { timeout: 3000 });
  }).toPass();

  await use.click();
  await expect(page.locator(".cm-use")).toHaveText(["%zero", "%zero"]);
  await page.keyboard.press("F12");
  await expect(page.locator(".cm-activeLine")).toContainText("%zero = OpBitwiseXor");

  await page.getByTitle("Fold line", { exact: true }).click();
  await expect(line("%zero =")).toHaveCount(0);
  await page.locator(".cm-foldPlaceholder").click();

  await lab.editor.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("OpPhi");
  await expect(page.locator(".cm-searchMatch")).toHaveText(["OpPhi"]);
  await page.keyboard.press("Escape");

  await lab.editor.press("ControlOrMeta+End");
  await lab.editor.pressSequentially("OpCapabil");
  // The list ignores a choice while it catches up with the last key, so the choice is repeated until it is taken.
  const choose = async () => {
    await page
      .getByRole("option", { name: /^OpCapability/ })
      .evaluateAll((options) => options[0]?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true })));
    return page.locator(".cm-activeLine").textContent();
  };
  await expect.poll(choose).toBe("OpCapability");
});

test("Enter starts a new line unless a completion was chosen, and Tab takes the first @core", async ({ lab, page }) => {
  await lab.open(SHADER.replaceAll("%again", "%loop_body"));
  const lineAbove = lab.editor.locator(".cm-line:has(+ .cm-activeLine)");
  const type = async (text: string) => {
    await lab.editor.pressSequentially(text);
    await expect(page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")).toBeVisible();
  };
  await lab.editor.press("ControlOrMeta+End");
  for (const text of ["OpBranch %loop", "OpReturn"]) {
    await type(text);
    await expect(page.locator(".cm-tooltip-autocomplete [aria-selected]")).toHaveCount(0);
    await page.keyboard.press("Enter");
    await expect(lineAbove).toHaveText(text);
  }

  await type("OpCapabil");
  await page.keyboard.press("Tab");
  await expect(page.locator(".cm-activeLine")).toHaveText("OpCapability");
});

test("a function that starts on the last line leaves the folds working", async ({ lab, page }) => {
  await lab.open();
  await lab.editor.press("ControlOrMeta+End");
  await lab.editor.pressSequentially("%next = OpFunction ");
  await lab.settled("refused");
  await expect(page.getByTitle("Fold line", { exact: true })).toHaveCount(1);
});

test("an extended instruction shows its operands on hover", async ({ lab, page }) => {
  await lab.open(SHADER.replace("OpIMul %uint %x %x", "OpExtInst %uint %glsl UClamp %x %x %x"));
  await expect(async () => {
    await page.mouse.move(0, 0);
    await lab.editor.getByText("UClamp").hover();
    await expect(page.locator(".hover-card")).toHaveText("UClamp x, minVal, maxVal", { timeout: 3000 });
  }).toPass();
});
