import { latin1Bytes } from '../io/bytes';

export const SKETCH_BINS = 32;

/** A small histogram, with a character from 0 to 255 for each bar's height. An array would take six times the memory. */
export type Sketch = string;

/** Only an empty bin gets no height. */
export function sketchOf(counts: number[]): Sketch {
  const highest = Math.max(1, ...counts);
  return String.fromCharCode(...counts.map((count) => Math.min(255, Math.ceil((255 * count) / highest))));
}

export function heightsOf(sketch: Sketch): number[] {
  return [...latin1Bytes(sketch)];
}
