// Runs the JavaScript examples of the manual against the packed tarball. Each `console.log(...); // text` must print that text.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assemble } from "spvlab";
import { root } from "../scripts/shell.js";
import { SHADER, installTarball, node, testModule } from "./support.js";

const { project } = installTarball();
writeFileSync(join(project, "shader.spv"), assemble(SHADER));
for (const name of ["lit.vert", "lit.frag"])
  writeFileSync(join(project, `${name}.spv`), assemble(testModule(`fixtures/${name}`)));

for (const page of ["README.md", "docs/javascript.md"]) {
  test(page, async (context) => {
    const examples = [...readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
    assert.ok(examples.length > 0);
    for (const [index, [, code]] of examples.entries()) {
      await context.test(`example ${index + 1}`, () => {
        writeFileSync(join(project, "example.js"), code);
        const printed = node(project, "example.js").split("\n");
        for (const [, expected] of code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)) {
          assert.ok(printed.includes(expected), `expected ${expected} in:\n${printed.join("\n")}`);
        }
      });
    }
  });
}
