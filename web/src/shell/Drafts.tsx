import { FilePlus, Trash2, Undo2 } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { BLANK } from "../examples/index.ts";
import { allDrafts, deleted, draftChanges, remove, restore, unstored } from "../state/drafts.ts";
import { openDraft, openExample } from "../state/opening.ts";
import { openDraftId, saveIfPending } from "../state/saving.ts";
import { IconButton } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import type { Draft } from "../workspace/drafts.ts";
import { distinctions } from "../workspace/summary.ts";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

interface RowProps {
  draft: Draft;
  distinction?: string;
  onOpen: () => void;
  onDelete: () => void;
}

function Row({ draft, distinction, onOpen, onDelete }: RowProps) {
  const isIn = (drafts: Draft[]) => drafts.some(({ id }) => id === draft.id);
  const [isOpen, isDeleted] = [draft.id === openDraftId(), isIn(deleted.value)];
  const facts = [
    when.format(draft.savedAt),
    draft.fromLink && "from a link",
    isIn(unstored.value) && "not stored",
    isOpen && "open",
    isDeleted && "deleted",
  ];
  return (
    <li class={isDeleted ? "deleted" : undefined}>
      <button type="button" aria-current={isOpen} disabled={isDeleted} onClick={onOpen}>
        <strong>{draft.name}</strong> <span>{facts.filter(Boolean).join(" · ")}</span>{" "}
        {distinction && <code title="What sets it apart from the others of its name">{distinction}</code>}
      </button>
      <IconButton
        icon={isDeleted ? Undo2 : Trash2}
        label={`${isDeleted ? "Restore" : "Delete"} ${draft.name}`}
        disabled={isOpen}
        // The second click of a double click would take back the first.
        onClick={({ detail }) => detail < 2 && void (isDeleted ? restore(draft) : onDelete())}
      />
    </li>
  );
}

/**
 * The drafts as they are now, and a function that deletes one. While the list is open each row keeps its place, deleted
 * or not, so that no other slides under the pointer, and the focus stays.
 */
function useListedDrafts(): [Draft[], (draft: Draft) => void] {
  const [rows] = useState(() => new Map<string, Draft>());
  const [deletedHere] = useState(() => new Set<string>());
  const present = useQuery(() => (saveIfPending(), allDrafts()), [draftChanges.value, unstored.value]).value;
  const listed = useMemo(() => {
    for (const draft of present ?? []) rows.set(draft.id, draft);
    return [...rows.values()].filter((draft) => present?.includes(draft) || deletedHere.has(draft.id));
  }, [present]);
  return [listed, (draft) => (deletedHere.add(draft.id), void remove(draft))];
}

export function Drafts({ close }: { close: () => void }) {
  const [listed, deleteRow] = useListedDrafts();
  const deletedEarlier = useMemo(() => deleted.peek(), []).filter(({ id }) => !listed.some((each) => each.id === id));
  const apart = useMemo(() => distinctions([...listed, ...deletedEarlier]), [listed]);
  const closeAnd = (action: () => unknown) => () => {
    close();
    action();
  };
  const row = (draft: Draft) => (
    <Row
      key={draft.id}
      draft={draft}
      distinction={apart.get(draft.id)}
      onOpen={closeAnd(() => openDraft(draft))}
      onDelete={() => deleteRow(draft)}
    />
  );
  return (
    <>
      <p class="hint">Each module that you open or edit is kept here, in this browser.</p>
      <ul class="menu">{listed.map(row)}</ul>
      {deletedEarlier.length > 0 && (
        <details>
          <summary>Deleted on this visit</summary>
          <ul class="menu">{deletedEarlier.map(row)}</ul>
        </details>
      )}
      <button type="button" onClick={closeAnd(() => openExample(BLANK))}>
        <FilePlus />
        New empty draft
      </button>
    </>
  );
}
