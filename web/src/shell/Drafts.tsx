import { FilePlus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { BLANK } from "../examples/index.ts";
import { notify } from "../state/notices.ts";
import { openDraft, openExample } from "../state/opening.ts";
import { openDraftId, saveIfPending } from "../state/saving.ts";
import { IconButton } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { deleteDraft, type Draft, listDrafts, writeDraft } from "../workspace/drafts.ts";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function savedDrafts(): Promise<Draft[]> {
  saveIfPending();
  return listDrafts().catch(() => []);
}

export function Drafts({ close }: { close: () => void }) {
  const [deletions, setDeletions] = useState(0);
  const drafts = useQuery(savedDrafts, [deletions]).value ?? [];
  const remove = async (draft: Draft) => {
    await deleteDraft(draft.id);
    setDeletions((count) => count + 1);
    notify("info", `Deleted the draft “${draft.name}”.`, { label: "Undo", run: () => void writeDraft(draft) });
  };
  const closeAnd = (action: () => unknown) => () => {
    close();
    action();
  };
  return (
    <>
      <p class="hint">Each module that you open or edit is kept here, in this browser.</p>
      <ul class="menu">
        {drafts.map((draft) => {
          const isOpen = draft.id === openDraftId();
          return (
            <li key={draft.id}>
              <button type="button" aria-current={isOpen} onClick={closeAnd(() => isOpen || openDraft(draft))}>
                <strong>{draft.name}</strong>
                <span>
                  {when.format(draft.savedAt)}
                  {draft.fromLink && " · from a link"}
                  {isOpen && " · open"}
                </span>
              </button>
              <IconButton
                icon={Trash2}
                label={`Delete ${draft.name}`}
                disabled={isOpen}
                onClick={() => remove(draft)}
              />
            </li>
          );
        })}
      </ul>
      <button type="button" onClick={closeAnd(() => openExample(BLANK))}>
        <FilePlus />
        New empty draft
      </button>
    </>
  );
}
