// Holds the snapshots of a large module as the changes from one to the next, and makes one whole when it is read.
import type { Snapshot } from "./tracing.js";
import type { Binary } from "./types.js";

/** From this many words on, a module is large: its trace is worth some time to keep small. */
export const LARGE_MODULE = 100_000;
const HEADER_WORDS = 5;
/** A diff reads two stages, and the next diff most likely one of those. */
const KEPT_WHOLE = 3;

/** An array, as runs of three numbers: where to copy from in the array before, how many, and how many are new. */
interface Delta {
  length: number;
  runs: Uint32Array;
  added: Uint32Array;
}

class DeltaWriter {
  readonly #runs: number[] = [];
  readonly #added: number[] = [];

  copy(from: number, count: number): void {
    const runs = this.#runs;
    const last = runs.length - 3;
    if (last >= 0 && runs[last + 2] === 0 && runs[last] + runs[last + 1] === from) runs[last + 1] += count;
    else runs.push(from, count, 0);
  }

  add(array: Uint32Array, start: number, count: number): void {
    if (this.#runs.length === 0) this.#runs.push(0, 0, 0);
    this.#runs[this.#runs.length - 1] += count;
    for (let at = start; at < start + count; at++) this.#added.push(array[at]);
  }

  finish(length: number): Delta {
    return { length, runs: Uint32Array.from(this.#runs), added: Uint32Array.from(this.#added) };
  }
}

const whole = (array: Uint32Array): Delta => ({
  length: array.length,
  runs: Uint32Array.of(0, 0, array.length),
  added: array,
});

function apply({ length, runs, added }: Delta, before: Uint32Array): Binary {
  const after = new Uint32Array(length);
  for (let run = 0, done = 0, next = 0; run < runs.length; run += 3) {
    for (let at = runs[run], end = at + runs[run + 1]; at < end; at++) after[done++] = before[at];
    for (const end = next + runs[run + 2]; next < end; next++) after[done++] = added[next];
  }
  return after;
}

type Arrays = Pick<Snapshot, "binary" | "identities">;
type Change = Record<keyof Arrays, Delta>;

/** An instruction is copied from the one that has its identity, if their words are the same. */
function changeFrom(before: Arrays, after: Arrays): Change {
  const identityBound = before.identities.reduce((most, identity) => Math.max(most, identity), 0) + 1;
  // By identity. No instruction starts at the offset 0.
  const [indices, offsets] = [new Uint32Array(identityBound), new Uint32Array(identityBound)];
  for (let index = 0, at = HEADER_WORDS; index < before.identities.length; index++, at += before.binary[at] >>> 16) {
    indices[before.identities[index]] = index;
    offsets[before.identities[index]] = at;
  }

  const [binary, identities] = [new DeltaWriter(), new DeltaWriter()];
  binary.add(after.binary, 0, HEADER_WORDS);
  for (let index = 0, at = HEADER_WORDS; index < after.identities.length; index++, at += after.binary[at] >>> 16) {
    const [identity, count] = [after.identities[index], after.binary[at] >>> 16];
    const from = offsets[identity];
    let same = 0;
    while (from && same < count && before.binary[from + same] === after.binary[at + same]) same++;
    if (same === count) binary.copy(from, count);
    else binary.add(after.binary, at, count);
    if (from) identities.copy(indices[identity], 1);
    else identities.add(after.identities, index, 1);
  }
  return { binary: binary.finish(after.binary.length), identities: identities.finish(after.identities.length) };
}

/** The snapshots of one trace, in order. */
export class SnapshotChain {
  readonly #changes: Change[] = [];
  #latest: Arrays | undefined;
  /** By position, the most recently read last. */
  readonly #whole = new Map<number, Arrays>();

  /** Gives a snapshot that reads and clones as this one does. */
  add(snapshot: Snapshot): Snapshot {
    const { binary, identities, successors } = snapshot;
    const first = () => ({ binary: whole(binary), identities: whole(identities) });
    const position = this.#changes.push(this.#latest ? changeFrom(this.#latest, snapshot) : first()) - 1;
    this.#latest = snapshot;
    return Object.assign(this.#reader(position), { successors });
  }

  /** Apart from `add`, so that its closures do not hold that snapshot's arrays. */
  #reader(position: number): Arrays {
    const property = (key: keyof Arrays): PropertyDescriptor => ({
      enumerable: true,
      configurable: true,
      get: () => this.#at(position)[key],
      set(value: unknown) {
        Object.defineProperty(this, key, { value, writable: true });
      },
    });
    return Object.defineProperties({} as Arrays, { binary: property("binary"), identities: property("identities") });
  }

  #at(position: number): Arrays {
    // A reader may have transferred the arrays to another thread, which leaves them empty.
    const usable = (at: number) => [this.#whole.get(at)].find((kept) => kept?.binary.length && kept.identities.length);
    let start = position;
    while (start >= 0 && !usable(start)) start--;
    let arrays = usable(start) ?? { binary: new Uint32Array(), identities: new Uint32Array() };
    for (const { binary, identities } of this.#changes.slice(start + 1, position + 1))
      arrays = { binary: apply(binary, arrays.binary), identities: apply(identities, arrays.identities) };
    this.#whole.delete(position);
    this.#whole.set(position, arrays);
    if (this.#whole.size > KEPT_WHOLE) this.#whole.delete([...this.#whole.keys()][0]);
    return arrays;
  }
}
