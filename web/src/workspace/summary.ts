/** What tells a draft from others of its name. */
import { groupBy } from "../groups.ts";
import type { Draft } from "./drafts.ts";
import { parseWorkspace, UnreadableError } from "./format.ts";

/** Comparing longer drafts would hold up the list. */
const LONGEST_COMPARED = 300_000;

/** The lines of its text, and then its options. */
function traitsOf({ workspace }: Draft): Set<string> {
  if (workspace.length > LONGEST_COMPARED) return new Set();
  try {
    const { input, options } = parseWorkspace(workspace);
    const lines = "text" in input ? input.text.split("\n") : [`a binary of ${input.binary.length} bytes`];
    const settings = Object.entries(options).map(([option, value]) => `${option}: ${JSON.stringify(value)}`);
    return new Set([...lines, ...settings].map((line) => line.trim()).filter(Boolean));
  } catch (error) {
    if (error instanceof UnreadableError) return new Set();
    throw error;
  }
}

/** By id, for each draft that shares its name: the first of its lines that the fewest of the others have. */
export function distinctions(drafts: Draft[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const namesakes of groupBy(drafts, ({ name }) => name).values()) {
    if (namesakes.length === 1) continue;
    const traits = namesakes.map((draft) => [...traitsOf(draft)]);
    const holders = groupBy(traits.flat(), (trait) => trait);
    const frequency = (trait: string) => holders.get(trait)?.length ?? 0;
    for (const [index, { id }] of namesakes.entries()) {
      const [rarest] = traits[index].toSorted((a, b) => frequency(a) - frequency(b));
      if (rarest && frequency(rarest) < namesakes.length) found.set(id, rarest);
    }
  }
  return found;
}
