import { CircleAlert, CircleCheck, Info, X } from "lucide-preact";
import { dismiss, notices } from "../state/notices.ts";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";

const ICONS = { done: CircleCheck, info: Info, error: CircleAlert };

export function Notices() {
  return (
    <aside class="notices" aria-label="Messages" aria-live="polite">
      {notices.value.map((notice) => {
        const { kind, text, action } = notice;
        const Icon = ICONS[kind];
        return (
          <div key={text} class={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
            <Icon />
            <p>
              <Prose text={text} />
            </p>
            {action && (
              <button type="button" onClick={() => (dismiss(notice), action.run())}>
                {action.label}
              </button>
            )}
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
          </div>
        );
      })}
    </aside>
  );
}
