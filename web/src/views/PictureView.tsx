import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Diagnostic, DrawOptions, NamedValue } from "spvlab";
import type { Tally } from "../engine/pictures.ts";
import { ask, ignoreInterruption } from "../engine/pool.ts";
import type { Result } from "../state/run.ts";
import { range, stageTitle } from "../state/selection.ts";
import { execution, setExecution, view } from "../state/workspace.ts";
import { Empty } from "../ui/controls.tsx";
import { plural, withNotes } from "../ui/format.ts";
import { Prose } from "../ui/Prose.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { EntryMenu } from "./EntryMenu.tsx";
import { ViewBar } from "./ViewBar.tsx";

const SIZE = 96;
const ROWS_AT_ONCE = 8;

interface Scene {
  binaries: [before: Uint32Array, after: Uint32Array];
  options: DrawOptions;
  /** With their generated values. */
  uniforms: NamedValue[];
  /** Why there is nothing to draw. */
  refusal?: Diagnostic;
}

async function sceneOf(shown: Result, stages: number[], entry: string, seed: number, signal: AbortSignal) {
  const [inputsOf, before, after] = await Promise.all(
    [0, ...stages].map((stage) => shown.worker.call((api) => api.binary(stage))),
  );
  const options = { inputsOf, optimizedWith: shown.options, entry: `${entry}:Fragment`, seed, size: SIZE };
  const { value: uniforms = [], diagnostics } = await ask((api) => api.uniforms(before, options), signal);
  return { binaries: [before, after], options, uniforms, refusal: diagnostics[0] } satisfies Scene;
}

interface Progress extends Tally {
  rows: number;
  faults: Diagnostic[];
  isOver: boolean;
}

const NOT_BEGUN: Progress = { rows: 0, slight: 0, visible: 0, free: 0, most: 0, faults: [], isOver: false };

/** One number fills a whole vector. */
function valueOf(typed: string): string | string[] {
  const numbers = typed.split(/[\s,()[\]]+/).filter(Boolean);
  return numbers.length === 1 ? numbers[0] : numbers;
}

/** Paints over the last picture, band by band, so an edit does not make it flicker. */
async function paint(
  { binaries, options, uniforms }: Scene,
  given: Record<string, string>,
  canvases: HTMLCanvasElement[],
  report: (progress: Progress) => void,
  signal: AbortSignal,
) {
  // The workspace may hold values for uniforms that the shader no longer has.
  const known = Object.entries(given).filter(([path]) => uniforms.some(({ name }) => name === path));
  const inputs = Object.fromEntries(known.map(([path, text]) => [path, valueOf(text)]));
  const contexts = canvases.map((canvas) => canvas.getContext("2d"));
  let progress = NOT_BEGUN;
  while (!progress.isOver) {
    const [start, end] = [progress.rows, progress.rows + ROWS_AT_ONCE];
    const { value, diagnostics } = await ask((api) => api.draw(binaries, { ...options, inputs, start, end }), signal);
    const faults = diagnostics.slice(0, 1);
    if (!value || diagnostics.some(({ code }) => code === "run.budget")) {
      for (const context of contexts) context?.clearRect(0, start, SIZE, SIZE);
      return report({ ...progress, faults, isOver: true });
    }
    contexts.forEach((context, index) => context?.putImageData(new ImageData(value.pixels[index], SIZE), 0, start));
    progress = {
      rows: end,
      slight: progress.slight + value.slight,
      visible: progress.visible + value.visible,
      free: progress.free + value.free,
      most: Math.max(progress.most, value.most),
      faults: progress.faults.length === 0 ? faults : progress.faults,
      isOver: end === SIZE,
    };
    report(progress);
  }
}

function verdict({ rows, slight, visible, most, isOver }: Progress): string {
  if (!isOver) return "Drawing…";
  if (rows === 0) return "Nothing was drawn.";
  const among = rows < SIZE ? ` in the first ${rows} rows` : "";
  if (slight + visible === 0) return `No pixel differs${among}.`;
  const amount = Number.isFinite(most) ? `by up to ${most.toPrecision(2)}` : "some of them wholly";
  if (visible === 0) return `No pixel differs visibly${among}. Rounding changes ${slight}, ${amount} (blue).`;
  return `Visibly different${among}: ${plural(visible, "pixel")}, ${amount} (red).`;
}

