import { ZoomIn, ZoomOut } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Result } from "../state/run.ts";
import { range, spotlight, stageTitle } from "../state/selection.ts";
import { setView, view } from "../state/workspace.ts";
import { Empty, IconButton } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { GraphDrawing } from "./GraphDrawing.tsx";
import { Sheet } from "./Sheet.tsx";
import { ViewBar } from "./ViewBar.tsx";

const ZOOM = { step: 1.3, min: 0.1, max: 2 };

function Legend() {
  return (
    <div class="legend">
      {["branch", "merge", "continue"].map((kind) => (
        <span key={kind}>
          <svg width="24" height="8" aria-hidden>
            <path class={`edge ${kind}`} d="M0 4H24" />
          </svg>
          {kind}
        </span>
      ))}
      <span class="spacer" />
      Select a block to see its instructions
    </div>
  );
}

export function GraphView({ shown }: { shown: Result }) {
  const [zoom, setZoom] = useState(1);
  const { from, to } = range.value;
  const wanted = view.value.function;
  const { value: found } = useQuery(
    () => shown.worker.call((api) => api.functions({ from, to }, wanted)),
    [shown, from, to, wanted],
  );
  if (found?.functions.length === 0) return <Empty title="No function has a body" />;
  return (
    <>
      <ViewBar shown={shown}>
        <select
          aria-label="Function"
          value={found?.shown}
          onChange={({ currentTarget }) => setView({ function: currentTarget.value })}
        >
          {found?.functions.map(({ name, changed }) => (
            <option key={name} value={name}>
              {changed ? `${name} (changed)` : name}
            </option>
          ))}
        </select>
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(Math.max(ZOOM.min, zoom / ZOOM.step))} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => setZoom(Math.min(ZOOM.max, zoom * ZOOM.step))} />
      </ViewBar>
      <div class="column-titles split">
        <span>{stageTitle(from)}</span>
        <span>{stageTitle(to)}</span>
      </div>
      <div class="graphs">
        {found && <GraphDrawing side="before" graph={found.before} zoom={zoom} />}
        {found && <GraphDrawing side="after" graph={found.after} zoom={zoom} />}
      </div>
      <Legend />
      {spotlight.value && <Sheet shown={shown} label="Instructions" layout="unified" unfolded />}
    </>
  );
}
