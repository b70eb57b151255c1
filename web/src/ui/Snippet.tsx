import { Copy } from "lucide-preact";
import { copy } from "../state/sharing.ts";

/** A command or a script, to be copied. */
export function Snippet({ title, text, outdated = false }: { title: string; text: string; outdated?: boolean }) {
  return (
    <section class="card snippet" aria-label={title} aria-busy={outdated}>
      <h4>
        {title}
        <button type="button" aria-label={`Copy: ${title}`} disabled={outdated} onClick={() => copy(text, "Copied.")}>
          <Copy /> Copy
        </button>
      </h4>
      <pre>{text}</pre>
    </section>
  );
}