const shortened = (value: unknown): string =>
  [value]
    .flat()
    .map((number) => (typeof number === "number" && !Number.isInteger(number) ? +number.toPrecision(3) : number))
    .join(", ");

function Uniforms({ uniforms }: { uniforms: NamedValue[] }) {
  const given = execution.value.uniforms;
  return (
    <section class="card uniforms" aria-label="Uniforms">
      <h4>
        Uniforms
        <button type="button" disabled={Object.keys(given).length === 0} onClick={() => setExecution({ uniforms: {} })}>
          Reset
        </button>
      </h4>
      {uniforms.map(({ name, value }) => (
        <label key={name} class="field">
          <code>{name}</code>
          <input
            type="text"
            spellcheck={false}
            value={Object.hasOwn(given, name) ? given[name] : shortened(value)}
            onInput={({ currentTarget }) => setExecution({ uniforms: { ...given, [name]: currentTarget.value } })}
          />
        </label>
      ))}
    </section>
  );
}

function Pictures({ scene, titles }: { scene: Scene; titles: string[] }) {
  const host = useRef<HTMLDivElement>(null);
  const [progress, setProgress] = useState(NOT_BEGUN);
  const given = execution.value.uniforms;
  useLayoutEffect(() => {
    const superseded = new AbortController();
    setProgress(NOT_BEGUN);
    const canvases = [...(host.current?.querySelectorAll("canvas") ?? [])];
    paint(scene, given, canvases, setProgress, superseded.signal).catch(ignoreInterruption);
    return () => superseded.abort();
  }, [scene, given]);
  return (
    <div class="page" tabIndex={0}>
      <div class="pictures" ref={host}>
        {titles.map((title, index) => (
          <figure key={index}>
            <canvas width={SIZE} height={SIZE} role="img" aria-label={title} />
            <figcaption>{title}</figcaption>
          </figure>
        ))}
      </div>
      <p role="status" aria-busy={!progress.isOver}>
        {verdict(progress)}{" "}
        {progress.isOver &&
          progress.free > 0 &&
          `${plural(progress.free, "pixel")} (magenta) had no defined colour to compare with. `}
        {progress.faults.map((fault) => (
          <span key={fault.code} class="grew">
            <Prose text={withNotes(fault)} />
          </span>
        ))}
      </p>
      {scene.uniforms.length > 0 && <Uniforms uniforms={scene.uniforms} />}
      <p class="hint">
        The picture is {SIZE} by {SIZE} pixels. An input of two floats runs from 0 to 1 across it. Other inputs and
        textures are made up from the seed. Magenta is undefined, and a discarded pixel is clear.
      </p>
    </div>
  );
}

/** A fragment shader before and after, as the interpreter draws it. */
export function PictureView({ shown }: { shown: Result }) {
  const { from, to } = range.value;
  const { seed } = execution.value;
  const wanted = view.value.entry;
  const { value } = useQuery(
    async (signal) => {
      const { entryPoints } = await shown.worker.call((api) => api.reflect(0));
      const entries = entryPoints.filter(({ stage }) => stage === "Fragment").map(({ name }) => name);
      const entry = entries.find((name) => name === wanted) ?? entries.at(0);
      return { entries, entry, scene: entry && (await sceneOf(shown, [from, to], entry, seed, signal)) };
    },
    [shown, from, to, wanted, seed],
  );
  const { entries = [], entry = "", scene } = value ?? {};
  return (
    <>
      <ViewBar shown={shown}>
        <EntryMenu entries={entries} entry={entry} />
      </ViewBar>
      {!scene ? (
        <Empty title={value ? "Only a fragment shader has a picture" : "Working…"} />
      ) : scene.refusal ? (
        <Empty title="This shader cannot be drawn">
          <Prose text={withNotes(scene.refusal)} />
        </Empty>
      ) : (
        <Pictures scene={scene} titles={[stageTitle(from), stageTitle(to), "Difference"]} />
      )}
    </>
  );
}
