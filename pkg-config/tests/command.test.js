// `npx spvlab` does what the native command does: the same output, files and exit status.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assemble, optimize } from "spvlab";
import { targetFolder } from "../scripts/setup.js";
import { ALTERED, INVALID, SHADER, installTarball, npm, scratchFolder, testModule } from "./support.js";

const NATIVE = join(targetFolder(), "debug/spvlab");
const { project } = installTarball();
const binary = assemble(SHADER);
const FIXTURES = ["divide", "shift", "caller", "library", "lit.vert", "lit.frag"];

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
    ...Object.fromEntries(FIXTURES.map((name) => [`${name}.spvasm`, testModule(`fixtures/${name}`)])),
    "hlsl.spvasm": testModule("cases/legalize/material-dxc"),
    "sampler.spvasm": testModule("cases/resources/webgpu-sampler"),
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
  [0, "dis --code in.spv"],
  [0, "dis --raw-id - -o out.spvasm"],
  [0, "val --json in.spv shader.spvasm"],
  [1, "val invalid.spvasm"],
  [0, "opt -O in.spv -o out.spv"],
  [0, "opt -Os - -o -"],
  [0, "opt -Oconfig=passes.txt in.spv -o existing.spv"],
  [0, "opt -O --diff --remarks shader.spvasm"],
  [0, "opt -O --check in.spv -o out.spv"],
  [0, "opt -O -j 2 --out-dir out batch"],
  [1, "opt -Oconfig=passes.txt -j 3 --out-dir out ."],
  [1, "val --json -j 3 . - in.spv"],
  [1, "check -j 3 . ."],
  [1, "opt -O -j 1 --out-dir out cut.spv in.spv"],
  [1, "opt -O invalid.spvasm -o existing.spv"],
  [2, "opt --no-such-pass in.spv -o out.spv"],
  [0, "opt --entry main -O in.spv -o out.spv"],
  [0, "opt --legalize-hlsl -O --target-env vulkan1.1 hlsl.spvasm -o out.spv"],
  [0, "opt -O --for-webgpu --target-env vulkan1.1 sampler.spvasm -o out.spv"],
  [0, "opt -O --pipeline --out-dir out lit.vert.spvasm lit.frag.spvasm"],
  [0, "link caller.spvasm library.spvasm -o out.spv"],
  [1, "link caller.spvasm -o existing.spv"],
  [0, "reflect --json in.spv"],
  [1, "diff --exit-code shader.spvasm altered.spvasm"],
  [1, "dis cut.spv"],
  [0, "as shader.spvasm -o /dev/stdout"],
  [0, "run in.spv"],
  [0, "run in.spv --inputs-of shader.spvasm --optimized-with=-O --scalar-block-layout"],
  [0, "check shader.spvasm in.spv"],
  [1, "check shader.spvasm altered.spvasm"],
  [0, "check --prove divide.spvasm shift.spvasm"],
  [2, "check --prove --solver-steps 0 divide.spvasm shift.spvasm"],
  [0, "reduce in.spv -o out.spvasm -- grep -q main"],
  [1, "reduce in.spv -o existing.spv -- false"],
  [1, "reduce in.spv -o existing.spv --timeout 0.1 -- tail -f"],
  [2, "reduce in.spv -o ./in.spv -- true"],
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

/** Lines of bash that succeed where outputs and folders are treated as other compilers treat them. */
const FILE_CASES = {
  // One thread would wait for ever at the first pipe.
  "two files are worked on at once, and reported in order": `mkfifo one two; timeout 200 $S val --json -j 2 one two > out &
    timeout 200 tee two <<< OpNop && timeout 200 tee one < a.spv; wait $!
    test $? = 1 && test "$(grep -o 'valid":[a-z]*\\|file":"[a-z]*' out | cut -d: -f2 | tr -d '"\\n')" = trueonefalsetwo`,
  "flags from a pipe reach every thread": `mkfifo one two; timeout 200 $S opt -Oconfig=<(echo -O) -j 2 --out-dir out one two &
    timeout 200 cp a.spv two && timeout 200 cp a.spv one && wait $! && cmp out/one.spv out/two.spv`,
  "standard output keeps what it holds": `{ echo x; $S as a.spvasm -o /dev/stdout; } > out; (echo x; cat a.spv) | cmp out`,
  "an open file is written in place": `exec 3> open; $S as a.spvasm -o /dev/fd/3 && cmp /dev/fd/3 a.spv`,
  "a dangling link is followed": `ln -s new link; $S as a.spvasm -o link && test -L link && cmp new a.spv`,
  "a hard link shares the output": `touch one; ln one two; $S as a.spvasm -o one && cmp two a.spv`,
  "a read-only file is kept": `touch kept; chmod 444 kept; ! $S as a.spvasm -o kept && test ! -s kept`,
  "a file in a read-only folder is written": `mkdir d; touch d/out; chmod 555 d; $S as a.spvasm -o d/out; chmod 755 d
    cmp d/out a.spv`,
  "an unreadable folder does not stop a batch": `mkdir -p in/locked in/z; cp a.spv in/z; chmod 0 in/locked
    ! $S dis --out-dir out in 2> log; failed=$?; chmod 755 in/locked
    test $failed = 0 -a -s out/z/a.spvasm && grep -i 'in/locked.*permission denied' log`,
};

for (const [name, line] of Object.entries(FILE_CASES)) {
  test(name, { skip: process.platform === "win32" }, () => {
    // Permissions bind root only once it has given up the capabilities that override them.
    const asRoot = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"];
    const [program, ...args] = [...(process.getuid?.() === 0 ? asRoot : []), "bash", "-c", line];
    const cwd = scratchFolder({ "a.spvasm": SHADER, "a.spv": binary });
    const env = { ...process.env, S: join(project, "node_modules/.bin/spvlab") };
    const { status, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
    assert.equal(status, 0, stderr);
  });
}

test("npx finds the command", () => {
  npm(project, "exec", "--offline", "--", "spvlab", "opt", "-O", "shader.spvasm", "-o", "out.spv");
  assert.deepEqual(readFileSync(join(project, "out.spv")), Buffer.from(optimize(SHADER).binary.buffer));
});
