import { ArrowDown, ArrowUp, GripVertical, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { customize, goal, steps } from "../state/pipeline.ts";
import { catalog, passSummary } from "../state/vocabulary.ts";
import { Checkbox, IconButton, Segmented } from "../ui/controls.tsx";

function PassMenu({ label, passes, onChoose }: { label: string; passes: string[]; onChoose: (pass: string) => void }) {
  return (
    <select
      aria-label={label}
      onChange={({ currentTarget: select }) => {
        onChoose(select.value);
        select.value = "";
      }}
    >
      <option value="">{label}…</option>
      {passes.map((pass) => (
        <option key={pass} value={pass} title={passSummary(pass)}>
          {pass}
        </option>
      ))}
    </select>
  );
}

/** Any change here turns -O or -Os into a custom pipeline. */
export function PipelineEditor() {
  const all = steps.value;
  const list = useRef<HTMLOListElement>(null);
  const [dragged, setDragged] = useState<number | null>(null);
  const [moved, setMoved] = useState<{ to: number; button: number } | null>(null);

  const move = (from: number, to: number) => {
    if (to < 0 || to >= all.length) return false;
    customize(all.toSpliced(from, 1).toSpliced(to, 0, all[from]));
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
        <PassMenu
          label="Add a pass"
          passes={catalog.value?.passes.map(({ name }) => name) ?? []}
          onChoose={(pass) => customize([...all, { pass, enabled: true }])}
        />
        <PassMenu
          label="Turn off every"
          passes={[...new Set(all.filter(({ enabled }) => enabled).map(({ pass }) => pass))]}
          onChoose={(pass) => customize(all.map((step) => (step.pass === pass ? { pass, enabled: false } : step)))}
        />
      </div>
      <div class="popover-actions">
        <button type="button" onClick={() => customize(all.map((step) => ({ ...step, enabled: true })))}>
          All on
        </button>
        <button type="button" onClick={() => customize(all.map((step) => ({ ...step, enabled: false })))}>
          All off
        </button>
        <span class="spacer" />
        <div class="field">
          Prefer
          <Segmented
            label="Goal"
            value={goal.value}
            choices={[
              ["speed", "Speed"],
              ["size", "Size"],
            ]}
            onChange={(chosen) => customize(all, chosen)}
          />
        </div>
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
              onChange={(checked) => customize(all.with(index, { pass, enabled: checked }))}
            >
              <code>{pass}</code>
              {passSummary(pass) === undefined && <span class="badge">not in this release</span>}
            </Checkbox>
            <IconButton icon={ArrowUp} label={`Move ${pass} up`} onClick={nudge(index, index - 1)} />
            <IconButton icon={ArrowDown} label={`Move ${pass} down`} onClick={nudge(index, index + 1)} />
            <IconButton icon={X} label={`Remove ${pass}`} onClick={() => customize(all.toSpliced(index, 1))} />
          </li>
        ))}
      </ol>
    </>
  );
}
