/** Which options go with the user from one module to the next. */
import { isExampleTarget } from "../examples/index.ts";
import type { Dialect } from "../source/dialects.ts";
import { type Input, newWorkspace, type Workspace } from "../workspace/format.ts";
import { notify } from "./notices.ts";
import { name, options } from "./workspace.ts";

/** A workspace for another module. The user's way of optimizing stays; what belongs to the open module does not. */
export function nextWorkspace(fileName: string, input: Input, dialect: Dialect): Workspace {
  const { specConstants, freezeSpecConstants, setAside: _, targetEnv, ...kept } = options.peek();
  const isLent = isExampleTarget(name.peek(), targetEnv);
  const dropped = [
    isLent && `the example's Target, ${targetEnv}`,
    (freezeSpecConstants || Object.keys(specConstants).length > 0) && "the settings of specialization constants",
  ].filter(Boolean);
  if (dropped.length > 0) notify("done", `Not carried over to “${fileName}”: ${dropped.join(", and ")}.`);
  return newWorkspace(fileName, input, { ...dialect, options: { ...kept, targetEnv: isLent ? null : targetEnv } });
}
