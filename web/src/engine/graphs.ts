/** Control-flow graphs at two stages, with what changed between them. */
import { type Block, controlFlow, type FunctionGraph } from "spvlab";
import type { StageRange, Stages } from "./stages.ts";

export interface MarkedBlock extends Block {
  status: "same" | "changed" | "added" | "removed";
}

export interface MarkedGraph {
  blocks: MarkedBlock[];
}

export interface FunctionComparison {
  /** Every function with a body at either stage. */
  functions: { name: string; changed: boolean }[];
  /** The one asked for; failing that, the changed one with the most blocks. */
  shown?: string;
  before?: MarkedGraph;
  after?: MarkedGraph;
}

export function compareFunctions(stages: Stages, range: StageRange, wanted: string | null): FunctionComparison {
  const graphs = { before: controlFlow(stages.trace, range.from), after: controlFlow(stages.trace, range.to) };
  const diff = stages.diff(range);
  const touched = new Set<number>();
  for (let position = 0; position < diff.length; position++)
    if (diff.kindAt(position) !== "same") touched.add(diff.identitiesAt(position)[0]);

  // A block that only gained instructions is marked on both sides, as is one that only lost some.
  const changed = new Set<number>();
  for (const side of ["before", "after"] as const) {
    const { identities } = stages.snapshot(side === "before" ? range.from : range.to);
    for (const { identity, start, end } of graphs[side].flatMap(({ blocks }) => blocks)) {
      if (identities.subarray(start, end).some((each) => touched.has(each))) changed.add(identity);
    }
  }

  const byName = new Map([...graphs.before, ...graphs.after].map((graph) => [graph.name, graph]));
  const isChanged = ({ blocks }: FunctionGraph) => blocks.some(({ identity }) => changed.has(identity));
  const changedNames = new Set([...graphs.before, ...graphs.after].filter(isChanged).map(({ name }) => name));
  const functions = [...byName.keys()].map((name) => ({ name, changed: changedNames.has(name) }));
  const [likeliest] = (graphs.after.length ? graphs.after : graphs.before).toSorted(
    (a, b) => Number(changedNames.has(b.name)) - Number(changedNames.has(a.name)) || b.blocks.length - a.blocks.length,
  );
  const shown = wanted !== null && byName.has(wanted) ? wanted : likeliest?.name;

  const [before, after] = [graphs.before, graphs.after].map((all) => all.find(({ name }) => name === shown));
  const mark = (graph: FunctionGraph | undefined, other: FunctionGraph | undefined, alone: "added" | "removed") => {
    const shared = new Set(other?.blocks.map(({ identity }) => identity));
    const status = ({ identity }: Block) =>
      !shared.has(identity) ? alone : changed.has(identity) ? "changed" : "same";
    return graph && { blocks: graph.blocks.map((block): MarkedBlock => ({ ...block, status: status(block) })) };
  };
  return { functions, shown, before: mark(before, after, "removed"), after: mark(after, before, "added") };
}
