import { Binary, Pencil, TriangleAlert } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Editor } from "../editor/Editor.tsx";
import { Reader } from "../editor/Reader.tsx";
import { ask } from "../engine/pool.ts";
import { commandToCompile } from "../source/commands.ts";
import { LANGUAGES, needsStage, STAGES } from "../source/dialects.ts";
import { chooseDialect } from "../state/editing.ts";
import { openFile, openModule } from "../state/opening.ts";
import { findings } from "../state/run.ts";
import { keepAsDraft, unsaved } from "../state/saving.ts";
import { jump } from "../state/selection.ts";
import { binary, dialect, doc, generation, isSource, name, pathOf, stemOf } from "../state/workspace.ts";
import { Empty, Menu } from "../ui/controls.tsx";
import { Snippet } from "../ui/Snippet.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { Problems } from "../views/Problems.tsx";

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

function CompiledModule() {
  const { compiled } = findings.value;
  const read = async (signal: AbortSignal) => compiled && (await ask((api) => api.read(compiled), signal)).value;
  const { value: source, pending } = useQuery(read, [compiled]);
  if (!source) return <Empty title={pending ? "Working…" : "The source has not compiled"} />;
  const takeOver = () => {
    keepAsDraft();
    openModule(`${stemOf(name.peek())}.spv`, source, { parting: "keep" });
  };
  return (
    <>
      <Reader label="Compiled SPIR-V" text={source.text} isAssembly />
      <div class="source-bar">
        <span class="hint">Your source stays under Drafts.</span>
        <button type="button" onClick={takeOver}>
          <Pencil /> Edit as assembly
        </button>
      </div>
    </>
  );
}

export function InputPane() {
  const [wantsCompiled, showCompiled] = useState(false);
  const { language, stage } = dialect.value;
  useLayoutEffect(() => showCompiled(false), [generation.value, jump.value, language]);
  const command = commandToCompile(dialect.value, pathOf(name.value), pathOf(`${stemOf(name.value)}.spv`));
  const canCompile = isSource.value && !command;
  const showsCompiled = canCompile && wantsCompiled;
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
        <span class="spacer" />
        {!binary.value && (
          <Menu
            label="Language"
            value={language}
            choices={LANGUAGES}
            onChange={(language) => chooseDialect({ language })}
          />
        )}
        {needsStage(language) && (
          <Menu label="Shader stage" value={stage} choices={STAGES} onChange={(stage) => chooseDialect({ stage })} />
        )}
        {canCompile && (
          <button
            type="button"
            title="Show the SPIR-V that the source compiles to"
            aria-pressed={showsCompiled}
            onClick={() => showCompiled(!showsCompiled)}
          >
            <Binary /> SPIR-V
          </button>
        )}
      </div>
      <Editor hidden={showsCompiled} />
      {showsCompiled && <CompiledModule />}
      {command && <Snippet title="Compile it with this, and drop the binary here" text={command} />}
      {findings.value.isArray && <ArrayBanner />}
      <Problems />
    </section>
  );
}
