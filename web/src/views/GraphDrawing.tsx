import { useLayoutEffect, useRef } from "preact/hooks";
import type { MarkedGraph } from "../engine/graphs.ts";
import type { Drawing, PlacedBlock, PlacedEdge } from "../engine/layout.ts";
import { ask } from "../engine/pool.ts";
import { showProgress } from "../state/notices.ts";
import { reveal, selected } from "../state/selection.ts";
import { Empty } from "../ui/controls.tsx";
import { number, plural } from "../ui/format.ts";
import { step } from "../ui/keys.ts";
import { useQuery } from "../ui/useQuery.ts";

/** Past this a layout takes minutes, and no one could read it. */
const MOST_BLOCKS = 1500;
/** A graph shrinks to fit its column, but only while its text can be read. */
const SMALLEST_FIT = 0.72;

function layOut(graph: MarkedGraph, superseded: AbortSignal): Promise<Drawing> {
  return showProgress("Drawing the graph", superseded, (signal) => ask((api) => api.layOut(graph), signal));
}

function EdgeLabel({ label }: Pick<PlacedEdge, "label">) {
  if (!label) return null;
  return (
    <text class="edge-label" x={label.x} y={label.y}>
      {label.full !== label.text && <title>{label.full}</title>}
      {label.text}
    </text>
  );
}

function BlockView({ block, id, isSelected }: { block: PlacedBlock; id: string; isSelected: boolean }) {
  const { identity, name, label, status, start, end, x, y, width, height } = block;
  const size = end - start;
  return (
    <g
      id={id}
      class={`block ${status}`}
      transform={`translate(${x} ${y})`}
      role="option"
      aria-selected={isSelected}
      aria-label={`${name}, ${plural(size, "instruction")}, ${status === "same" ? "unchanged" : status}`}
      onClick={() => reveal(identity)}
    >
      <title>{name}</title>
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={7} />
      <text y={-3}>{label}</text>
      <text y={13} class="detail">
        {number(size)} instr.{status !== "same" && ` · ${status}`}
      </text>
    </g>
  );
}

function Canvas({
  drawing: { left, width, height, blocks, edges },
  side,
  zoom,
}: {
  drawing: Drawing;
  side: string;
  zoom: number;
}) {
  const scroller = useRef<HTMLDivElement>(null);
  const current = blocks.findIndex(({ identity }) => identity === selected.value);
  const blockId = (index: number) => `block-${side}-${index}`;
  useLayoutEffect(() => {
    const first = Math.max(
      0,
      blocks.findIndex(({ status }) => status !== "same"),
    );
    const block = document.getElementById(blockId(current < 0 ? first : current));
    const alignment = current < 0 ? "center" : "nearest";
    block?.scrollIntoView({ block: alignment, inline: alignment });
  }, [blocks, current, zoom]);

  return (
    <div
      ref={scroller}
      class="canvas"
      role="listbox"
      aria-label={`Blocks ${side}`}
      aria-activedescendant={current < 0 ? undefined : blockId(current)}
      tabIndex={0}
      onKeyDown={(event) => {
        const next = step(event, current, blocks.length);
        if (next !== undefined) reveal(blocks[next].identity);
      }}
      onPointerMove={({ buttons, pointerType, movementX, movementY }) => {
        if (buttons === 1 && pointerType === "mouse") scroller.current?.scrollBy(-movementX, -movementY);
      }}
    >
      <svg
        role="none"
        viewBox={`${left} 0 ${width} ${height}`}
        style={{ width: `calc(clamp(${width * SMALLEST_FIT}px, 100%, ${width}px) * ${zoom})` }}
      >
        <marker
          id={`arrow-${side}`}
          viewBox="0 0 8 8"
          refX="7.5"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
        <g aria-hidden>
          {edges.map(({ kind, path }, index) => (
            <path key={index} class={`edge ${kind}`} d={path} marker-end={`url(#arrow-${side})`} />
          ))}
          {edges.map(({ label }, index) => (
            <EdgeLabel key={`label ${index}`} label={label} />
          ))}
        </g>
        {blocks.map((block, index) => (
          <BlockView key={index} block={block} id={blockId(index)} isSelected={index === current} />
        ))}
      </svg>
    </div>
  );
}

interface Props {
  side: "before" | "after";
  graph: MarkedGraph | undefined;
  zoom: number;
}

export function GraphDrawing({ side, graph, zoom }: Props) {
  const fits = graph && graph.blocks.length <= MOST_BLOCKS;
  const { value, pending } = useQuery(async (signal) => (fits ? layOut(graph, signal) : undefined), [graph]);
  if (!graph) return <Empty title={side === "before" ? "Not there yet" : "The function is gone"} />;
  if (!fits)
    return <Empty title={plural(graph.blocks.length, "block")}>Graphs of up to {number(MOST_BLOCKS)} are drawn.</Empty>;
  if (!value) return <Empty title={pending ? "Drawing…" : "Not drawn"} />;
  return (
    <div class="graph" aria-busy={pending}>
      <Canvas drawing={value} side={side} zoom={zoom} />
    </div>
  );
}
