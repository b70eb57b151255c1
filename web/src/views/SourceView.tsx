import { Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { Reader } from "../editor/Reader.tsx";
import { isFailure } from "../source/compiler.ts";
import { LANGUAGES } from "../source/dialects.ts";
import { translate, type Translation } from "../source/translating.ts";
import type { Result } from "../state/run.ts";
import { copy } from "../state/sharing.ts";
import { setView, view } from "../state/workspace.ts";
import { Empty, Segmented } from "../ui/controls.tsx";
import { withNotes } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { TARGET_LANGUAGES } from "../workspace/format.ts";

const TITLES = { ...LANGUAGES, msl: "MSL" };

function Preparation({ diagnostics, movedBindings = [] }: NonNullable<Translation["preparation"]>) {
  return (
    <ul class="preparation hint" aria-label="Preparation" tabIndex={0}>
      <li>
        naga takes this module only after <code>--for-webgpu</code>.
      </li>
      {movedBindings.map(({ name, kind, set, from, to }) => (
        <li key={`${set} ${to}`}>
          That moved the {kind} {name && <code>{name}</code>} in set {set} from binding {from} to {to}.
        </li>
      ))}
      {diagnostics.map((diagnostic, index) => (
        <li key={index} class="grew">
          <Prose text={withNotes(diagnostic)} />
        </li>
      ))}
    </ul>
  );
}

/** The output, through naga. Earlier stages are not offered: only the last is arranged for the tools that read it. */
export function SourceView({ shown }: { shown: Result }) {
  const { target } = view.value;
  const [tries, setTries] = useState(0);
  const { value: translation, pending } = useQuery(
    async (signal) => {
      const binary = await shown.worker.call((api) => api.binary(shown.passes.length));
      return translate(binary, target, shown.options, signal);
    },
    [shown, target, tries],
  );
  const text = translation?.value;
  return (
    <>
      <div class="view-bar">
        <h3>Output</h3>
        <span class="summary">After all passes, as naga writes it</span>
        <Segmented
          label="Output language"
          value={target}
          choices={TARGET_LANGUAGES.map((language) => [language, TITLES[language]])}
          onChange={(chosen) => setView({ target: chosen })}
        />
        <button type="button" disabled={pending || !text} onClick={() => text && copy(text, "Source copied.")}>
          <Copy /> Copy
        </button>
      </div>
      <div class="view" aria-busy={pending}>
        {text !== undefined && translation?.preparation && <Preparation {...translation.preparation} />}
        {text !== undefined ? (
          <Reader label="Translated output" text={text} />
        ) : !translation ? (
          <Empty title="Working…" />
        ) : isFailure(translation.diagnostics) ? (
          <Empty title={translation.diagnostics[0].message}>
            <button type="button" onClick={() => setTries(tries + 1)}>
              Run again
            </button>
          </Empty>
        ) : (
          <Empty title={`There is no ${TITLES[target]} for this module`}>
            {translation.diagnostics.map(withNotes).join("\n")}
          </Empty>
        )}
      </div>
    </>
  );
}
