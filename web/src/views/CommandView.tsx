import { join } from "shlex";
import type { OptimizeOptions } from "spvlab";
import { type Result, status } from "../state/run.ts";
import { stage } from "../state/selection.ts";
import { options, pathOf, stemOf } from "../state/workspace.ts";
import { Snippet } from "../ui/Snippet.tsx";
import { useQuery } from "../ui/useQuery.ts";

function script(input: string, output: string, chosen: OptimizeOptions): string {
  const fields = Object.entries(chosen).map(([key, value]) => `  ${key}: ${JSON.stringify(value)},\n`);
  return `import { readFileSync, writeFileSync } from "node:fs";
import { optimize } from "spvlab";

const { binary, stats } = optimize(readFileSync(${JSON.stringify(input)}), {
${fields.join("")}});
writeFileSync(${JSON.stringify(output)}, binary);
console.log(stats);`;
}

export function CommandView({ shown }: { shown: Result }) {
  const { check } = options.value;
  const chosen = check ? { ...shown.options, check } : shown.options;
  const { value: flags, pending } = useQuery(() => shown.worker.call((api) => api.flags(chosen)), [shown, check]);
  const outdated = pending || status.value === "running";
  const { isCompiled } = shown.source;
  const stem = stemOf(shown.name);
  const [input, output] = [isCompiled ? `${stem}.spv` : shown.name, `${stem}.opt.spv`].map(pathOf);
  // Names and flags can come from someone's link, so each stays one inert word of a POSIX shell.
  const line = flags && join(["spvlab", "opt", ...flags, input, "-o", output]);
  return (
    <div class="page" tabIndex={0}>
      {line && <Snippet title="Command line" text={line} outdated={outdated} />}
      <Snippet title="JavaScript" text={script(input, output, chosen)} outdated={outdated} />
      <p class="hint">
        {isCompiled && "They take the compiled source, which Download gives as the stage “Input”. "}
        {stage.value === null
          ? "Both write the binary that Download gives."
          : "Both run all the passes and write the final output, not the module after the selected pass."}{" "}
        Add <code>--diff --remarks</code> to the command to see each pass's work in the terminal.
      </p>
    </div>
  );
}
