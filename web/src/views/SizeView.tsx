import { hideIdle } from "../state/preferences.ts";
import type { Result } from "../state/run.ts";
import { selectStage, stage } from "../state/selection.ts";
import { setView, view } from "../state/workspace.ts";
import { Segmented } from "../ui/controls.tsx";
import { number, percentChange, signed, trend } from "../ui/format.ts";

const HEADINGS = { instructions: "Size", bytes: "Size", estimatedCost: "Estimated cost" };

function Tile({ unit, before, after }: { unit: string; before: number; after: number }) {
  return (
    <div class="card tile">
      <strong>
        {number(Math.abs(before - after))} <small class={trend(after - before)}>{percentChange(before, after)}</small>
      </strong>
      <span>
        {unit} {after > before ? "added" : "saved"}
      </span>
      <span class="muted">
        {number(before)} → {number(after)}
      </span>
    </div>
  );
}

export function SizeView({ shown: { stats, passes } }: { shown: Result }) {
  const { unit } = view.value;
  const bars = [{ name: "input", size: stats.before }, ...passes].map(({ name, size }) => ({ name, size: size[unit] }));
  const largest = Math.max(1, ...bars.map(({ size }) => size));
  const share = (size: number) => `${(size / largest) * 100}%`;
  const heading = `${HEADINGS[unit]} after each pass`;
  return (
    <div class="page">
      <div class="tiles">
        <Tile unit="instructions" before={stats.before.instructions} after={stats.after.instructions} />
        <Tile unit="bytes" before={stats.before.bytes} after={stats.after.bytes} />
        <Tile unit="estimated cost" before={stats.before.estimatedCost} after={stats.after.estimatedCost} />
      </div>
      <section class="card" aria-label={heading}>
        <h4>
          {heading}
          <Segmented
            label="Unit"
            value={unit}
            choices={[
              ["instructions", "Instructions"],
              ["bytes", "Bytes"],
              ["estimatedCost", "Estimated cost"],
            ]}
            onChange={(chosen) => setView({ unit: chosen })}
          />
        </h4>
        {unit === "estimatedCost" && (
          <p class="muted chart-note">
            An estimate of one invocation's work, in scalar operations. It compares versions of this module, and is not
            a time.
          </p>
        )}
        <ol class="chart">
          {bars.map(({ name, size }, index) => {
            const previous = bars[index - 1]?.size ?? size;
            const growth = size - previous;
            if (hideIdle.value && passes[index - 1]?.changed === false) return null;
            return (
              <li key={index}>
                <button type="button" aria-current={index === stage.value} onClick={() => selectStage(index || null)}>
                  <code>{name}</code>
                  <span class="track">
                    <span class="kept" style={{ width: share(Math.min(size, previous)) }} />
                    {growth !== 0 && (
                      <span class={growth < 0 ? "lost" : "gained"} style={{ width: share(Math.abs(growth)) }} />
                    )}
                  </span>
                  <span>{number(size)}</span>
                  <span class={trend(growth)}>{growth !== 0 && signed(growth)}</span>
                </button>
              </li>
            );
          })}
        </ol>
      </section>
    </div>
  );
}
