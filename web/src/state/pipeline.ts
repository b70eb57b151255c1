/** The pipeline as a list that the user can edit. */
import { computed } from "@preact/signals";
import type { Step } from "../workspace/format.ts";
import { result } from "./run.ts";
import { catalog } from "./vocabulary.ts";
import { options, setOptions } from "./workspace.ts";

/** A level repeats some passes for as long as they help. Its list is what ran, so a copy of it gives the same result. */
export const steps = computed((): Step[] => {
  const { pipeline } = options.value;
  if (Array.isArray(pipeline)) return pipeline;
  const listed = catalog.value?.pipelines[pipeline] ?? [];
  const ran = result.value?.options.level === pipeline ? result.value.passes.map(({ name }) => name) : listed;
  // What comes before the level's first pass runs in any pipeline.
  return ran.slice(Math.max(0, ran.indexOf(listed[0]))).map((pass) => ({ pass, enabled: true }));
});

export const goal = computed(() => {
  const { pipeline, goal: chosen } = options.value;
  return Array.isArray(pipeline) ? chosen : pipeline === "Os" ? "size" : "speed";
});

export function customize(pipeline: Step[], towards = goal.peek()): void {
  setOptions({ pipeline, goal: towards });
}

/** So that a look at -O does not cost the user the pipeline that they built. */
let lastCustom: Parameters<typeof customize> | undefined;

export function choosePipeline(choice: "O" | "Os" | "custom"): void {
  if (Array.isArray(options.peek().pipeline)) lastCustom = [steps.peek(), goal.peek()];
  if (choice === "custom") customize(...(lastCustom ?? [steps.peek()]));
  else setOptions({ pipeline: choice });
}
