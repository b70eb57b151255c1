import { CircleCheck, CircleX, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Diagnostic, Place } from "spvlab";
import { findings, staleness, status } from "../state/run.ts";
import { goTo } from "../state/selection.ts";
import { plural } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";

const BATCH = 100;

function At({ place, children }: { place: Place; children: ComponentChildren }) {
  const { line, column } = place;
  if (line === undefined) return <div class="problem-line">{children}</div>;
  return (
    <button type="button" class="problem-line" onClick={() => goTo(place)}>
      {children}
      <span class="position">{column === undefined ? line : `${line}:${column}`}</span>
    </button>
  );
}

function Problem({ diagnostic }: { diagnostic: Diagnostic }) {
  const { severity, message, code, vuid, notes = [] } = diagnostic;
  const Icon = severity === "error" ? CircleX : TriangleAlert;
  return (
    <li class={severity}>
      <At place={diagnostic}>
        <Icon aria-label={severity} role="img" />
        <span class="message">
          <Prose text={message} /> <code class="tag">{code}</code> {vuid && <code class="tag">{vuid}</code>}
        </span>
      </At>
      {notes.map((note, index) => (
        <At key={index} place={note}>
          <span class="message note">
            <Prose text={note.message} />
          </span>
        </At>
      ))}
    </li>
  );
}

export function Problems() {
  const [limit, setLimit] = useState(BATCH);
  const { doc, options: { targetEnv, flags = [] } = {}, diagnostics } = findings.value;
  // A flag outranks the menu.
  const target = flags.some((flag) => flag.startsWith("--target-env")) ? "the target in More flags" : targetEnv;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const isValid = doc && !staleness.value && !flags.includes("--skip-validation");
  const counts = [errors && plural(errors, "error"), warnings && plural(warnings, "warning")]
    .filter(Boolean)
    .join(", ");
  return (
    <section class="problems" aria-label="Problems" aria-busy={status.value === "running"}>
      <div class="problems-title" role="status">
        {isValid && (
          <span class="shrank">
            <CircleCheck /> Valid{target && ` for ${target}`}
          </span>
        )}
        <strong>{counts}</strong>
      </div>
      {diagnostics.length > 0 && (
        <ul tabIndex={0}>
          {diagnostics.slice(0, limit).map((diagnostic, index) => (
            <Problem key={index} diagnostic={diagnostic} />
          ))}
          {diagnostics.length > limit && (
            <li>
              <button type="button" class="problem-line" onClick={() => setLimit(limit + BATCH)}>
                Show more
              </button>
            </li>
          )}
        </ul>
      )}
    </section>
  );
}
