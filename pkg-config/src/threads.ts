// The threads of `npx spvlab -j`. Each helper runs the same command up to its batch, and then takes files from it.
import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from "node:worker_threads";
import type { Host, Outcome } from "spvlab-bindings";

/** The words that all threads share: the next file to take, and a count of the reports sent. */
const [NEXT, SENT] = [0, 1];

/** What the command learned before its batch. A pipe can be read only once, and outputs may change a folder. */
interface Findings {
  read: Map<string | undefined, Uint8Array>;
  contents: Map<string, ReturnType<Host["contents"]>>;
}

export interface Assignment {
  wasm: object;
  findings: Findings;
  counters: Int32Array;
  port: MessagePort;
}

/** There is no outcome if the file ended its helper. */
type Report = { index: number; outcome?: Outcome };

type SerialHost = Omit<Host, "forEach">;

/** The host of the main thread, which takes files too, and alone delivers the outcomes. */
export function leadingHost(host: SerialHost, wasm: object): Host {
  let findings: Findings | undefined = { read: new Map(), contents: new Map() };
  return {
    ...host,
    read: (path, limit) => noted(findings?.read, path, host.read(path, limit)),
    contents: (path) => noted(findings?.contents, path, host.contents(path)),

    forEach(count, threads, work, deliver) {
      const counters = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
      const helpers = Math.min(threads ?? availableParallelism(), count) - 1;
      const ports = findings ? startHelpers(helpers, { wasm, findings, counters }) : [];
      findings = undefined;
      for (let left = count; left > 0;) {
        const sent = Atomics.load(counters, SENT);
        const report = receive(ports) ?? take(counters, count);
        if (report) {
          deliver(report.index, ...(report.outcome ?? work(report.index)));
          left--;
        } else {
          Atomics.wait(counters, SENT, sent);
        }
      }
    },
  };
}

/** The host of a helper, which prints nothing on its way to the batch, and ends there. */
export function helpingHost(host: SerialHost, { findings, counters, port }: Assignment): Host {
  let isWorking = false;
  return {
    ...host,
    read: (path, limit) => (isWorking ? host.read(path, limit) : (findings.read.get(path) ?? process.exit())),
    contents: (path) => (isWorking ? host.contents(path) : findings.contents.get(path)),
    print: (stream, bytes) => (isWorking ? host.print(stream, bytes) : undefined),

    forEach(count, _threads, work) {
      isWorking = true;
      for (let report; (report = take(counters, count));) {
        try {
          report.outcome = work(report.index);
        } finally {
          port.postMessage(report);
          Atomics.add(counters, SENT, 1);
          Atomics.notify(counters, SENT);
        }
      }
      process.exit();
    },
  };
}

function noted<Key, Value>(notes: Map<Key, Value> | undefined, key: Key, value: Value): Value {
  notes?.set(key, value);
  return value;
}

function startHelpers(count: number, shared: Omit<Assignment, "port">): MessagePort[] {
  const ports: MessagePort[] = [];
  try {
    while (ports.length < count) {
      const { port1, port2: port } = new MessageChannel();
      const options = { argv: process.argv.slice(2), workerData: { ...shared, port }, transferList: [port] };
      // The main thread does again the file that ended a helper, and so fails as it would alone.
      new Worker(new URL(import.meta.url), options).on("error", () => {}).unref();
      ports.push(port1);
    }
  } catch {
    // If the system refuses a thread, those that it gave do the work.
  }
  return ports;
}

/** Files are taken in order, so that outcomes can be printed in order as they come. */
function take(counters: Int32Array, count: number): Report | undefined {
  const index = Atomics.add(counters, NEXT, 1);
  return index < count ? { index } : undefined;
}

function receive(ports: MessagePort[]): Report | undefined {
  for (const port of ports) {
    const received = receiveMessageOnPort(port);
    if (received) return received.message;
  }
  return undefined;
}
