import type { RunOptions } from "spvlab";
import type { Outcome } from "../engine/outcome.ts";
import { ask } from "../engine/pool.ts";
import type { StageRange } from "../engine/stages.ts";
import { showProgress } from "../state/notices.ts";
import type { Result } from "../state/run.ts";
import { range, stageTitle } from "../state/selection.ts";
import { execution, setExecution, view } from "../state/workspace.ts";
import { withNotes } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { EntryMenu } from "./EntryMenu.tsx";

async function runBoth(shown: Result, { from, to }: StageRange, options: RunOptions, superseded: AbortSignal) {
  const binaryAt = (stage: number) => shown.worker.call((api) => api.binary(stage));
  // Each stage gets the inputs as the user's module names them, whatever the passes have removed.
  const common = { ...options, inputsOf: await binaryAt(0), optimizedWith: shown.options };
  const runStage = async (stage: number, signal: AbortSignal) => {
    const binary = await binaryAt(stage);
    return ask((api) => api.run(binary, common), signal);
  };
  return showProgress("Running", superseded, async (signal) => [
    await runStage(from, signal),
    await runStage(to, signal),
  ]);
}

function Outputs({ title, outcome }: { title: string; outcome: Outcome<string> | undefined }) {
  return (
    <section aria-label={`Outputs: ${title}`}>
      <h5>{title}</h5>
      {outcome?.value !== undefined && <pre tabIndex={0}>{outcome.value.trimEnd()}</pre>}
      {outcome?.diagnostics.map((diagnostic, index) => (
        <p key={index} class="grew">
          <Prose text={withNotes(diagnostic)} />
        </p>
      ))}
    </section>
  );
}

/** One run of both stages, on the seed's inputs and those that the user gives. */
export function SingleRun({ shown, entries }: { shown: Result; entries: string[] }) {
  const entry = entries.find((name) => name === view.value.entry) ?? entries[0];
  const { seed, inputs } = execution.value;
  const { from, to } = range.value;
  const { value, pending } = useQuery(
    (signal) => runBoth(shown, { from, to }, { entry, seed, json: inputs.trim() || undefined }, signal),
    [shown, from, to, entry, seed, inputs],
  );
  return (
    <section class="card single-run" aria-label="One run">
      <h4>
        One run
        <EntryMenu entries={entries} entry={entry} />
      </h4>
      <label class="field stacked">
        Inputs as JSON, by OpName or location. Those that you leave out come from the seed.
        <textarea
          rows={2}
          spellcheck={false}
          placeholder={'{ "inputs": { "in0": [0, 1, 0], "ubo.scale": 2 } }'}
          value={inputs}
          onInput={({ currentTarget }) => setExecution({ inputs: currentTarget.value })}
        />
      </label>
      <div class="outputs" aria-busy={pending}>
        <Outputs title={stageTitle(from)} outcome={value?.[0]} />
        <Outputs title={stageTitle(to)} outcome={value?.[1]} />
      </div>
    </section>
  );
}
