/**
 * Places the blocks of a control-flow graph, and routes its edges. dagre puts the blocks in rows, and gives each edge a
 * lane through every row that it passes. An edge runs straight through a row and bends only between two, so it crosses
 * no block.
 */
import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Edge } from "spvlab";
import { groupBy } from "../groups.ts";
import type { MarkedBlock, MarkedGraph } from "./graphs.ts";

const CHARACTER_WIDTH = 7.3;
const LONGEST_NAME = 26;
const BLOCK_HEIGHT = 42;
const MARGIN = 20;
const LABEL = { characterWidth: 6.7, height: 12, longest: 20 };
/** The most room between two edges where they meet a block. */
const PORT_SPACING = 26;
/** The room beside a block for each edge to itself. */
const LOOP_WIDTH = 18;
/** Straight stretches, for the arrow's head and for the letter of a condition. */
const STUB = 6;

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
  label?: Point & { text: string; full: string };
}

export interface Drawing {
  /** Where it starts, which may be below zero. */
  left: number;
  width: number;
  height: number;
  blocks: PlacedBlock[];
  edges: PlacedEdge[];
}

/** An edge to draw. The cases of a switch that share a target share one. */
interface Link {
  from: number;
  to: number;
  kind: Edge["kind"];
  text: string;
}

/** An upright stretch of an edge. */
interface Lane {
  x: number;
  top: number;
  bottom: number;
}

/** The lanes of a link, from the upper block's port to the lower block's. */
interface Route {
  link: Link;
  lanes: Lane[];
  labelAt?: Point;
}

const shorten = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const isLoop = ({ from, to }: Link) => from === to;
const isSwitch = ({ kind }: Pick<Edge, "kind">) => kind === "case" || kind === "default";
const isStructural = ({ kind }: Link) => kind === "merge" || kind === "continue";
const at = (x: number, y: number) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function textOf({ kind, value }: Edge): string {
  return kind === "true" ? "T" : kind === "false" ? "F" : kind === "default" ? kind : (value ?? "");
}

function linksOf({ edges }: MarkedBlock, from: number): Link[] {
  const alike = groupBy(edges, (edge) => `${edge.to} ${isSwitch(edge) ? "switch" : edge.kind}`);
  return Array.from(alike.values(), (group) => {
    const [{ to, kind }] = group;
    return { from, to, kind, text: group.map(textOf).join(", ") };
  });
}

function labelOf({ text }: Link, point: Point): PlacedEdge["label"] {
  return text ? { x: point.x, y: point.y, text: shorten(text, LABEL.longest), full: text } : undefined;
}

/** An edge that is not drawn keeps what follows a loop below it, and not beside it. */
function putMergeLast(graph: Graph, { edges }: MarkedBlock, header: number): void {
  const [last, next] = ["continue", "merge"].map((wanted) => edges.find(({ kind }) => kind === wanted)?.to);
  if (last !== undefined && last !== header) graph.setEdge(`${last}`, `${next}`, {}, `after ${header}`);
}

function arrange(blocks: MarkedBlock[], links: Link[]) {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 52, edgesep: 14, marginx: MARGIN, marginy: MARGIN, ranker: "tight-tree" });
  const loops = groupBy(links.filter(isLoop), ({ from }) => from);
  const sizes = blocks.map(({ name }, index) => {
    const label = shorten(name, LONGEST_NAME);
    const size = { width: Math.max(112, label.length * CHARACTER_WIDTH + 24), height: BLOCK_HEIGHT };
    graph.setNode(`${index}`, { ...size, width: size.width + 2 * LOOP_WIDTH * (loops.get(index)?.length ?? 0) });
    return { ...size, label };
  });
  const between = links.filter((link) => !isLoop(link));
  for (const [index, link] of between.entries()) {
    const width = shorten(link.text, LABEL.longest).length * LABEL.characterWidth;
    const room = isSwitch(link) && { width, height: LABEL.height, labelpos: "c" as const };
    graph.setEdge(`${link.from}`, `${link.to}`, { weight: isStructural(link) ? 1 : 3, ...room }, `${index}`);
  }
  for (const [index, block] of blocks.entries()) putMergeLast(graph, block, index);
  layout(graph);

  const placed = blocks.map((block, index): PlacedBlock => {
    const { x, y } = graph.node(`${index}`);
    return { ...block, ...sizes[index], x, y };
  });
  const rows = new Set(placed.map(({ y }) => y));
  const routes = between.map((link, index) => {
    const { points, x, y } = graph.edge(`${link.from}`, `${link.to}`, `${index}`);
    return routeOf(link, points.slice(1, -1), isSwitch(link) ? { x, y } : undefined, placed, rows);
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, placed, routes, loops };
}

