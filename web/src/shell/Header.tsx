import { BookOpen, Download, FolderOpen, History, Keyboard, Link, Monitor, Moon, Sun } from "lucide-preact";
import { useState } from "preact/hooks";
import logo from "../logo.svg";
import { openFile } from "../state/opening.ts";
import { theme } from "../state/preferences.ts";
import { share } from "../state/sharing.ts";
import { FileButton, IconButton } from "../ui/controls.tsx";
import { Popover } from "../ui/overlays.tsx";
import { Downloads } from "./Downloads.tsx";
import { Drafts } from "./Drafts.tsx";
import { ExamplesDialog } from "./ExamplesDialog.tsx";
import { KeysDialog } from "./KeysDialog.tsx";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

/** From the system's theme it goes to the other one first, so that the first press always shows. */
function ThemeButton() {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const order = dark ? (["system", "light", "dark"] as const) : (["system", "dark", "light"] as const);
  const next = order[(order.indexOf(theme.value) + 1) % order.length];
  const label = `Theme: ${theme.value}. Switch to ${next}`;
  return <IconButton icon={THEME_ICONS[theme.value]} label={label} onClick={() => (theme.value = next)} />;
}

export function Header() {
  const [dialog, setDialog] = useState<"examples" | "keys" | null>(null);
  return (
    <header class="header">
      <h1>
        <img src={logo} alt="" width="24" height="24" />
        <span class="wide-only">
          spvlab <span class="muted">playground</span>
        </span>
      </h1>
      <button type="button" title="Examples" onClick={() => setDialog("examples")}>
        <BookOpen />
        <span class="wide-only">Examples</span>
      </button>
      <FileButton title="Open a file" onChoose={openFile}>
        <FolderOpen />
        <span class="wide-only">Open</span>
      </FileButton>
      <Popover label="Drafts" icon={History}>
        {(close) => <Drafts close={close} />}
      </Popover>
      <span class="spacer" />
      <Popover label="Download" icon={Download}>
        {() => <Downloads />}
      </Popover>
      <button type="button" class="primary" title="Copy a link to this module and view" onClick={share}>
        <Link />
        Share
      </button>
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setDialog("keys")} />
      <ThemeButton />
      {dialog === "examples" && <ExamplesDialog onClose={() => setDialog(null)} />}
      {dialog === "keys" && <KeysDialog onClose={() => setDialog(null)} />}
    </header>
  );
}
