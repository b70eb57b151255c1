/** The pipeline as a list that the user can edit. */
import { computed } from "@preact/signals";
import type { Step } from "../workspace/format.ts";
import { result } from "./run.ts";
import { catalog } from "./vocabulary.ts";
import { options, setOptions } from "./workspace.ts";

/** The stretch of a run that is the level's. The other options' passes come before it, and those of More flags after. */
function levelsPart(ran: string[], listed: string[]): string[] {
  const both = listed.filter((pass) => ran.includes(pass));
  const runsOfLast = [...ran.keys()].filter((index) => ran[index] === both.at(-1));
  const end = runsOfLast[both.filter((pass) => pass === both.at(-1)).length - 1] ?? ran.length;
  return ran.slice(Math.max(0, ran.indexOf(both[0])), end + 1);
}

/** A level repeats some passes for as long as they help. Its list is what ran, so a copy of it gives the same result. */
export const steps = computed((): Step[] => {
  const { pipeline } = options.value;
  if (Array.isArray(pipeline)) return pipeline;
  const listed = catalog.value?.pipelines[pipeline] ?? [];
  const ran = result.value?.options.level === pipeline ? result.value.passes.map(({ name }) => name) : listed;
  return levelsPart(ran, listed).map((pass) => ({ pass, enabled: true }));
});

export const goal = computed(() => {
  const { pipeline, goal: chosen } = options.value;
  return Array.isArray(pipeline) ? chosen : pipeline === "Os" ? "size" : "speed";
});

export function customize(pipeline: Step[], towards = goal.peek()): void {
  setOptions({ pipeline, goal: towards, setAside: null });
}

/** A custom pipeline is set aside in the workspace, so that a look at -O does not cost it. */
export function choosePipeline(choice: "O" | "Os" | "custom"): void {
  const { pipeline, goal: customGoal, setAside } = options.peek();
  if (choice !== "custom") setOptions({ pipeline: choice, setAside: Array.isArray(pipeline) ? pipeline : setAside });
  else if (setAside) customize(setAside, customGoal);
  else customize(steps.peek());
}
