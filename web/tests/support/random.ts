import { createHash } from "node:crypto";

/** Choices that are the same at every run. */
export function seeded(seed: number) {
  let drawn = 0;
  const next = () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32LE();
  return {
    pick: <T>(items: T[]): T => items[next() % items.length],
    shuffle: <T>(items: T[]): T[] =>
      items
        .map((item) => ({ item, rank: next() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
