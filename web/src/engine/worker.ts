/** The only place that calls spvlab. A trace stays here; the page asks for the parts that are in view. */
import { expose } from "comlink";
import * as spvlab from "spvlab";
import { attempt, type Outcome } from "./outcome.ts";
import { Comparison } from "./comparison.ts";
import { checkPasses, drawBoth } from "./execution.ts";
import { compareFunctions, type MarkedGraph } from "./graphs.ts";
import { type RemarkFilter, remarksBetween } from "./remarks.ts";
import type { Focus, Folding } from "./rows.ts";
import { bytesOf, placeInSource, placeInText, type Source, startLines } from "./source.ts";
import { type DiffRequest, type Layout, type Sheet, Stages, type StageRange } from "./stages.ts";

/** Wasm memory never shrinks, so a worker that has seen an input of this size is ended rather than reused. */
const HEAVY_INPUT = 1_000_000;
const REPORT_INTERVAL_MS = 150;

interface PassSummary extends Pick<spvlab.TracedPass, "name" | "changed" | "milliseconds" | "size"> {
  /** How many rules fired. */
  fired: number;
}

export interface Summary {
  stats: spvlab.Stats;
  passes: PassSummary[];
  /** The editor's line for each of the input's instructions. */
  inputLines: Uint32Array;
}

type OnPass = (name: string, index: number) => void;

let stages: Stages | undefined;
let comparison: Comparison | undefined;
let largestInput = 0;

function held(): Stages {
  if (!stages) throw new Error("this worker holds no trace");
  return stages;
}

function inputOf({ text, binary }: Source): spvlab.Input {
  largestInput = Math.max(largestInput, text.length);
  return binary ?? text;
}

/** A binary or an array of hex, as a little-endian binary with its disassembly. */
function read(input: spvlab.Input): Outcome<Source & { binary: Uint8Array }> {
  return attempt(() => {
    const words = spvlab.assemble(input);
    const text = spvlab.disassemble(words, { noIndent: true });
    largestInput = Math.max(largestInput, text.length);
    return { text, binary: bytesOf(words) };
  });
}

/** Each report is a message and a redraw, and a quick run needs none. */
function sparingly(onPass: OnPass): OnPass {
  let last = performance.now();
  return (name, index) => {
    if (performance.now() - last < REPORT_INTERVAL_MS) return;
    last = performance.now();
    onPass(name, index);
  };
}

function summarize({ name, changed, milliseconds, size, remarks }: spvlab.TracedPass): PassSummary {
  return { name, changed, milliseconds, size, fired: remarks.filter(({ fired }) => fired).length };
}

/** Takes a lock for the rest of this worker's life, and gives its name. Only secure contexts have locks. */
function holdLock(): Promise<string> | undefined {
  if (!navigator.locks) return undefined;
  const name = crypto.randomUUID();
  return new Promise((granted) => void navigator.locks.request(name, () => new Promise(() => granted(name))));
}

const api = {
  async start(): Promise<string | undefined> {
    await spvlab.init();
    return holdLock();
  },

  /** Drops the trace, and says whether this worker is worth keeping. */
  reset(): boolean {
    stages = comparison = undefined;
    return largestInput < HEAVY_INPUT;
  },

  vocabulary: () => ({ catalog: spvlab.catalog(), grammar: spvlab.grammar() }),

  flags: (options: spvlab.OptimizeOptions) => spvlab.optimizeFlags(options),

  read,

  readFile(bytes: Uint8Array): Outcome<Source> {
    largestInput = Math.max(largestInput, bytes.length);
    return spvlab.inputForm(bytes) === "assembly" ? attempt(() => ({ text: spvlab.textOf(bytes) })) : read(bytes);
  },

  /** What pasted text spells, if it is a sound array of hex. */
  readArray: (text: string) => (spvlab.inputForm(text) === "array" ? read(text).value : undefined),

  trace(source: Source, options: spvlab.OptimizeOptions, onPass: OnPass): Outcome<Summary> & { isArray: boolean } {
    const traced = attempt(() => spvlab.trace(inputOf(source), { ...options, onPass: sparingly(onPass) }));
    const isArray = !source.binary && spvlab.inputForm(source.text) === "array";
    const lines = source.binary && !source.isCompiled ? startLines(source.text) : undefined;
    const found = traced.value?.diagnostics ?? traced.diagnostics;
    const diagnostics = found.map((each) =>
      source.isCompiled ? placeInSource(each) : lines ? placeInText(each, lines) : each,
    );
    if (!traced.value) return { diagnostics, isArray };
    stages = new Stages(traced.value, source.isCompiled);
    const { stats, passes, inputLines } = traced.value;
    const summary: Summary = { stats, passes: passes.map(summarize), inputLines: lines ?? inputLines };
    return { value: summary, diagnostics, isArray };
  },

  rows: (sheet: Sheet, start: number, end: number) => held().rows(sheet, start, end),

  counts: (range: DiffRequest) => held().diff(range).counts,

  locate: (sheet: Sheet, focus: Focus) => held().locate(sheet, focus),

  lineRemarks: (range: StageRange) => held().lineRemarks(range),

  remarks: (range: StageRange, filter: RemarkFilter, start: number, end: number) =>
    held().remarks(range, filter, start, end),

  inspect(identity: number) {
    const { trace } = held();
    const events = spvlab.history(trace, identity);
    const source = events.find(({ line }) => line.source)?.line.source;
    return {
      events,
      source: source && { ...source, text: events[0].quote },
      remarks: remarksBetween(trace, { from: 0, to: trace.passes.length }, identity),
    };
  },

  functions: (range: StageRange, name: string | null) => compareFunctions(held(), range, name),

  layOut: async (graph: MarkedGraph) => (await import("./layout.ts")).layOut(graph),

  binary: (stage: number) => held().binary(stage),

  assembly: (stage: number) => spvlab.assembly(held().trace, stage),

  defining: (stage: number, id: number) => held().defining(stage, id),

  entries: () => spvlab.entries(held().trace.input.binary),

  patch: (range: DiffRequest) => held().patch(range),

  reflect: (stage: number) => spvlab.reflect(held().binary(stage)),

  /** With `options`, the second module is optimized first. */
  compare(stage: number, second: Uint8Array, options?: spvlab.OptimizeOptions): Outcome<spvlab.Counts> {
    const compared = attempt(
      () => new Comparison(held().binary(stage), options ? spvlab.optimize(second, options).binary : second),
    );
    comparison = compared.value;
    return { ...compared, value: comparison?.diff.counts };
  },

  comparedRows: (layout: Layout, opened: Folding["opened"], start: number, end: number) =>
    comparison?.rows(layout, opened, start, end) ?? { total: 0, start, items: [] },

  /** The output was valid under the user's flags, which are not repeated here as they may name passes. */
  prepareForNaga: (binary: Uint32Array, { disable }: spvlab.OptimizeOptions) =>
    attempt(() => spvlab.optimize(binary, { passes: [], forWebgpu: true, skipValidation: true, disable })),

  uniforms: (binary: Uint32Array, options: spvlab.DrawOptions) =>
    attempt(() => spvlab.draw(binary, { ...options, end: 0 }).uniforms),

  draw: drawBoth,

  run: (binary: Uint32Array, options: spvlab.RunOptions) => attempt(() => spvlab.run(binary, options).summary),

  check: (source: Source, options: spvlab.OptimizeOptions, seed: number, onPass: OnPass) =>
    checkPasses(inputOf(source), { ...options, onPass: sparingly(onPass) }, seed),
};

export type EngineApi = typeof api;

expose(api);
