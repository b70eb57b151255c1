// Reflection, and the functions that take several modules.
import assert from "node:assert/strict";
import { test } from "node:test";
import { diffModules, disassemble, entries, link, optimize, optimizePipeline, reflect, validate } from "spvlab";
import { ALTERED, SHADER, errorOf, testModule } from "./support.js";

const [caller, library, vertex, fragment] = ["caller", "library", "lit.vert", "lit.frag"].map((name) =>
  testModule(`fixtures/${name}`),
);

test("reflect says what an entry point uses", () => {
  const { entryPoints, descriptors, specConstants } = reflect(SHADER);
  const { name, kind, set, binding, size } = descriptors[entryPoints[0].descriptors[0]];
  assert.deepEqual([name, kind, set, binding, size], ["data", "storage-buffer", 0, 0, 8]);
  assert.deepEqual([specConstants[0].id, specConstants[0].default], [5, 10]);
});

test("link resolves imports, and keeps symbols when asked", () => {
  const { binary, diagnostics } = link({ caller, library });
  assert.deepEqual([diagnostics, validate(binary).valid], [[], true]);
  assert.doesNotMatch(disassemble(binary), /LinkageAttributes/);
  assert.match(disassemble(link({ caller, library }, { createLibrary: true }).binary), /"square" Export/);
  assert.match(disassemble(link({ caller }, { allowPartialLinkage: true }).binary), /"twice" Import/);
});

test("an error names the modules by their keys", () => {
  assert.match(errorOf(() => link({ caller, first: library, second: library })).message, /`first`.*`second`/s);
  assert.match(errorOf(() => optimizePipeline({ vertex, broken: "OpCapabilty Shader" })).message, /in `broken`/);
  // @ts-expect-error
  assert.match(errorOf(() => link({ caller, library: 7 })).message, /the module `library` must be/);
  // @ts-expect-error
  assert.match(errorOf(() => link([caller, library])).message, /the modules must be an object/);
  assert.equal(errorOf(() => link({})).kind, "usage");
});

test("entry keeps one entry point of several", () => {
  const { binary } = link({ vertex, compute: SHADER });
  assert.equal(entries(binary).length, 2);
  const kept = reflect(optimize(binary, { entry: "main:Vertex" }).binary);
  assert.deepEqual(
    [kept.entryPoints.map(({ stage }) => stage), kept.descriptors.some(({ name }) => name === "data")],
    [["Vertex"], false],
  );
});

test("optimizePipeline gives each stage its result, and removes what is passed for nothing", () => {
  const together = optimizePipeline({ fragment, vertex });
  const inputs = (/** @type {Uint32Array} */ binary) => reflect(binary).entryPoints[0].inputs.map(({ name }) => name);
  assert.deepEqual(inputs(optimize(fragment).binary), ["uv", "tint", "echo"]);
  assert.deepEqual(inputs(together.fragment.binary), ["uv"]);
  assert.ok(together.vertex.stats.after.bytes < optimize(vertex).stats.after.bytes);
});

test("diffModules sees past ids, and marks what changed as `slice` takes it", () => {
  assert.equal(diffModules(SHADER, disassemble(SHADER, { rawId: true })).same, true);
  assert.equal(diffModules(SHADER, ALTERED).counts.changed, 1);
  const [before, after] = ["Import", "Export"].map((kind) => library.replace('"square" Export', `"größe" ${kind}`));
  const [row] = diffModules(before, after, { context: 0 }).rows.filter((it) => it.kind === "changed");
  assert.deepEqual(
    row.after.marks?.map((mark) => row.after.text.slice(...mark)),
    ["Export"],
  );
});
