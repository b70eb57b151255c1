import { ArrowDown, ArrowUp, GripVertical, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { catalog, passSummary, steps } from "../state/vocabulary.ts";
import { setOptions } from "../state/workspace.ts";
import { Checkbox, IconButton } from "../ui/controls.tsx";
import type { Step } from "../workspace/format.ts";

const setSteps = (pipeline: Step[]) => setOptions({ pipeline });

/** Any change here turns -O or -Os into a custom pipeline. */
export function PipelineEditor() {
  const all = steps.value;
  const list = useRef<HTMLOListElement>(null);
  const [dragged, setDragged] = useState<number | null>(null);
  const [moved, setMoved] = useState<{ to: number; button: number } | null>(null);

  const move = (from: number, to: number) => {
    if (to < 0 || to >= all.length) return false;
    setSteps(all.toSpliced(from, 1).toSpliced(to, 0, all[from]));
    return true;
  };
  const nudge = (from: number, to: number) => () => move(from, to) && setMoved({ to, button: to < from ? 0 : 1 });
  // The focus follows the pass, so that the key can be pressed again.
  useLayoutEffect(() => {
    if (moved) list.current?.children[moved.to].querySelectorAll("button")[moved.button].focus();
  }, [moved]);

  return (
    <>
      <div class="popover-actions">
        <select
          aria-label="Add a pass"
          onChange={({ currentTarget: select }) => {
            setSteps([...all, { pass: select.value, enabled: true }]);
            select.value = "";
          }}
        >
          <option value="">Add a pass…</option>
          {catalog.value?.passes.map(({ name, summary }) => (
            <option key={name} title={summary}>
              {name}
            </option>
          ))}
        </select>
        <button type="button" onClick={() => setSteps(all.map((step) => ({ ...step, enabled: true })))}>
          All on
        </button>
        <button type="button" onClick={() => setSteps(all.map((step) => ({ ...step, enabled: false })))}>
          All off
        </button>
      </div>
      <ol class="pipeline" ref={list}>
        {all.map(({ pass, enabled }, index) => (
          <li
            key={index}
            class={index === dragged ? "dragged" : undefined}
            draggable
            onDragStart={() => setDragged(index)}
            onDragEnter={() => dragged !== null && dragged !== index && move(dragged, index) && setDragged(index)}
            onDragOver={(event) => event.preventDefault()}
            onDragEnd={() => setDragged(null)}
          >
            <GripVertical />
            <Checkbox
              checked={enabled}
              title={passSummary(pass)}
              onChange={(checked) => setSteps(all.with(index, { pass, enabled: checked }))}
            >
              <code>{pass}</code>
              {passSummary(pass) === undefined && <span class="badge">not in this release</span>}
            </Checkbox>
            <IconButton icon={ArrowUp} label={`Move ${pass} up`} onClick={nudge(index, index - 1)} />
            <IconButton icon={ArrowDown} label={`Move ${pass} down`} onClick={nudge(index, index + 1)} />
            <IconButton icon={X} label={`Remove ${pass}`} onClick={() => setSteps(all.toSpliced(index, 1))} />
          </li>
        ))}
      </ol>
    </>
  );
}
