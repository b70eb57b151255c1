// The shapes of results, against their snapshot: a change that could break a user must show here.
// To accept a change: UPDATE_SNAPSHOTS=1 node --test pkg-config/tests/surface.test.js
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as spvlab from "spvlab";
import { root } from "../scripts/shell.js";
import { ALTERED, INVALID, SHADER, errorOf, testModule } from "./support.js";

/**
 * The path and the type of each leaf of a value. All the items of an array share a path.
 * @param {unknown} value
 * @param {string} path
 * @returns {string[]}
 */
function shapeOf(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => shapeOf(item, `${path}[]`));
  if (value?.constructor !== Object) return [`${path}: ${value?.constructor.name}`];
  return Object.entries(value).flatMap(([key, item]) => shapeOf(item, `${path}.${key}`));
}

test("the exports, and the shapes of results", () => {
  const traced = spvlab.trace(SHADER, { check: true });
  const { instructions, enums, extendedSets } = spvlab.grammar();
  const samples = {
    exports: { ...spvlab },
    error: { ...errorOf(() => spvlab.assemble("OpCapabilty Shader")) },
    validate: spvlab.validate(INVALID),
    optimize: spvlab.optimize(testModule("cases/resources/webgpu-sampler"), {
      forWebgpu: true,
      targetEnv: "vulkan1.1",
    }),
    link: spvlab.link({ library: testModule("fixtures/library") }),
    reflect: spvlab.reflect(SHADER),
    diffModules: spvlab.diffModules(SHADER, ALTERED, { context: 0 }),
    run: spvlab.run(SHADER),
    draw: spvlab.draw(testModule("fixtures/lit.frag"), { size: 2 }),
    check: [spvlab.check(SHADER, SHADER), spvlab.check(SHADER, ALTERED)],
    trace: traced,
    diff: spvlab.diff(traced, 0, traced.passes.length, { context: 0 }).rows.filter(({ kind }) => kind === "skipped"),
    diffOutline: spvlab.diffOutline(traced, 0, 1),
    history: spvlab.history(traced, 1),
    listing: [spvlab.listing(traced, 0), spvlab.listing(traced, 0, { written: true })].flat(),
    controlFlow: spvlab.controlFlow(traced, 0),
    catalog: spvlab.catalog(),
    grammar: { instructions, enums: Object.values(enums), extendedSets: Object.values(extendedSets) },
  };
  const shapes = Object.entries(samples).flatMap(([name, sample]) => shapeOf(sample, name));
  const lines = [...new Set(shapes)].sort();
  const path = join(root, "pkg-config/tests/snapshots/shapes.txt");
  if (process.env.UPDATE_SNAPSHOTS) writeFileSync(path, `${lines.join("\n")}\n`);
  assert.deepEqual(lines, readFileSync(path, "utf8").trimEnd().split("\n"));
});
