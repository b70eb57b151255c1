/** Two tabs act at random, and after each step storage must hold the last text of every draft. */
import { expect, type Playground, test } from "./support/playground.ts";
import { seeded } from "./support/random.ts";

const SEEDS = (process.env.SEEDS ?? "1").split(",").map(Number);
const ROUNDS = 4;

interface Draft {
  lines: string[];
  /** The tab that may write it: the first to open it. */
  holder?: Tab;
}

interface Tab {
  lab: Playground;
  draft: Draft;
  /** What it shows, which is older than the draft if the holder has typed since. */
  lines: string[];
}

/** What a user may expect, from docs/playground.md. */
class Model {
  /** The latest edit first, as Drafts lists them. */
  drafts: Draft[] = [];
  #lines = 0;

  newLine = () => `; line ${++this.#lines} of this test, long enough to be kept`;

  open(tab: Tab, draft: Draft): void {
    if (tab.draft.holder === tab) tab.draft.holder = undefined;
    draft.holder ??= tab;
    Object.assign(tab, { draft, lines: draft.lines });
  }

  create(tab: Tab, lines: string[]): void {
    this.drafts.unshift({ lines });
    this.open(tab, this.drafts[0]);
  }

  edit(tab: Tab, lines: string[]): void {
    if (tab.draft.holder !== tab) return this.create(tab, lines);
    tab.lines = tab.draft.lines = lines;
    this.drafts = [tab.draft, ...this.drafts.filter((draft) => draft !== tab.draft)];
  }
}

const shows = (lab: Playground, lines: string[]) => expect(lab.editor.locator(".cm-line")).toHaveText(lines);

function actions(model: Model, random: ReturnType<typeof seeded>) {
  const stored = ({ lab }: Tab) =>
    expect
      .poll(async () => (await lab.records()).map(({ workspace }) => JSON.parse(workspace).input.text).sort())
      .toEqual(model.drafts.map(({ lines }) => lines.join("\n")).sort());

  const edit = async (tab: Tab) => {
    const line = model.newLine();
    await tab.lab.prepend(line);
    model.edit(tab, [line, ...tab.lines]);
  };

  const chooseRow = async ({ lab }: Tab) => {
    await lab.button("Drafts").click();
    await expect(lab.drafts).toHaveCount(model.drafts.length);
    const draft = random.pick(model.drafts);
    return { draft, buttons: lab.drafts.nth(model.drafts.indexOf(draft)).getByRole("button") };
  };

  const each: Record<string, (tab: Tab, other: Tab) => Promise<void>> = {
    edit,
    editAgain: edit,
    async pasteOver(tab) {
      model.create(tab, [model.newLine()]);
      await tab.lab.paste(tab.lines[0]);
    },
    async openFile(tab) {
      model.create(tab, [`OpNop ${model.newLine()}`]);
      await tab.lab.drop("file.spvasm", tab.lines[0]);
    },
    async pickWhileOtherTypes(tab, other) {
      const { draft, buttons } = await chooseRow(tab);
      await edit(other);
      await stored(other);
      await buttons.first().click();
      model.open(tab, draft);
    },
    async look({ lab }) {
      await lab.page.getByRole("tab", { selected: false }).first().click();
    },
    async delete(tab, other) {
      const { draft, buttons } = await chooseRow(tab);
      if (draft === tab.draft) {
        await expect(buttons.last()).toBeDisabled();
      } else if (draft.holder) {
        await buttons.last().click();
        await expect(tab.lab.alert.last()).toContainText("open in another tab");
      } else {
        await buttons.last().click();
        await expect(buttons.last()).toHaveAccessibleName(/^Restore/);
        if (draft === other.draft || random.pick([true, false])) await buttons.last().click();
        else model.drafts = model.drafts.filter((kept) => kept !== draft);
      }
      await tab.lab.page.keyboard.press("Escape");
    },
    async reload(tab) {
      await tab.lab.page.reload();
      model.open(tab, tab.draft);
    },
  };
  return { each, stored };
}

for (const seed of SEEDS) {
  test(`two tabs never lose a draft's last text (seed ${seed}) @core`, async ({ lab }) => {
    const [model, random] = [new Model(), seeded(seed)];
    const { each, stored } = actions(model, random);
    const tabOf = (page: Playground): Tab => ({ lab: page, draft: { lines: [] }, lines: [] });
    const first = tabOf(lab);
    await lab.visitWithAssembly();
    await each.pasteOver(first, first);
    await stored(first);
    const second = tabOf(await lab.newTab("refused"));
    model.open(second, first.draft);

    const names = Array.from({ length: ROUNDS }, () => Object.keys(each)).flat();
    for (const name of random.shuffle(names)) {
      const [tab, other] = random.shuffle([first, second]);
      await test.step(`${name} in the ${tab === first ? "first" : "second"} tab`, async () => {
        await each[name](tab, other);
        await shows(tab.lab, tab.lines);
        await stored(tab);
      });
    }

    for (const [index, { lines }] of model.drafts.entries()) {
      await lab.button("Drafts").click();
      await lab.drafts.nth(index).getByRole("button").first().click();
      await shows(lab, lines);
    }
  });
}
