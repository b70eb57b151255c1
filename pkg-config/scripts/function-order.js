// Orders a wasm's functions so that it compresses better: gzip sees 32 KB back, so alike bodies should be neighbours.

/** Bodies are compared by their runs of this many bytes. */
const RUN = 6;
/** A run that more bodies than this share is in reach in any order. */
const COMMON = 60;
/** How many bytes back the next body is matched against. */
const WINDOW = 12_000;
/** A call of one of this many first functions is a byte shorter. */
const SHORT_INDICES = 128;
const CODE_SECTION = 10;

/**
 * Names the functions by their best order, for wasm-opt's `--reorder-functions-by-name`.
 * @param {Buffer<ArrayBuffer>} wasm with no names, and with the most called functions first
 */
export function withRanksAsNames(wasm) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === "function");
  const names = ranksBySimilarity(functionBodies(wasm), SHORT_INDICES - imports.length).map((rank, index) =>
    Buffer.concat([leb(imports.length + index), sized(String(rank).padStart(6, "0"))]),
  );
  const functionNames = [leb(1), sized(leb(names.length), ...names)];
  return Buffer.concat([wasm, leb(0), sized(sized("name"), ...functionNames)]);
}

/**
 * Greedy: the next body is the one that shares the largest part of itself with the window.
 * @param {Buffer[]} bodies
 * @param {number} fixed how many of the first stay in place
 */
function ranksBySimilarity(bodies, fixed) {
  const runs = bodies.map((body) => new Set(Array.from(body.subarray(RUN), (_, at) => body.readUIntLE(at, RUN))));
  /** @type {Map<number, { holders: number[], inWindow: number }>} */
  const byRun = new Map();
  runs.forEach((own, index) => {
    for (const run of own) {
      const entry = byRun.get(run);
      if (entry) entry.holders.push(index);
      else byRun.set(run, { holders: [index], inWindow: 0 });
    }
  });

  const shared = bodies.map(() => 0);
  /** @type {(index: number, change: 1 | -1) => number} */
  const moveThroughWindow = (index, change) => {
    for (const run of runs[index]) {
      const entry = byRun.get(run);
      if (!entry || entry.holders.length > COMMON) continue;
      const wasAbsent = entry.inWindow === 0;
      entry.inWindow += change;
      if (wasAbsent || entry.inWindow === 0) for (const holder of entry.holders) shared[holder] += change;
    }
    return change * bodies[index].length;
  };
  // The constant keeps tiny bodies from always winning.
  const likeness = (/** @type {number} */ index) => shared[index] / (bodies[index].length + 20);

  const [ranks, left, window] = [bodies.map(() => 0), new Set(bodies.keys()), /** @type {number[]} */ ([])];
  for (let rank = 0, bytes = 0; left.size > 0; rank++) {
    const next = rank < fixed ? rank : [...left].reduce((a, b) => (likeness(b) > likeness(a) ? b : a));
    left.delete(next);
    ranks[next] = rank;
    window.push(next);
    bytes += moveThroughWindow(next, 1);
    while (bytes - bodies[window[0]].length > WINDOW) bytes += moveThroughWindow(Number(window.shift()), -1);
  }
  return ranks;
}

/** @param {Buffer} wasm */
function functionBodies(wasm) {
  let at = 8;
  /** @type {() => number} */
  const number = () => (wasm[at] < 128 ? wasm[at++] : wasm[at++] - 128 + 128 * number());
  const chunk = (length = number()) => wasm.subarray(at, (at += length));
  while (number() !== CODE_SECTION) chunk();
  number();
  return Array.from({ length: number() }, () => chunk());
}

/** @type {(value: number) => Buffer} */
const leb = (value) => (value < 128 ? Buffer.of(value) : Buffer.of(128 + (value % 128), ...leb(value >> 7)));

/** @param {(Buffer | string)[]} parts */
function sized(...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([leb(bytes.length), bytes]);
}
