import { editorShare } from "../state/preferences.ts";
import { findings } from "../state/run.ts";
import { pane } from "../state/selection.ts";
import { generation } from "../state/workspace.ts";
import { Segmented } from "../ui/controls.tsx";
import { Output } from "../views/Output.tsx";
import { PassList } from "../views/PassList.tsx";
import { DropZone } from "./DropZone.tsx";
import { Header } from "./Header.tsx";
import { InputPane } from "./InputPane.tsx";
import { Notices } from "./Notices.tsx";
import { OptionsBar } from "./OptionsBar.tsx";
import { ShareDialogs } from "./ShareDialogs.tsx";
import { Splitter } from "./Splitter.tsx";
import { StatusBar } from "./StatusBar.tsx";

function PaneSwitch() {
  const problems = findings.value.diagnostics.length;
  return (
    <div class="pane-switch">
      <Segmented
        label="Pane"
        value={pane.value}
        choices={[
          ["input", problems ? `Input (${problems})` : "Input"],
          ["result", "Result"],
        ]}
        onChange={(chosen) => (pane.value = chosen)}
      />
    </div>
  );
}

export function App() {
  return (
    <>
      <Header />
      <OptionsBar />
      <main inert={generation.value === 0} data-pane={pane.value} style={{ "--editor-share": `${editorShare.value}%` }}>
        <PaneSwitch />
        <InputPane />
        <Splitter />
        <PassList />
        <Output />
      </main>
      <Notices />
      <StatusBar />
      <ShareDialogs />
      <DropZone />
    </>
  );
}
