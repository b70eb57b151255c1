import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreInterruption } from "../engine/pool.ts";

export interface Answer<T> {
  /** The latest answer. It stays while the next is on its way, so nothing flickers. */
  value: T | undefined;
  pending: boolean;
}

/** Asks a worker whenever `inputs` change. One question is out at a time, and those overtaken while waiting are dropped. */
export function useQuery<T>(ask: (signal: AbortSignal) => Promise<T>, inputs: unknown[]): Answer<T> {
  const [answer, setAnswer] = useState<{ value?: T; inputs?: unknown[] }>({});
  const queue = useRef(Promise.resolve());
  useLayoutEffect(() => {
    const controller = new AbortController();
    const query = async () => {
      if (controller.signal.aborted) return;
      const value = await ask(controller.signal).catch(ignoreInterruption);
      // An overtaken answer still beats none while the user scrolls.
      if (value !== undefined || !controller.signal.aborted) setAnswer({ value, inputs });
    };
    queue.current = queue.current.then(query, query);
    return () => controller.abort();
  }, inputs);
  return { value: answer.value, pending: !answer.inputs?.every((input, index) => input === inputs[index]) };
}
