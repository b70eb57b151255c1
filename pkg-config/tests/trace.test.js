// The trace and its views, on a real run of the optimizer.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assemble,
  assembly,
  catalog,
  controlFlow,
  diff,
  diffOutline,
  diffRows,
  disassemble,
  history,
  listing,
  optimize,
  trace,
  validate,
} from "spvlab";
import { SHADER, errorOf } from "./support.js";

const traced = trace(SHADER);
const last = traced.passes.length;

/** @param {string} start how the instruction's text begins in the input */
function identityOf(start) {
  return listing(traced, 0).find(({ text }) => text.startsWith(start))?.identity ?? assert.fail(start);
}

test("tracing changes nothing in the result", () => {
  const { binary, diagnostics, stats } = traced;
  assert.deepEqual({ binary, diagnostics, stats }, optimize(SHADER));
});

test("each pass is announced, timed and given a valid snapshot", () => {
  /** @type {string[]} */
  const announced = [];
  const { input, passes } = trace(SHADER, { onPass: (name, index) => (announced[index] = name) });
  const names = passes.map(({ name }) => name);
  assert.deepEqual(announced, names);
  assert.deepEqual(new Set(names), new Set(["normalize", ...catalog().pipelines.O]));
  for (const [index, { snapshot, changed, size, milliseconds }] of passes.entries()) {
    assert.equal(snapshot !== (passes[index - 1]?.snapshot ?? input), changed);
    assert.deepEqual([size.instructions, size.bytes], [snapshot.identities.length, snapshot.binary.byteLength]);
    assert.ok(validate(snapshot.binary).valid && milliseconds >= 0);
  }
});

test("the estimated cost falls from the input's to the result's", () => {
  const { before, after } = traced.stats;
  assert.ok(0 < after.estimatedCost && after.estimatedCost < before.estimatedCost);
  assert.equal(traced.passes.at(-1)?.size.estimatedCost, after.estimatedCost);
});

test("a diff between any two stages holds both listings, and agrees with the pass's counts", () => {
  /** @param {import("spvlab").Line[]} lines */
  const texts = (lines) => lines.map(({ identity, text }) => [identity, text]);
  for (let from = 0; from <= last; from++) {
    for (let to = 0; to <= last; to++) {
      const { rows, counts } = diff(traced, from, to);
      assert.deepEqual(
        texts(rows.flatMap((row) => ("before" in row ? [row.before] : []))),
        texts(listing(traced, from)),
      );
      assert.deepEqual(texts(rows.flatMap((row) => ("after" in row ? [row.after] : []))), texts(listing(traced, to)));
      if (to === from + 1) assert.deepEqual(counts, traced.passes[from].counts);
    }
  }
});

test("a changed operand is marked, in the author's names", () => {
  const row = diff(traced, 0, last).rows.find((row) => "after" in row && row.after.text.startsWith("OpStore %second"));
  assert.ok(row?.kind === "changed");
  const marked = row.before.marks?.map(([start, end]) => row.before.text.slice(start, end));
  assert.deepEqual(marked, ["%mixed"]);
});

test("a listing assembles, and can be read in parts", () => {
  const lines = listing(traced, last);
  assert.ok(validate(assemble(lines.map(({ text }) => text).join("\n"))).valid);
  assert.deepEqual(listing(traced, last, { start: 3, end: 5 }), lines.slice(3, 5));
});

test("an instruction has a history, a line of the input and a line of the source", () => {
  const load = identityOf("%input =");
  assert.match(SHADER.split("\n")[traced.inputLines[load - 1] - 1], /%input = OpLoad/);
  assert.deepEqual(history(traced, load)[0].line.source, { file: "mix.comp", line: 12 });

  const removal = history(traced, identityOf("%local =")).at(-1);
  assert.ok(removal?.kind === "removed");
  assert.ok(traced.passes[removal.stage - 1].counts.removed > 0);
});

test("a remark names its rule and an instruction", () => {
  const remark = traced.passes.flatMap(({ remarks }) => remarks).find(({ rule }) => rule === "bitwise.xor-self");
  assert.ok(remark?.fired && remark.algebra);
  assert.match(history(traced, remark.instructions[0])[0].line.text, /OpBitwiseXor/);
});

test("the control-flow graph has the selection's edges", () => {
  const [{ name, blocks }] = controlFlow(traced, 0);
  const edges = blocks[0].edges.map(({ kind, to }) => `${kind} ${blocks[to].name}`);
  assert.deepEqual([name, ...edges], ["%main", "merge %done", "true %then", "false %else"]);
});

test("with check, each pass that changed the module has a verdict", () => {
  for (const { changed, check } of trace(SHADER, { check: true }).passes) {
    assert.equal(check?.verdict, changed ? "same" : undefined);
  }
});

