import type { Diagnostic } from "spvlab";

const grouped = new Intl.NumberFormat("en");

export const number = (value: number): string => grouped.format(value);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${number(count)} ${count === 1 ? one : many}`;

export const signed = (change: number): string =>
  (change > 0 ? "+" : change < 0 ? "−" : "±") + number(Math.abs(change));

export const percentChange = (before: number, after: number): string =>
  `${signed(Math.round(((after - before) / (before || 1)) * 100))}%`;

/** Browsers coarsen their clocks to a tenth of a millisecond. */
export function duration(milliseconds: number): string {
  if (milliseconds < 0.05) return "<0.1 ms";
  return milliseconds < 1000
    ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`
    : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** The class that colours a change in size. */
export const trend = (change: number): string => (change < 0 ? "shrank" : change > 0 ? "grew" : "muted");

/** A diagnostic's message, and then its notes, a line each. */
export const withNotes = ({ message, notes = [] }: Pick<Diagnostic, "message" | "notes">): string =>
  [message, ...notes.map((note) => note.message)].join("\n");
