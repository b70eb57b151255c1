/** Places the blocks of a control-flow graph, and routes its edges. */
import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Edge } from "spvlab";
import type { MarkedBlock, MarkedGraph } from "./graphs.ts";

const CHARACTER_WIDTH = 7.3;
const LONGEST_LABEL = 26;
const BLOCK_HEIGHT = 42;
const MARGIN = 48;
const CORNER_RADIUS = 18;

export interface PlacedBlock extends MarkedBlock {
  label: string;
  /** The centre. */
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface PlacedEdge {
  kind: Edge["kind"];
  /** As SVG's `d` attribute. */
  path: string;
  labelAt: Point;
}

export interface Drawing {
  width: number;
  height: number;
  blocks: PlacedBlock[];
  edges: PlacedEdge[];
}

const isStructural = ({ kind }: Edge) => kind === "merge" || kind === "continue";
const coordinates = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** Where a corner's curve meets the stretch from the corner to its neighbour. */
function cornerEnd(corner: Point, neighbour: Point): Point {
  const [dx, dy] = [neighbour.x - corner.x, neighbour.y - corner.y];
  const share = Math.min(0.5, CORNER_RADIUS / Math.hypot(dx, dy));
  return { x: corner.x + dx * share, y: corner.y + dy * share };
}

function rounded(kind: Edge["kind"], points: Point[]): PlacedEdge {
  const corners = points.slice(1, -1).map((corner, index) => {
    const [entry, exit] = [points[index], points[index + 2]].map((neighbour) => cornerEnd(corner, neighbour));
    return `L${coordinates(entry)} Q${coordinates(corner)} ${coordinates(exit)}`;
  });
  const path = `M${coordinates(points[0])} ${corners.join(" ")} L${coordinates(points[points.length - 1])}`;
  return { kind, path, labelAt: points[1] };
}

/**
 * Merge edges go round the left of the blocks that they pass, and continue edges round the right, so they take no room
 * in the layout. A longer one keeps further out, which nests them as their constructs nest.
 */
function detour(kind: Edge["kind"], from: PlacedBlock, to: PlacedBlock, blocks: PlacedBlock[]): PlacedEdge {
  const side = kind === "merge" ? -1 : 1;
  const flank = ({ x, width }: PlacedBlock) => x + (side * width) / 2;
  const start = { x: flank(from), y: from.y + 8 };
  const end = { x: flank(to), y: to.y - 8 };
  const clearance = Math.min(MARGIN - 4, 10 + Math.sqrt(Math.abs(end.y - start.y)));
  // Measured outwards, the first upright line that misses every block in between.
  let outermost = Math.max(side * start.x, side * end.x);
  for (const block of blocks.filter(({ y }) => y > from.y && y < to.y).sort((a, b) => side * (a.x - b.x))) {
    if (side * flank(block) - block.width > outermost + clearance) break;
    outermost = Math.max(outermost, side * flank(block));
  }
  const x = side * (outermost + clearance);
  return rounded(kind, [start, { x, y: start.y }, { x, y: end.y }, end]);
}

export function layOut({ blocks }: MarkedGraph): Drawing {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 34, edgesep: 14, marginx: MARGIN, marginy: 20, ranker: "tight-tree" });
  for (const [index, { name }] of blocks.entries()) {
    const label = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
    const width = Math.max(112, label.length * CHARACTER_WIDTH + 24);
    graph.setNode(`${index}`, { label, width, height: BLOCK_HEIGHT });
  }
  // A merge block that nothing branches to has only its header to place it.
  const reached = new Set(
    blocks.flatMap(({ edges }) => edges.filter((edge) => !isStructural(edge)).map(({ to }) => to)),
  );
  const isLaidOut = (edge: Edge) => !isStructural(edge) || !reached.has(edge.to);
  for (const [index, { edges }] of blocks.entries()) {
    for (const edge of edges.filter(isLaidOut)) graph.setEdge(`${index}`, `${edge.to}`, {}, edge.kind);
  }
  layout(graph);

  const placed = blocks.map((block, index): PlacedBlock => {
    const { label, x, y, width, height } = graph.node(`${index}`);
    return { ...block, label, x, y, width, height };
  });
  const edges = placed.flatMap((block, index) =>
    block.edges.map((edge) =>
      !isLaidOut(edge)
        ? detour(edge.kind, block, placed[edge.to], placed)
        : rounded(edge.kind, graph.edge(`${index}`, `${edge.to}`, edge.kind).points),
    ),
  );
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, blocks: placed, edges };
}
