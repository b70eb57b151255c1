import { useState } from "preact/hooks";
import { join, split } from "shlex";
import { result } from "../state/run.ts";
import { options, setOptions } from "../state/workspace.ts";
import { Checkbox } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import type { Options } from "../workspace/format.ts";

const PRESERVED = [
  ["preserveBindings", "Unused bindings"],
  ["preserveInterface", "Unused interface variables"],
  ["preserveSpecConstants", "Unused specialization constants"],
] as const;

export function countMoreOptions(chosen: Options): number {
  const switches = [...PRESERVED.map(([key]) => chosen[key]), chosen.freezeSpecConstants, chosen.flags.length > 0];
  return switches.filter(Boolean).length + Object.keys(chosen.specConstants).length;
}

function SpecConstants() {
  const { specConstants, freezeSpecConstants } = options.value;
  const shown = result.value;
  const { value: reflection, pending } = useQuery(async () => shown?.worker.call((api) => api.reflect(0)), [shown]);
  const declared = new Map(reflection?.specConstants.map((constant) => [String(constant.id), constant]));
  const specIds = [...new Set([...declared.keys(), ...Object.keys(specConstants)])].sort(
    (a, b) => Number(a) - Number(b),
  );
  const set = (specId: string, value: string) => {
    const { [specId]: _, ...others } = specConstants;
    setOptions({ specConstants: value ? { ...others, [specId]: value } : others });
  };
  return (
    <fieldset>
      <legend>Specialization constants</legend>
      {specIds.length === 0 && reflection && !pending && <p class="hint">This module has none.</p>}
      {specIds.map((specId) => (
        <label key={specId} class="field constant">
          <span>
            <code>{declared.get(specId)?.name}</code> SpecId {specId}
          </span>
          <input
            type="text"
            spellcheck={false}
            placeholder={declared.get(specId)?.default?.toString()}
            defaultValue={specConstants[specId]}
            onInput={({ currentTarget }) => set(specId, currentTarget.value.trim())}
          />
        </label>
      ))}
      <Checkbox checked={freezeSpecConstants} onChange={(checked) => setOptions({ freezeSpecConstants: checked })}>
        Freeze them, so that passes can use their values
      </Checkbox>
    </fieldset>
  );
}

/** The words of a line, as a POSIX shell reads them; undefined if it stops inside a quotation or an escape. */
function wordsOf(line: string): string[] | undefined {
  try {
    return split(line);
  } catch {
    return undefined;
  }
}

function MoreFlags() {
  const [line, setLine] = useState(() => join(options.peek().flags));
  const isUnfinished = !wordsOf(line);
  const onInput = (typed: string) => {
    setLine(typed);
    const flags = wordsOf(typed);
    if (flags) setOptions({ flags });
  };
  return (
    <>
      <label class="field stacked">
        More flags of spvlab opt
        <input
          type="text"
          spellcheck={false}
          placeholder="--scalar-block-layout"
          value={line}
          aria-invalid={isUnfinished}
          onInput={({ currentTarget }) => onInput(currentTarget.value)}
        />
      </label>
      {isUnfinished && (
        <p class="hint grew" role="status">
          A quotation or an escape is unfinished. Still in use: <code>{join(options.value.flags) || "no flags"}</code>
        </p>
      )}
    </>
  );
}

export function MoreOptions() {
  return (
    <>
      <fieldset>
        <legend>Preserve</legend>
        {PRESERVED.map(([key, label]) => (
          <Checkbox key={key} checked={options.value[key]} onChange={(checked) => setOptions({ [key]: checked })}>
            {label}
          </Checkbox>
        ))}
      </fieldset>
      <SpecConstants />
      <MoreFlags />
    </>
  );
}
