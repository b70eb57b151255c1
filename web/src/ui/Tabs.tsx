import type { ComponentChildren } from "preact";
import { step } from "./keys.ts";

interface Props<T> {
  label: string;
  /** The id of the element that shows the chosen tab. */
  panel: string;
  tabs: readonly T[];
  value: T;
  onChange: (tab: T) => void;
  children: (tab: T) => ComponentChildren;
}

export function Tabs<T extends string>({ label, panel, tabs, value, onChange, children }: Props<T>) {
  return (
    <div
      class="tabs"
      role="tablist"
      aria-label={label}
      onKeyDown={(event) => {
        const next = step(event, tabs.indexOf(value), tabs.length);
        if (next === undefined) return;
        onChange(tabs[next]);
        event.currentTarget.querySelectorAll("button")[next].focus();
      }}
    >
      {tabs.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-controls={panel}
          aria-selected={tab === value}
          tabIndex={tab === value ? 0 : -1}
          onClick={() => onChange(tab)}
        >
          {children(tab)}
        </button>
      ))}
    </div>
  );
}
