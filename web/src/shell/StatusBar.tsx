import { activities } from "../state/notices.ts";
import { result, status } from "../state/run.ts";
import { catalog } from "../state/vocabulary.ts";
import { number, percentChange, trend } from "../ui/format.ts";

function Saving({ unit, before, after }: { unit: string; before: number; after: number }) {
  return (
    <span>
      {number(before)} → {number(after)} {unit} <b class={trend(after - before)}>{percentChange(before, after)}</b>
    </span>
  );
}

export function StatusBar() {
  const stats = result.value?.stats;
  const [activity] = [...activities.value.values()].slice(-1);
  return (
    <footer class="status-bar" data-status={status.value}>
      {stats && (
        <div class="savings">
          <Saving unit="instructions" before={stats.before.instructions} after={stats.after.instructions} />
          <Saving unit="bytes" before={stats.before.bytes} after={stats.after.bytes} />
          <Saving unit="estimated cost" before={stats.before.estimatedCost} after={stats.after.estimatedCost} />
        </div>
      )}
      {activity && (
        <div class="activity">
          <progress aria-label="Progress" value={activity.fraction} />
          {activity.label}…
          <button type="button" onClick={activity.cancel}>
            Cancel
          </button>
        </div>
      )}
      <span class="about wide-only">spvlab {catalog.value?.version} · runs in your browser; nothing is uploaded</span>
    </footer>
  );
}
