import type { Text } from "@codemirror/state";
import { useMemo, useState } from "preact/hooks";
import { join, split } from "shlex";
import { definitionOf, operandsOf } from "../editor/definitions.ts";
import { ID } from "../editor/tokens.ts";
import { doc, options, setOptions } from "../state/workspace.ts";
import { Checkbox } from "../ui/controls.tsx";
import type { Options } from "../workspace/format.ts";

const PRESERVED = [
  ["preserveBindings", "Unused bindings"],
  ["preserveInterface", "Unused interface variables"],
  ["preserveSpecConstants", "Unused specialization constants"],
] as const;

const SPEC_ID = new RegExp(String.raw`^\s*OpDecorate\s+(${ID.source})\s+SpecId\s+(\d+|0x[\da-fA-F]+)\b`);

export function countMoreOptions(chosen: Options): number {
  const switches = [...PRESERVED.map(([key]) => chosen[key]), chosen.freezeSpecConstants, chosen.flags.length > 0];
  return switches.filter(Boolean).length + Object.keys(chosen.specConstants).length;
}

/** The module's specialization constants, by SpecId. */
function declaredConstants(text: Text): Map<string, { id: string; fallback: string }> {
  const found = new Map<string, { id: string; fallback: string }>();
  for (const line of text.iterLines()) {
    const [, id, specId] = SPEC_ID.exec(line) ?? [];
    const definition = id && definitionOf(text, id);
    if (!definition) continue;
    const fallback = operandsOf(text, definition)[1]?.text ?? String(definition.opcode === "OpSpecConstantTrue");
    found.set(String(Number(specId)), { id, fallback });
  }
  return found;
}

function SpecConstants() {
  const { specConstants, freezeSpecConstants } = options.value;
  const declared = useMemo(() => declaredConstants(doc.value), [doc.value]);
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
      {specIds.length === 0 && <p class="hint">This module has none.</p>}
      {specIds.map((specId) => (
        <label key={specId} class="field constant">
          <span>
            <code>{declared.get(specId)?.id}</code> SpecId {specId}
          </span>
          <input
            type="text"
            spellcheck={false}
            placeholder={declared.get(specId)?.fallback}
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
