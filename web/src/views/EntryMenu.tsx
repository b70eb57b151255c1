import { setView } from "../state/workspace.ts";
import { Menu } from "../ui/controls.tsx";

/** Chooses the entry point to run, where there is a choice. */
export function EntryMenu({ entries, entry }: { entries: string[]; entry: string }) {
  if (entries.length < 2) return null;
  const choices = Object.fromEntries(entries.map((name) => [name, name]));
  return <Menu label="Entry point" value={entry} choices={choices} onChange={(name) => setView({ entry: name })} />;
}
