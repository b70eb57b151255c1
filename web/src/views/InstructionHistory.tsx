import { batch } from "@preact/signals";
import { X } from "lucide-preact";
import type { Result } from "../state/run.ts";
import { clearSelection, goTo, inputLine, reveal, selectStage, stage } from "../state/selection.ts";
import { setView } from "../state/workspace.ts";
import { Assembly } from "../ui/Assembly.tsx";
import { IconButton } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { RemarkText } from "./Sheet.tsx";

const VERBS = {
  input: "In the input",
  added: "Made by",
  changed: "Changed by",
  moved: "Moved by",
  removed: "Removed by",
};

/** Which pass made, changed or removed the selected instruction, and why. */
export function InstructionHistory({ shown, identity }: { shown: Result; identity: number }) {
  const {
    events = [],
    remarks = [],
    source,
  } = useQuery(() => shown.worker.call((api) => api.inspect(identity)), [shown, identity]).value ?? {};

  const line = inputLine(identity);
  const stages = [...new Set([...events, ...remarks].map((each) => each.stage))].sort((a, b) => a - b);
  const showDiff = (at: number) =>
    batch(() => {
      selectStage(at || null);
      setView({ tab: "diff" });
      reveal(identity);
    });

  return (
    <section class="history" aria-label="Instruction history">
      <div class="history-title">
        <h3>History</h3>
        {source && (
          <code class="tag" title="The source line, from debug info">
            {source.file}:{source.line}
          </code>
        )}
        <code class="source-text">{source?.text}</code>
        {line !== undefined && (
          <button type="button" onClick={() => goTo({ line })}>
            Go to line {line}
          </button>
        )}
        <IconButton icon={X} label="Close the history" onClick={clearSelection} />
      </div>
      <ol>
        {stages.map((at) => {
          const event = events.find((each) => each.stage === at);
          return (
            <li key={at} class={event?.kind}>
              <button type="button" aria-current={at === stage.value} onClick={() => showDiff(at)}>
                <span class="event">
                  {event ? VERBS[event.kind] : "Seen by"} <b>{shown.passes[at - 1]?.name}</b>
                </span>
                <span class="details">
                  {event && <Assembly text={event.line.text} marks={event.line.marks} />}
                  {remarks.map((remark, index) => remark.stage === at && <RemarkText key={index} remark={remark} />)}
                </span>
              </button>
            </li>
          );
        })}
      </ol>
      {events.length === 1 && events[0].kind === "input" && <p class="hint">No pass changed it.</p>}
    </section>
  );
}
