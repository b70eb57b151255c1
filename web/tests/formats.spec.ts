/** What each release stored. A release adds a folder to `fixtures`, and no file there is ever changed. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./support/playground.ts";

const FIXTURES = new URL("fixtures/", import.meta.url);

for (const release of readdirSync(FIXTURES)) {
  const read = (file: string) => readFileSync(new URL(`${release}/${file}`, FIXTURES), "utf8");
  const names = readdirSync(new URL(release, FIXTURES)).flatMap((file) => /^(.*)\.link$/.exec(file)?.[1] ?? []);
  for (const name of names) {
    test(`the link, file and draft "${name}" of release ${release} open whole @core`, async ({ lab, page }) => {
      const file = read(`${name}.spvlab`);
      const { version: _, ...whole } = JSON.parse(file);
      const opensWhole = async () => {
        await expect(lab.fileName).toHaveText(whole.name);
        await lab.settled();
        expect(await lab.workspace()).toMatchObject(whole);
      };
      await lab.visit(read(`${name}.link`).trim());
      await opensWhole();

      await lab.visit();
      await lab.stored("spvlab-workspace");
      const draft = { ...JSON.parse(read("draft.json")), workspace: file };
      await page.evaluate(async (record) => {
        const opening = indexedDB.open("spvlab");
        await new Promise((opened) => (opening.onsuccess = opened));
        const writing = opening.result.transaction("drafts", "readwrite");
        writing.objectStore("drafts").put(record, record.id);
        await new Promise((written) => (writing.oncomplete = written));
      }, draft);
      await lab.button("Drafts").click();
      await lab.button(new RegExp(`^${draft.name}`)).click();
      await opensWhole();

      await lab.open();
      await lab.drop(`${name}.spvlab.json`, file);
      await opensWhole();
    });
  }
}
