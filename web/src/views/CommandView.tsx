import { Copy } from "lucide-preact";
import type { OptimizeOptions } from "spvlab";
import type { Result } from "../state/run.ts";
import { copy } from "../state/sharing.ts";
import { name, options, stem } from "../state/workspace.ts";
import { useQuery } from "../ui/useQuery.ts";

/** Names and flags can come from someone's link, so each stays one inert word of a POSIX shell. */
const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
/** A file in the current folder, whatever its name looks like. */
const path = (file: string) => file.replace(/^.*[\\/]/s, "").replace(/^-/, "./-");

function script(input: string, output: string, chosen: OptimizeOptions): string {
  const fields = Object.entries(chosen).map(([key, value]) => `  ${key}: ${JSON.stringify(value)},\n`);
  return `import { readFileSync, writeFileSync } from "node:fs";
import { optimize } from "spvlab";

const { binary, stats } = optimize(readFileSync(${JSON.stringify(input)}), {
${fields.join("")}});
writeFileSync(${JSON.stringify(output)}, binary);
console.log(stats);`;
}

function Snippet({ title, text }: { title: string; text: string }) {
  return (
    <section class="card snippet" aria-label={title}>
      <h4>
        {title}
        <button type="button" aria-label={`Copy: ${title}`} onClick={() => copy(text, "Copied.")}>
          <Copy /> Copy
        </button>
      </h4>
      <pre>{text}</pre>
    </section>
  );
}

export function CommandView({ shown }: { shown: Result }) {
  const { check } = options.value;
  const chosen = check ? { ...shown.options, check } : shown.options;
  const flags = useQuery(() => shown.worker.call((api) => api.flags(chosen)), [shown, check]).value;
  const [input, output] = [path(name.value), path(`${stem.value}.opt.spv`)];
  return (
    <div class="page" tabIndex={0}>
      {flags && (
        <Snippet title="Command line" text={["spvlab", "opt", ...flags, input, "-o", output].map(quote).join(" ")} />
      )}
      <Snippet title="JavaScript" text={script(input, output, chosen)} />
      <p class="hint">
        Both write the binary that Download gives. Add <code>--diff --remarks</code> to the command to see each pass's
        work in the terminal.
      </p>
    </div>
  );
}
