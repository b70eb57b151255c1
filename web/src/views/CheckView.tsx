import type { Finding, Verdicts } from "../engine/execution.ts";
import { checkAgain, checked } from "../state/check.ts";
import type { Result } from "../state/run.ts";
import { selectStage, stage } from "../state/selection.ts";
import { execution, setExecution } from "../state/workspace.ts";
import { Empty } from "../ui/controls.tsx";
import { withNotes } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { SingleRun } from "./SingleRun.tsx";
import { VerdictIcon, VERDICTS } from "./Verdict.tsx";
import { ViewBar } from "./ViewBar.tsx";

function VerdictCard({ check: { verdict, summary } }: { check: Finding }) {
  return (
    <div class={`card verdict-card ${verdict}`}>
      <h4>
        <VerdictIcon verdict={verdict} /> {VERDICTS[verdict].text}
      </h4>
      <pre>{summary.trimEnd()}</pre>
    </div>
  );
}

function Report({ shown, verdicts }: { shown: Result; verdicts: Verdicts }) {
  const current = stage.value === null ? verdicts.whole : verdicts.passes[stage.value - 1];
  return (
    <>
      {current ? (
        <VerdictCard check={current} />
      ) : (
        <p class="card">This pass changed nothing, so there is nothing to compare.</p>
      )}
      <h4>Each pass that changed the module</h4>
      <ul class="verdicts">
        {verdicts.passes.map(
          (check, index) =>
            check && (
              <li key={index}>
                <button type="button" aria-current={stage.value === index + 1} onClick={() => selectStage(index + 1)}>
                  <VerdictIcon verdict={check.verdict} />
                  <code>{shown.passes[index].name}</code>
                  <span>{check.summary.split("\n", 1)[0]}</span>
                </button>
              </li>
            ),
        )}
      </ul>
    </>
  );
}

function Progress() {
  const outcome = checked.value;
  if (outcome === undefined) return <Empty title="Running the module before and after each pass…" />;
  if (outcome)
    return (
      <Empty title="The check could not be made">
        <Prose text={withNotes(outcome.diagnostics[0])} />
      </Empty>
    );
  return (
    <Empty title="The check was stopped">
      <button type="button" onClick={checkAgain}>
        Check again
      </button>
    </Empty>
  );
}

export function CheckView({ shown }: { shown: Result }) {
  const verdicts = checked.value?.value;
  const entries = useQuery(() => shown.worker.call((api) => api.entries()), [shown]).value ?? [];
  return (
    <>
      <ViewBar shown={shown}>
        <label class="field" title="Seeds the check of all passes together, and the single run">
          Seed
          <input
            type="number"
            min={0}
            max={2 ** 32 - 1}
            value={execution.value.seed}
            onInput={({ currentTarget: input }) => {
              if (input.value && input.validity.valid) setExecution({ seed: input.valueAsNumber });
            }}
          />
        </label>
      </ViewBar>
      <div class="page" tabIndex={0}>
        {verdicts ? <Report shown={shown} verdicts={verdicts} /> : <Progress />}
        {entries.length > 0 && <SingleRun shown={shown} entries={entries} />}
      </div>
    </>
  );
}
