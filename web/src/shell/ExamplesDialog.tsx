import { useState } from "preact/hooks";
import { type Example, exampleGroups } from "../examples/index.ts";
import { openExample } from "../state/opening.ts";
import { catalog } from "../state/vocabulary.ts";
import { Empty } from "../ui/controls.tsx";
import { Dialog } from "../ui/overlays.tsx";

export function ExamplesDialog({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(/\s+/);
  const matches = ({ title, summary }: Example) =>
    words.every((word) => `${title} ${summary}`.toLowerCase().includes(word));
  const groups = exampleGroups(catalog.value?.rules ?? [])
    .map((group) => ({ ...group, examples: group.examples.filter(matches) }))
    .filter(({ examples }) => examples.length > 0);

  return (
    <Dialog title="Examples" class="examples" onClose={onClose}>
      {(close) => {
        const choose = (example: Example) => {
          openExample(example);
          close();
        };
        return (
          <>
            <form method="dialog" onSubmit={() => groups[0] && choose(groups[0].examples[0])}>
              <input
                type="search"
                aria-label="Search the examples"
                placeholder="Search by name or algebra"
                autofocus
                value={query}
                onInput={({ currentTarget }) => setQuery(currentTarget.value)}
              />
            </form>
            <div class="example-groups">
              {groups.map(({ title, kind, examples }) => (
                <section key={title} class={`example-${kind}`}>
                  <h3>{title}</h3>
                  <div>
                    {examples.map((example) => (
                      <button key={example.title} type="button" onClick={() => choose(example)}>
                        <strong>{example.title}</strong> <span>{example.summary}</span>
                      </button>
                    ))}
                  </div>
                </section>
              ))}
              {groups.length === 0 && <Empty title="No example matches" />}
            </div>
          </>
        );
      }}
    </Dialog>
  );
}