test("a structured clone serves as well, and anything else is refused", () => {
  assert.deepEqual(diff(structuredClone(traced), 0, last), diff(traced, 0, last));
  assert.match(errorOf(() => listing(JSON.parse(JSON.stringify(traced)), 0)).message, /structured clone/);
  assert.match(errorOf(() => diff(traced, 0, last + 1)).message, new RegExp(`from 0 to ${last}`));
  const input = { ...traced.input, identities: new Uint32Array(1) };
  assert.match(errorOf(() => controlFlow({ ...traced, input }, 0)).message, /altered/);
});

test("the written listing is the text to copy, and finds each id of the binary", () => {
  const compact = trace(SHADER, { flags: ["-O", "--compact-ids"] });
  const lines = listing(compact, compact.passes.length, { written: true });
  const text = lines.map((line) => `${line.text}\n`).join("");
  assert.equal(assembly(compact, compact.passes.length), `; SPIR-V\n; Version: 1.6\n${text}`);
  const raw = disassemble(compact.binary, { rawId: true, noHeader: true, noIndent: true }).trimEnd().split("\n");
  assert.deepEqual(
    lines.map(({ id }) => id && `%${id}`),
    raw.map((line) => /^%\d+/.exec(line)?.[0]),
  );
  assert.match(text, /^%main = OpFunction .* ; %1$/m);
});

test("a case's edge has its value", () => {
  const switched = SHADER.replace("OpBranchConditional %large %then %else", "OpSwitch %input %else 7 %then");
  const { edges } = controlFlow(trace(switched), 0)[0].blocks[0];
  assert.deepEqual(edges.at(-1), { to: 1, kind: "case", value: "7" });
});

test("a removal has its reason, and leads to what took its place", () => {
  const { kind, reason, successors = [] } = history(traced, identityOf("%copied")).at(-1) ?? assert.fail();
  assert.ok(kind === "removed" && reason);
  assert.deepEqual(
    successors.map(({ line }) => line.identity),
    [identityOf("%input")],
  );
  const [{ stage, line }] = successors;
  assert.equal(traced.passes[stage - 1].name, "promote-locals");
  assert.deepEqual(listing(traced, stage)[line.index], line);
});

test("a diff in code has a line for each statement, which names the instructions in it", () => {
  const { rows, counts } = diff(traced, 0, last, { code: true });
  const before = rows.flatMap((row) => ("before" in row ? [row.before] : []));
  assert.equal(before.map(({ text }) => `${text}\n`).join(""), disassemble(SHADER, { code: true }));
  assert.equal(counts.changed, rows.filter(({ kind }) => kind === "changed").length);
  const shown = new Set(before.flatMap(({ identity, parts = [] }) => [identity, ...parts.map((it) => it.identity)]));
  const loads = listing(traced, 0).filter(({ text }) => text.includes("OpLoad"));
  assert.ok(loads.length > 0 && loads.every(({ identity }) => shown.has(identity)));
});

test("an outline and its rows are the diff, in parts", () => {
  const { rows, counts } = diff(traced, 0, last);
  const outline = diffOutline(traced, 0, last);
  const signs = { same: " ", changed: "~", added: "+", removed: "-", "moved-from": "<", "moved-to": ">", skipped: "" };
  assert.deepEqual([outline.signs, outline.counts], [rows.map(({ kind }) => signs[kind]).join(""), counts]);
  const lines = rows.flatMap((row) => ("after" in row ? row.after : "before" in row ? row.before : []));
  assert.deepEqual(
    [...outline.identities],
    lines.map(({ identity }) => identity),
  );
  const first = lines.findIndex(({ text }) => text.includes("= OpFunction "));
  assert.deepEqual([...outline.functions.subarray(first - 1, first + 2)], [-1, first, first]);
  assert.deepEqual(diffRows(traced, 0, last, [first, 0, rows.length]), [rows[first], rows[0]]);
});

test("a large module's stages read, clone and transfer as a small one's do", () => {
  const padded = (/** @type {number} */ bytes) =>
    SHADER.replace("OpName", `${`OpSourceExtension "${"x".repeat(bytes)}"\n`.repeat(4)}OpName`);
  const [small, large] = [3, 110_003].map((bytes) => trace(padded(bytes)));
  const textOf = (/** @type {import("spvlab").Trace} */ of, /** @type {number} */ stage) =>
    listing(of, stage).map(({ identity, text }) => `${identity} ${text.replace(/x+"/, "")}`);
  const cloned = structuredClone(large);
  for (const stage of [last, 0, 7, 3, last - 1, ...large.passes.keys()]) {
    assert.deepEqual(textOf(large, stage), textOf(small, stage));
    assert.deepEqual(textOf(cloned, stage), textOf(small, stage));
    const { binary } = large.passes[stage - 1]?.snapshot ?? large.input;
    structuredClone(binary, { transfer: [binary.buffer] });
  }
  assert.deepEqual(large.binary, optimize(padded(110_003)).binary);
});
