import { TriangleAlert } from "lucide-preact";
import { Editor } from "../editor/Editor.tsx";
import { openFile } from "../state/opening.ts";
import { editorShare } from "../state/preferences.ts";
import { findings } from "../state/run.ts";
import { unsaved } from "../state/saving.ts";
import { pane } from "../state/selection.ts";
import { binary, doc, generation, name, stemOf } from "../state/workspace.ts";
import { Segmented } from "../ui/controls.tsx";
import { Output } from "../views/Output.tsx";
import { PassList } from "../views/PassList.tsx";
import { Problems } from "../views/Problems.tsx";
import { DropZone } from "./DropZone.tsx";
import { Header } from "./Header.tsx";
import { Notices } from "./Notices.tsx";
import { OptionsBar } from "./OptionsBar.tsx";
import { ShareDialogs } from "./ShareDialogs.tsx";
import { Splitter } from "./Splitter.tsx";
import { StatusBar } from "./StatusBar.tsx";

/** Whatever stands around an array, a disassembly too, is not the input. */
function ArrayBanner() {
  const disassemble = () => openFile(new File([doc.peek().toString()], `${stemOf(name.peek())}.spv`));
  return (
    <div class="banner" role="status">
      <TriangleAlert />
      <span>This text is an array of hex: only its numbers are read.</span>
      <button type="button" onClick={disassemble}>
        Disassemble it
      </button>
    </div>
  );
}

function InputPane() {
  return (
    <section class="pane input-pane" aria-label="Input">
      <div class="pane-title">
        <h2>Input</h2>
        <span class="file-name">{name.value}</span>
        {binary.value && (
          <span class="badge" title="The binary itself is the input until you edit this text.">
            disassembled
          </span>
        )}
        {unsaved.value && (
          <span
            class="badge warning"
            title="The browser will not store this draft. To keep it, download the workspace."
          >
            not saved
          </span>
        )}
      </div>
      <Editor />
      {findings.value.isArray && <ArrayBanner />}
      <Problems />
    </section>
  );
}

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
