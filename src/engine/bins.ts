import type { Interval } from '../analysis/distribution';

const [LEAST_BINS, MOST_BINS] = [10, 80];

/** A few values spread over many bins look like a bar code. Integers keep a bin each while those fit. */
export function binsFor(count: number, [low, high]: Interval, integral: boolean): number {
  if (integral && high - low < MOST_BINS) return MOST_BINS;
  return Math.max(LEAST_BINS, Math.min(MOST_BINS, Math.ceil(Math.sqrt(count))));
}
