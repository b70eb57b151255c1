// Installs the last commit from its git URL. That builds everything anew, so `npm test` leaves it out.
// usage: node --test pkg-config/tests/git-install.js
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/shell.js";
import { SHADER, npm, scratchFolder } from "./support.js";

test("the package installs from a git URL", () => {
  const project = scratchFolder({ "package.json": "{}", "shader.spvasm": SHADER });
  npm(project, "install", `git+${pathToFileURL(root)}`);
  npm(project, "exec", "--", "spvlab", "opt", "-O", "shader.spvasm", "-o", "out.spv");
  assert.match(npm(project, "exec", "--", "spvlab", "dis", "out.spv"), /OpEntryPoint GLCompute/);
});