function routeOf(link: Link, passed: Point[], labelAt: Point | undefined, blocks: PlacedBlock[], rows: Set<number>) {
  const [upper, lower] = [blocks[link.from], blocks[link.to]].sort((a, b) => a.y - b.y);
  const lane = (x: number, y: number, height: number): Lane => ({ x, top: y - height / 2, bottom: y + height / 2 });
  const through = passed
    .filter(({ y }) => rows.has(y) || y === labelAt?.y)
    .map(({ x, y }) => lane(x, y, rows.has(y) ? BLOCK_HEIGHT + 2 * STUB : LABEL.height))
    .sort((a, b) => a.top - b.top);
  const offset = (BLOCK_HEIGHT + STUB) / 2;
  const lanes = [lane(upper.x, upper.y + offset, STUB), ...through, lane(lower.x, lower.y - offset, STUB)];
  return { link, lanes, labelAt } satisfies Route;
}

/** Spreads the ends of the edges along each block's top and bottom, in the order of where they lead. */
function spreadPorts(routes: Route[], blocks: PlacedBlock[]): void {
  const ports = routes.flatMap(({ link, lanes }) => {
    const [upper, lower] = [link.from, link.to].sort((a, b) => blocks[a].y - blocks[b].y);
    const last = lanes.length - 1;
    return [
      { side: `${upper} bottom`, block: blocks[upper], lane: lanes[0], towards: lanes[1].x },
      { side: `${lower} top`, block: blocks[lower], lane: lanes[last], towards: lanes[last - 1].x },
    ];
  });
  for (const side of groupBy(ports, (port) => port.side).values()) {
    const spacing = Math.min(PORT_SPACING, (side[0].block.width - 8) / side.length);
    for (const [index, { block, lane }] of side.sort((a, b) => a.towards - b.towards).entries()) {
      lane.x = block.x + (index - (side.length - 1) / 2) * spacing;
    }
  }
}

function draw({ link, lanes, labelAt }: Route, blocks: PlacedBlock[]): PlacedEdge {
  const leadsUp = blocks[link.to].y < blocks[link.from].y;
  const stretches = leadsUp
    ? lanes.map(({ x, top, bottom }) => ({ x, start: bottom, end: top })).reverse()
    : lanes.map(({ x, top, bottom }) => ({ x, start: top, end: bottom }));
  const path = stretches.map(({ x, start, end }, index) => {
    if (index === 0) return `M${at(x, start)} L${at(x, end)}`;
    const previous = stretches[index - 1];
    const middle = (previous.end + start) / 2;
    return `C${at(previous.x, middle)} ${at(x, middle)} ${at(x, start)} L${at(x, end)}`;
  });
  const [{ x, end }] = stretches;
  return { kind: link.kind, path: path.join(" "), label: labelOf(link, labelAt ?? { x, y: end + (leadsUp ? -3 : 3) }) };
}

/** A block's edges to itself nest at its right, with its branch outermost, where the letter has room. */
function drawLoops(loops: Link[], { x, y, width }: PlacedBlock): PlacedEdge[] {
  const side = x + width / 2;
  const ordered = loops.toSorted((a, b) => Number(isStructural(b)) - Number(isStructural(a)));
  return ordered.map((link, index) => {
    const reach = LOOP_WIDTH * (index + 1);
    const rise = ((BLOCK_HEIGHT / 2 - 5) * (index + 1)) / loops.length;
    const turn = `A${at(reach - STUB, rise)} 0 0 0 ${at(side + STUB, y - rise)}`;
    const path = `M${at(side, y + rise)} h${STUB} ${turn} h${-STUB}`;
    return { kind: link.kind, path, label: labelOf(link, { x: side + reach, y }) };
  });
}

export function layOut({ blocks }: MarkedGraph): Drawing {
  const { width, height, placed, routes, loops } = arrange(blocks, blocks.flatMap(linksOf));
  spreadPorts(routes, placed);
  const edges = [
    ...routes.map((route) => draw(route, placed)),
    ...[...loops].flatMap(([index, links]) => drawLoops(links, placed[index])),
  ];
  // dagre's own width leaves out the lanes beside the outermost blocks.
  const lanes = routes.flatMap((route) => route.lanes);
  const left = lanes.reduce((least, { x }) => Math.min(least, x - MARGIN), 0);
  const right = lanes.reduce((most, { x }) => Math.max(most, x + MARGIN), width);
  return { left, width: right - left, height, blocks: placed, edges };
}
