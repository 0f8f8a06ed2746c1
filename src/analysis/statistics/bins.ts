import type { Interval } from './distribution';

const [MIN_BINS, MAX_BINS] = [10, 80];

/** A few values spread over many bins look like a bar code. Integers keep a bin each while those fit. */
export function binsFor(count: number, [low, high]: Interval, integral: boolean): number {
  if (integral && high - low < MAX_BINS) return MAX_BINS;
  return Math.max(MIN_BINS, Math.min(MAX_BINS, Math.ceil(Math.sqrt(count))));
}
