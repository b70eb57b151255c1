import { TriangleAlert } from "lucide-preact";
import type { FunctionComponent } from "preact";
import { rerun, type Result, result, staleness } from "../state/run.ts";
import { clearSelection, range, selected } from "../state/selection.ts";
import { doc, setView, tab } from "../state/workspace.ts";
import { Empty } from "../ui/controls.tsx";
import { number } from "../ui/format.ts";
import { Tabs } from "../ui/Tabs.tsx";
import { type Tab, TABS } from "../workspace/format.ts";
import { CheckView } from "./CheckView.tsx";
import { CommandView } from "./CommandView.tsx";
import { CompareView } from "./CompareView.tsx";
import { DiffView } from "./DiffView.tsx";
import { GraphView } from "./GraphView.tsx";
import { InstructionHistory } from "./InstructionHistory.tsx";
import { InterfaceView } from "./InterfaceView.tsx";
import { PictureView } from "./PictureView.tsx";
import { RemarksView } from "./RemarksView.tsx";
import { SizeView } from "./SizeView.tsx";
import { SourceView } from "./SourceView.tsx";
import { TextView } from "./TextView.tsx";

const VIEWS: Record<Tab, { title: string; View: FunctionComponent<{ shown: Result }>; hasInstructions?: true }> = {
  diff: { title: "Diff", View: DiffView, hasInstructions: true },
  text: { title: "Assembly", View: TextView, hasInstructions: true },
  source: { title: "Source", View: SourceView },
  picture: { title: "Picture", View: PictureView },
  graph: { title: "Graph", View: GraphView },
  remarks: { title: "Remarks", View: RemarksView, hasInstructions: true },
  size: { title: "Size", View: SizeView },
  check: { title: "Check", View: CheckView },
  interface: { title: "Interface", View: InterfaceView },
  compare: { title: "Compare", View: CompareView },
  command: { title: "Command", View: CommandView },
};

const CAUSES = {
  refused: "The input or the options have errors.",
  cancelled: "The run was cancelled.",
  crashed: "The run could not finish.",
};

function StaleBanner({ cause }: { cause: keyof typeof CAUSES }) {
  return (
    <div class="banner" role="status">
      <TriangleAlert />
      <span>
        <strong>Stale.</strong> {CAUSES[cause]} This is the last good result.
      </span>
      {cause !== "refused" && <RunAgain />}
    </div>
  );
}

function RunAgain() {
  return (
    <button type="button" onClick={() => rerun()}>
      Run again
    </button>
  );
}

function NoResult() {
  const cause = staleness.value;
  if (cause && doc.value.length === 0)
    return <Empty title="Nothing to optimize yet">Paste a shader or a module, drop a file, or pick an example.</Empty>;
  if (!cause) return <Empty title="Working…" />;
  return (
    <Empty title={CAUSES[cause]}>{cause === "refused" ? "Mend them to see what each pass does." : <RunAgain />}</Empty>
  );
}

export function Output() {
  const shown = result.value;
  const { title, View, hasInstructions } = VIEWS[tab.value];
  const { from, to } = range.value;
  const fired = shown?.passes.slice(from, to).reduce((sum, pass) => sum + pass.fired, 0);
  return (
    <section
      class={staleness.value ? "pane output-pane stale" : "pane output-pane"}
      aria-label="Result"
      onKeyDown={({ key }) => key === "Escape" && clearSelection()}
    >
      <Tabs label="View" panel="view" tabs={TABS} value={tab.value} onChange={(chosen) => setView({ tab: chosen })}>
        {(each) => (
          <>
            {VIEWS[each].title}
            {each === "remarks" && fired ? (
              <span class="badge" title="Rules that fired">
                {number(fired)}
              </span>
            ) : null}
          </>
        )}
      </Tabs>

      <div id="view" class="view" role="tabpanel" aria-label={title}>
        {shown ? <View shown={shown} /> : <NoResult />}
      </div>
      {shown && hasInstructions && selected.value !== null && (
        <InstructionHistory shown={shown} identity={selected.value} />
      )}
      {shown && staleness.value && <StaleBanner cause={staleness.value} />}
    </section>
  );
}
