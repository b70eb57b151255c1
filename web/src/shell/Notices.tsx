import { CircleAlert, CircleCheck, Info, X } from "lucide-preact";
import { dismiss, type Notice, notices } from "../state/notices.ts";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { useFocusReturn } from "../ui/useFocusReturn.ts";

const ICONS = { done: CircleCheck, info: Info, error: CircleAlert };

function NoticeView({ notice }: { notice: Notice }) {
  const { kind, text, action } = notice;
  const Icon = ICONS[kind];
  return (
    <div ref={useFocusReturn<HTMLDivElement>()} class={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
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
}

/** They take room under the panes, so they cover nothing. */
export function Notices() {
  return (
    <aside class="notices" aria-label="Messages" aria-live="polite">
      {notices.value.map((notice) => (
        <NoticeView key={notice.text} notice={notice} />
      ))}
    </aside>
  );
}
