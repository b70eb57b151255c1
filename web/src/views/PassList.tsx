import { useLayoutEffect, useRef } from "preact/hooks";
import type { Finding } from "../engine/execution.ts";
import { checked } from "../state/check.ts";
import { hideIdle } from "../state/preferences.ts";
import { type Result, result, staleness } from "../state/run.ts";
import { selectStage, stage } from "../state/selection.ts";
import { enabledPasses, isKnownPass, passSummary } from "../state/vocabulary.ts";
import { Checkbox } from "../ui/controls.tsx";
import { duration, signed, trend } from "../ui/format.ts";
import { step } from "../ui/keys.ts";
import { VerdictIcon } from "./Verdict.tsx";

interface Entry {
  name: string;
  changed: boolean;
  growth: number;
  milliseconds: number;
  check?: Finding;
}

/** The whole run comes first, so an entry's position is its stage. */
function entriesOf({ passes, stats }: Result): Entry[] {
  const verdicts = checked.value?.value;
  const whole = {
    name: "All passes",
    changed: true,
    growth: stats.after.instructions - stats.before.instructions,
    milliseconds: passes.reduce((sum, { milliseconds }) => sum + milliseconds, 0),
    check: verdicts?.whole,
  };
  const each = passes.map((pass, index) => ({
    ...pass,
    growth: pass.size.instructions - (passes[index - 1]?.size ?? stats.before).instructions,
    check: verdicts?.passes[index],
  }));
  return [whole, ...each];
}

function onKeyDown(event: KeyboardEvent, entries: Entry[], current: number): void {
  const skipsIdle = event.shiftKey || hideIdle.peek();
  const reachable = [...entries.keys()].filter((index) => !skipsIdle || index === current || entries[index].changed);
  const next = step(event, reachable.indexOf(current), reachable.length);
  if (next !== undefined) selectStage(reachable[next] || null);
}

export function PassList() {
  const entries = result.value ? entriesOf(result.value) : [];
  const current = stage.value ?? 0;
  const idle = entries.filter(({ changed }) => !changed).length;
  const unknown = result.value ? enabledPasses.value.filter((pass) => !isKnownPass(pass)) : [];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.children[current]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [current]);

  return (
    <section class={staleness.value ? "pane pass-pane stale" : "pane pass-pane"} aria-label="Passes">
      <div class="pane-title">
        <h2>Passes</h2>
        <Checkbox
          checked={hideIdle.value}
          title="Hide the passes that changed nothing"
          onChange={(hide) => (hideIdle.value = hide)}
        >
          Hide {idle > 0 && `${idle} `}idle
        </Checkbox>
      </div>
      {entries.length > 0 && (
        <div
          ref={list}
          class="pass-list"
          role="listbox"
          aria-label="Passes"
          aria-activedescendant={`pass-${current}`}
          tabIndex={0}
          onKeyDown={(event) => onKeyDown(event, entries, current)}
        >
          {entries.map(({ name, changed, growth, milliseconds, check }, index) => (
            <div
              key={index}
              id={`pass-${index}`}
              class={changed ? "pass" : "pass idle"}
              role="option"
              aria-selected={index === current}
              hidden={hideIdle.value && !changed && index !== current}
              title={passSummary(name) ?? "From the input to the output"}
              onClick={() => selectStage(index || null)}
            >
              <span class="pass-name">{name}</span>
              {check && <VerdictIcon verdict={check.verdict} />}
              {changed ? (
                <span class={`growth ${trend(growth)}`} title="The change in instructions">
                  {signed(growth)}
                </span>
              ) : (
                <span class="visually-hidden">no change</span>
              )}
              <span class="time">{duration(milliseconds)}</span>
            </div>
          ))}
        </div>
      )}
      {unknown.length > 0 && (
        <p class="hint skipped">Skipped, as this release has no such pass: {unknown.join(", ")}</p>
      )}
    </section>
  );
}
