import { batch } from "@preact/signals";
import { X } from "lucide-preact";
import type { Result } from "../state/run.ts";
import { clearSelection, goTo, inputLine, reveal, selectStage, stage } from "../state/selection.ts";
import { setView } from "../state/workspace.ts";
import { Assembly } from "../ui/Assembly.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { useFocusReturn } from "../ui/useFocusReturn.ts";
import { useQuery } from "../ui/useQuery.ts";
import { RemarkText } from "./Rows.tsx";
import { RuleSwitch } from "./RuleSwitch.tsx";

const VERBS = {
  input: "In the input",
  added: "Made by",
  changed: "Changed by",
  moved: "Moved by",
  removed: "Removed by",
};

/** An inlined or unrolled instruction can have thousands of copies. */
const MOST_SUCCESSORS = 100;

/** Which pass made, changed or removed the selected instruction, and why. */
export function InstructionHistory({ shown, identity }: { shown: Result; identity: number }) {
  const {
    events = [],
    remarks = [],
    source,
  } = useQuery(() => shown.worker.call((api) => api.inspect(identity)), [shown, identity]).value ?? {};

  const {
    doc,
    source: { isCompiled },
  } = shown;
  const sourceLine = isCompiled && source && source.line <= doc.lines ? source.line : undefined;
  const line = sourceLine || inputLine(identity);
  const stages = [...new Set([...events, ...remarks].map((each) => each.stage))].sort((a, b) => a - b);
  const showDiff = (at: number, of = identity) =>
    batch(() => {
      selectStage(at || null);
      setView({ tab: "diff" });
      reveal(of, source && [source.line]);
    });

  return (
    <section ref={useFocusReturn<HTMLElement>()} class="history" aria-label="Instruction history">
      <div class="history-title">
        <h3>History</h3>
        {source && (
          <code class="tag" title="The source line, from debug info">
            {source.file ? `${source.file}:` : "line "}
            {source.line}
          </code>
        )}
        <code class="source-text">{sourceLine ? doc.line(sourceLine).text.trim() : source?.text}</code>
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
          const here = remarks.filter((remark) => remark.stage === at);
          const reason = here.some(({ message }) => message === event?.reason) ? undefined : event?.reason;
          return (
            <li key={at} class={event?.kind}>
              <button type="button" aria-current={at === stage.value} onClick={() => showDiff(at)}>
                <span class="event">
                  {event ? VERBS[event.kind] : "Seen by"} <b>{shown.passes[at - 1]?.name}</b>
                </span>
                <span class="details">
                  {event && <Assembly text={event.line.text} marks={event.line.marks} />}
                  {here.map((remark, index) => (
                    <RemarkText key={index} remark={remark} />
                  ))}
                  {reason && (
                    <span class="reason">
                      <Prose text={reason} />
                    </span>
                  )}
                </span>
              </button>
              <div class="switches">
                {Array.from(new Set(here.filter(({ fired }) => fired).map(({ rule }) => rule)), (rule) => (
                  <RuleSwitch key={rule} rule={rule} />
                ))}
              </div>
              {event?.successors?.slice(0, MOST_SUCCESSORS).map(({ stage: next, line: successor }, index, all) => (
                <button
                  key={successor.identity}
                  type="button"
                  class="successor"
                  onClick={() => showDiff(next, successor.identity)}
                >
                  <span class="event">
                    {all.length === 1 ? "In its place" : `In its place, ${index + 1} of ${event.successors?.length}`}
                  </span>{" "}
                  <Assembly text={successor.text} />
                </button>
              ))}
            </li>
          );
        })}
      </ol>
      {events.length === 1 && events[0].kind === "input" && <p class="hint">No pass changed it.</p>}
    </section>
  );
}
