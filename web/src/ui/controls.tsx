/** Small controls that several views share. */
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function IconButton({ icon: Icon, label, ...button }: IconButtonProps) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...button}>
      <Icon />
    </button>
  );
}

interface SegmentedProps<T> {
  label: string;
  value: T;
  choices: [value: T, text: string][];
  onChange: (value: T) => void;
}

export function Segmented<T extends string>({ label, value, choices, onChange }: SegmentedProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {choices.map(([choice, text]) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          {text}
        </label>
      ))}
    </div>
  );
}

interface MenuProps<T extends string> {
  label: string;
  value: T;
  /** The text of each. */
  choices: Record<T, string>;
  onChange: (value: T) => void;
}

export function Menu<T extends string>({ label, value, choices, onChange }: MenuProps<T>) {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value as T)}
    >
      {Object.entries<string>(choices).map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface FileButtonProps {
  title: string;
  onChoose: (file: File) => unknown;
  children: ComponentChildren;
}

export function FileButton({ title, onChoose, children }: FileButtonProps) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" title={title} onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ currentTarget: input }) => {
          if (input.files?.[0]) onChoose(input.files[0]);
          // So that the same file, rebuilt, can be chosen again.
          input.value = "";
        }}
      />
    </>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  title?: string;
  children: ComponentChildren;
}

export function Checkbox({ checked, onChange, title, children }: CheckboxProps) {
  return (
    <label class="checkbox" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
