import { ArrowDown, ArrowUp, GripVertical, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { customize, goal, steps } from "../state/pipeline.ts";
import { catalog, passSummary } from "../state/vocabulary.ts";
import { options } from "../state/workspace.ts";
import { Checkbox, IconButton, Segmented } from "../ui/controls.tsx";

interface PassMenuProps {
  label: string;
  verb: string;
  passes: string[];
  onChoose: (pass: string) => void;
}

/** Only the button acts, as a closed menu changes at each arrow key. */
function PassMenu({ label, verb, passes, onChoose }: PassMenuProps) {
  const [chosen, choose] = useState("");
  const pass = passes.includes(chosen) ? chosen : passes[0];
  return (
    <div class="popover-actions pass-menu">
      <select aria-label={label} value={pass} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        {passes.map((each) => (
          <option key={each} value={each} title={passSummary(each)}>
            {each}
          </option>
        ))}
      </select>
      <button type="button" onClick={() => pass && onChoose(pass)}>
        {verb}
      </button>
    </div>
  );
}

/** The buttons of a step, by position. */
const BUTTONS = { up: 0, down: 1, remove: 2 };

/** Any change here turns -O or -Os into a custom pipeline. */
export function PipelineEditor() {
  const all = steps.value;
  const list = useRef<HTMLOListElement>(null);
  const [dragged, setDragged] = useState<number | null>(null);
  const [focus, setFocus] = useState<{ step: number; button: number } | null>(null);

  const move = (from: number, to: number) => {
    if (to < 0 || to >= all.length) return false;
    customize(all.toSpliced(from, 1).toSpliced(to, 0, all[from]));
    return true;
  };
  const nudge = (from: number, to: number) => () =>
    move(from, to) && setFocus({ step: to, button: to < from ? BUTTONS.up : BUTTONS.down });
  const remove = (index: number) => () => {
    customize(all.toSpliced(index, 1));
    setFocus({ step: Math.min(index, all.length - 2), button: BUTTONS.remove });
  };
  // The focus follows the pass, or goes to its neighbour, so that the key can be pressed again.
  useLayoutEffect(() => {
    if (!focus) return;
    (list.current?.children[focus.step]?.querySelectorAll("button")[focus.button] ?? list.current)?.focus();
  }, [focus]);

  return (
    <>
      {options.value.setAside && <p class="hint grew">A change here replaces your custom pipeline.</p>}
      <PassMenu
        label="Pass to add"
        verb="Add"
        passes={catalog.value?.passes.map(({ name }) => name) ?? []}
        onChoose={(pass) => customize([...all, { pass, enabled: true }])}
      />
      <PassMenu
        label="Pass to turn off"
        verb="Turn off everywhere"
        passes={[...new Set(all.map(({ pass }) => pass))]}
        onChoose={(pass) => customize(all.map((step) => (step.pass === pass ? { pass, enabled: false } : step)))}
      />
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
      <ol class="pipeline" ref={list} tabIndex={-1}>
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
            <IconButton icon={X} label={`Remove ${pass}`} onClick={remove(index)} />
          </li>
        ))}
      </ol>
    </>
  );
}
