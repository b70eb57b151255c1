/** Popovers and dialogs. The browser supplies the focus handling, and Escape. */
import { type LucideIcon, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./controls.tsx";

interface PopoverProps {
  label: string;
  icon: LucideIcon;
  badge?: number;
  children: (close: () => void) => ComponentChildren;
}

/** A button, and the panel that opens under it. */
export function Popover({ label, icon: Icon, badge, children }: PopoverProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [anchor, setAnchor] = useState<DOMRect | undefined>(undefined);
  return (
    <>
      <button type="button" ref={button} popovertarget={id} title={label}>
        <Icon />
        <span class="wide-only">{label}</span>
        {badge ? <span class="badge">{badge}</span> : null}
      </button>
      <div
        id={id}
        ref={panel}
        class="popover"
        popover="auto"
        role="dialog"
        aria-label={label}
        style={anchor && { "--left": `${anchor.left}px`, "--top": `${anchor.bottom}px` }}
        onBeforeToggle={({ newState }) => {
          if (newState === "open") return setAnchor(button.current?.getBoundingClientRect());
          // The browser would give the focus back only after the content is gone, and the focus with it.
          if (panel.current?.contains(document.activeElement)) button.current?.focus();
          setAnchor(undefined);
        }}
      >
        {anchor && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}

interface DialogProps {
  title: string;
  class?: string;
  onClose: () => void;
  children: (close: () => void) => ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children, ...props }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={props.class}
      aria-label={title}
      onClose={onClose}
      onMouseDown={({ target }) => target === dialog.current && close()}
    >
      <div class="dialog-title">
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      <div class="dialog-body">{children(close)}</div>
    </dialog>
  );
}
