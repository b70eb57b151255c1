// `npx spvlab` does what the native command does: the same output, files and exit status.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assemble, optimize } from "spvlab";
import { targetFolder } from "../scripts/setup.js";
import { ALTERED, INVALID, SHADER, installTarball, npm, scratchFolder } from "./support.js";

const NATIVE = join(targetFolder(), "debug/spvlab");
const { project } = installTarball();
const binary = assemble(SHADER);

/**
 * Runs a command in a new folder of inputs, and returns all that can be seen of it.
 * @param {string} program
 * @param {string} args
 */
function observe(program, args) {
  const cwd = scratchFolder({
    "shader.spvasm": SHADER,
    "invalid.spvasm": INVALID,
    "altered.spvasm": ALTERED,
    "in.spv": binary,
    "cut.spv": binary.subarray(0, 12),
    "existing.spv": "precious",
    "passes.txt": "# a comment\n-Os\n",
  });
  mkdirSync(join(cwd, "batch/inner"), { recursive: true });
  writeFileSync(join(cwd, "batch/a.spv"), binary);
  writeFileSync(join(cwd, "batch/inner/b.spv"), binary);

  const { status, stdout, stderr } = spawnSync(program, args.split(" "), { cwd, input: binary, encoding: "latin1" });
  const names = readdirSync(cwd, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => statSync(join(cwd, name)).isFile());
  return {
    status,
    stdout: stdout.replaceAll(/[\d.]+ ms/g, "some ms"),
    stderr,
    files: Object.fromEntries(files.map((name) => [name, readFileSync(join(cwd, name), "latin1")])),
  };
}

/** @type {[status: number, args: string][]} */
const CASES = [
  [0, "--version"],
  [0, "--help"],
  [0, "opt --help"],
  [0, "as shader.spvasm -o out.spv"],
  [0, "dis in.spv"],
  [0, "dis --raw-id - -o out.spvasm"],
  [0, "val --json in.spv shader.spvasm"],
  [1, "val invalid.spvasm"],
  [0, "opt -O in.spv -o out.spv"],
  [0, "opt -Os - -o -"],
  [0, "opt -Oconfig=passes.txt in.spv -o existing.spv"],
  [0, "opt -O --diff --remarks shader.spvasm"],
  [0, "opt -O --check in.spv -o out.spv"],
  [0, "opt -O -j 2 --out-dir out batch"],
  [1, "opt -O -j 1 --out-dir out cut.spv in.spv"],
  [1, "opt -O invalid.spvasm -o existing.spv"],
  [2, "opt --no-such-pass in.spv -o out.spv"],
  [0, "run in.spv"],
  [0, "check shader.spvasm in.spv"],
  [1, "check shader.spvasm altered.spvasm"],
];

for (const [status, args] of CASES) {
  test(`spvlab ${args}`, () => {
    const seen = observe(join(project, "node_modules/.bin/spvlab"), args);
    assert.equal(seen.status, status, seen.stderr);
    assert.deepEqual(seen, observe(NATIVE, args));
  });
}

test("a missing file is named", () => {
  const { status, stderr } = observe(join(project, "node_modules/.bin/spvlab"), "dis missing.spv");
  assert.equal(status, observe(NATIVE, "dis missing.spv").status);
  assert.match(stderr, /missing\.spv.*no such file/i);
});

test("npx finds the command", () => {
  npm(project, "exec", "--offline", "--", "spvlab", "opt", "-O", "shader.spvasm", "-o", "out.spv");
  assert.deepEqual(readFileSync(join(project, "out.spv")), Buffer.from(optimize(SHADER).binary.buffer));
});
