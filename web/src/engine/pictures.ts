/** Turns two drawings of the same rows into pixels: each of them, and their difference. */
import type { Drawing } from "spvlab";

/** Less than this cannot show in an 8-bit channel. */
export const VISIBLE = 0.5 / 255;

const CLEAR = [0, 0, 0, 0];
const UNDEFINED = [255, 0, 255, 255];
const DIFFERENCES = { none: [20, 20, 26, 255], slight: [52, 96, 190, 255], visible: [255, 70, 70, 255] };

export interface Tally {
  /** How many pixels differ by less than `VISIBLE`, and by more. */
  slight: number;
  visible: number;
  /** How many were undefined before, so that anything is right for them. */
  free: number;
  /** The largest difference in a channel. */
  most: number;
}

export interface Band extends Tally {
  /** Before, after and their difference, as a canvas holds them. */
  pixels: Uint8ClampedArray<ArrayBuffer>[];
}

/** Alpha is compared but not shown: many shaders keep something else there. */
function pixelsOf({ colors, discarded }: Drawing): Uint8ClampedArray<ArrayBuffer> {
  const pixels = new Uint8ClampedArray(colors.length);
  for (const [pixel, isDiscarded] of discarded.entries()) {
    const rgb = Array.from(colors.subarray(4 * pixel, 4 * pixel + 3), (channel) => 255 * channel);
    pixels.set(isDiscarded ? CLEAR : rgb.some(Number.isNaN) ? UNDEFINED : [...rgb, 255], 4 * pixel);
  }
  return pixels;
}

/** What was undefined may become anything. */
function distance(before: Drawing, after: Drawing, pixel: number): number {
  const channels = [0, 1, 2, 3].map((lane) => [before.colors[4 * pixel + lane], after.colors[4 * pixel + lane]]);
  const defined = channels.filter(([was]) => !Number.isNaN(was));
  if (before.discarded[pixel]) return after.discarded[pixel] ? 0 : Infinity;
  if (after.discarded[pixel]) return defined.length > 0 ? Infinity : 0;
  return Math.max(0, ...defined.map(([was, is]) => (was === is ? 0 : Math.abs(was - is) || Infinity)));
}

export function compareDrawings(before: Drawing, after: Drawing): Band {
  const difference = new Uint8ClampedArray(before.colors.length);
  const counts = { none: 0, slight: 0, visible: 0 };
  let [most, free] = [0, 0];
  for (const pixel of before.discarded.keys()) {
    const apart = distance(before, after, pixel);
    const kind = apart === 0 ? "none" : apart < VISIBLE ? "slight" : "visible";
    counts[kind] += 1;
    if (!before.discarded[pixel] && before.colors.subarray(4 * pixel, 4 * pixel + 3).some(Number.isNaN)) free += 1;
    most = Math.max(most, apart);
    difference.set(DIFFERENCES[kind], 4 * pixel);
  }
  return {
    pixels: [pixelsOf(before), pixelsOf(after), difference],
    slight: counts.slight,
    visible: counts.visible,
    free,
    most,
  };
}
