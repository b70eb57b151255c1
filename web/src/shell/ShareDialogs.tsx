import { copyLink, downloadWorkspace, oversized, uncopied } from "../state/sharing.ts";
import { number } from "../ui/format.ts";
import { Dialog } from "../ui/overlays.tsx";
import { CHAT_LINK_LENGTH } from "../workspace/permalink.ts";

function OversizedDialog({ link }: { link: string | null }) {
  return (
    <Dialog title="This module is too large for a link" onClose={() => (oversized.value = null)}>
      {() => (
        <form method="dialog">
          <p>
            {link
              ? `The link would have ${number(link.length)} characters, and chat tools tend to cut those of more than ${number(CHAT_LINK_LENGTH)}.`
              : "The link would be longer than browsers accept."}{" "}
            Send a workspace file instead: it holds the same, and opens when it is dropped on this page.
          </p>
          <div class="dialog-actions">
            {link && <button onClick={() => copyLink(link)}>Copy the link anyway</button>}
            <button class="primary" autofocus onClick={downloadWorkspace}>
              Download the workspace
            </button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

function UncopiedDialog({ text }: { text: string }) {
  return (
    <Dialog title="Copy this" onClose={() => (uncopied.value = null)}>
      {() => (
        <label class="field stacked">
          The browser does not let this page use the clipboard.
          <textarea readOnly autofocus rows={6} value={text} onFocus={({ currentTarget }) => currentTarget.select()} />
        </label>
      )}
    </Dialog>
  );
}

export function ShareDialogs() {
  return (
    <>
      {oversized.value && <OversizedDialog link={oversized.value.link} />}
      {uncopied.value !== null && <UncopiedDialog text={uncopied.value} />}
    </>
  );
}
