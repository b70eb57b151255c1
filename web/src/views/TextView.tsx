import { Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { ignoreInterruption } from "../engine/pool.ts";
import type { Result } from "../state/run.ts";
import { range, reveal, stageTitle } from "../state/selection.ts";
import { copy } from "../state/sharing.ts";
import { useQuery } from "../ui/useQuery.ts";
import { Sheet } from "./Sheet.tsx";
import { ViewBar } from "./ViewBar.tsx";

/** Leads from an id in a driver's message to its instruction. */
function IdFinder({ shown, stage }: { shown: Result; stage: number }) {
  const [typed, setTyped] = useState("");
  const id = Number(/\d+/.exec(typed)?.[0] ?? 0);
  const { value: isMissing, pending } = useQuery(
    async (superseded) => {
      if (!typed) return false;
      const identity = await shown.worker.call((api) => api.defining(stage, id));
      if (identity !== undefined && !superseded.aborted) reveal(identity);
      return identity === undefined;
    },
    [shown, stage, typed],
  );
  return (
    <>
      <span class="hint grew" role="status">
        {isMissing && !pending && "No such id"}
      </span>
      <input
        type="search"
        inputMode="numeric"
        aria-label="Go to an id of the binary"
        placeholder="Go to id"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </>
  );
}

/** The module at one stage, as Copy and Download give it. */
export function TextView({ shown }: { shown: Result }) {
  const { to } = range.value;
  const copyText = async () => {
    const text = await shown.worker.call((api) => api.assembly(to)).catch(ignoreInterruption);
    if (text !== undefined) await copy(text, "Assembly copied.");
  };
  return (
    <>
      <ViewBar shown={shown}>
        <IdFinder shown={shown} stage={to} />
        <button type="button" onClick={copyText}>
          <Copy /> Copy
        </button>
      </ViewBar>
      <div class="column-titles">
        <span>
          {stageTitle(to)} <span>%numbers are the ids of the downloaded binary</span>
        </span>
      </div>
      <Sheet shown={shown} label="Assembly" layout="text" />
    </>
  );
}
