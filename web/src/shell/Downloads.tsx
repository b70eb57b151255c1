import { useState } from "preact/hooks";
import { type Result, result, staleness, status } from "../state/run.ts";
import { stage } from "../state/selection.ts";
import { downloadStage, downloadWorkspace, type StageFormat } from "../state/sharing.ts";

interface ChoiceProps {
  title: string;
  detail: string;
  disabled?: boolean;
  onClick: () => void;
}

function Choice({ title, detail, ...button }: ChoiceProps) {
  return (
    <li>
      <button type="button" {...button}>
        <strong>{title}</strong> <span>{detail}</span>
      </button>
    </li>
  );
}

function StageDownloads({ shown }: { shown: Result }) {
  const [chosen, choose] = useState(String(stage.value ?? "output"));
  const to = chosen === "output" ? shown.passes.length : Math.min(Number(chosen), shown.passes.length);
  const from = chosen === "output" ? 0 : Math.max(0, to - 1);
  // Until the run ends, the result at hand is that of other text or options.
  const isRunning = status.value === "running";
  const saving = (format: StageFormat) => ({
    disabled: isRunning,
    onClick: () => void downloadStage(shown, { from, to }, format),
  });
  return (
    <>
      <label class="field">
        Stage
        <select value={chosen} onChange={({ currentTarget }) => choose(currentTarget.value)}>
          <option value="output">Output</option>
          <option value="0">Input</option>
          {shown.passes.map(({ name }, index) => (
            <option key={index} value={`${index + 1}`}>
              After {index + 1}. {name}
            </option>
          ))}
        </select>
      </label>
      {isRunning && <p class="hint">Waiting for the run to end…</p>}
      {!isRunning && staleness.value && (
        <p class="hint grew">These come from the last good result, not from the present input.</p>
      )}
      <ul class="menu">
        <Choice title="Binary" detail=".spv" {...saving("spv")} />
        <Choice title="Assembly" detail=".spvasm" {...saving("spvasm")} />
        {to > 0 && (
          <Choice
            title="Diff"
            detail={chosen === "output" ? "From input to output" : "What this pass did"}
            {...saving("diff")}
          />
        )}
      </ul>
      <hr />
    </>
  );
}

export function Downloads() {
  return (
    <>
      {result.value && <StageDownloads shown={result.value} />}
      <ul class="menu">
        <Choice
          title="Workspace"
          detail="The input, options and view. Drop it here to open it."
          onClick={downloadWorkspace}
        />
      </ul>
    </>
  );
}
