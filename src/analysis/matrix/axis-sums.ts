// The norm, mean and greatest magnitude of each row, or of each column, of a plane.
import { rowMajorStrides, type Box } from '../../core/model/box';
import type { Numbers } from '../../core/tensor/elements';

/** A channel is a row or a column. Each takes 32 bytes. */
export const MAX_CHANNELS = 2 ** 21;
/** Between these a square neither overflows nor vanishes. */
const [MIN_SQUARED, MAX_SQUARED] = [1e-140, 1e140];

export type AxisStatistic = 'norm' | 'mean' | 'peak';

/** By channel, of its finite values. NaN for a channel that has none. */
export type AxisStats = Record<AxisStatistic, Float64Array>;

export class AxisSums {
  readonly #axis: number;
  readonly #start: number;
  readonly #counts: Float64Array;
  readonly #sums: Float64Array;
  readonly #squares: Float64Array;
  readonly #peaks: Float64Array;
  /** The norm of the values that cannot be squared. Only float64 has any. */
  #extremes: Float64Array | undefined;

  /** A channel for each of the box's positions along `axis`. */
  constructor({ start, size }: Box, axis: number) {
    this.#axis = axis;
    this.#start = start[axis];
    [this.#counts, this.#sums, this.#squares, this.#peaks] = [0, 0, 0, 0].map(() => new Float64Array(size[axis]));
  }

  /** `sources` is 1 for each cell that has a value. */
  add(band: Box, cells: Numbers, sources: Uint8Array): void {
    const [counts, sums, squares, peaks] = [this.#counts, this.#sums, this.#squares, this.#peaks];
    const run = rowMajorStrides(band.size)[this.#axis];
    const first = band.start[this.#axis] - this.#start;
    const end = first + band.size[this.#axis];
    for (let cell = 0, channel = first, left = run; cell < cells.length; cell++) {
      const value = cells[cell];
      if (sources[cell] === 1 && value - value === 0) {
        const size = Math.abs(value);
        counts[channel]++;
        sums[channel] += value;
        if (size > peaks[channel]) peaks[channel] = size;
        if (size > MIN_SQUARED && size < MAX_SQUARED) squares[channel] += size * size;
        else if (size > 0) this.#addExtreme(channel, size);
      }
      if (--left > 0) continue;
      left = run;
      if (++channel === end) channel = first;
    }
  }

  /** `counts` says how many finite values each channel has. */
  finish(): AxisStats & { counts: Float64Array } {
    const counts = this.#counts;
    const values = (of: (channel: number) => number): Float64Array =>
      counts.map((count, channel) => (count ? of(channel) : NaN));
    return {
      norm: values((channel) => Math.hypot(Math.sqrt(this.#squares[channel]), this.#extremes?.[channel] ?? 0)),
      mean: values((channel) => this.#sums[channel] / counts[channel]),
      peak: values((channel) => this.#peaks[channel]),
      counts,
    };
  }

  #addExtreme(channel: number, size: number): void {
    this.#extremes ??= new Float64Array(this.#counts.length);
    this.#extremes[channel] = Math.hypot(this.#extremes[channel], size);
  }
}

/** For each pixel along a margin, the least and the greatest value among its channels. NaN where it has none. */
export type Margin = Record<AxisStatistic, { low: Float64Array; high: Float64Array }>;

export function marginOf({ norm, mean, peak }: AxisStats, pixels: number): Margin {
  const pooled = (values: Float64Array): Margin[AxisStatistic] => {
    const [low, high] = [0, 0].map(() => new Float64Array(pixels).fill(NaN));
    values.forEach((value, channel) => {
      if (Number.isNaN(value)) return;
      const pixel = Math.floor((channel * pixels) / values.length);
      if (!(low[pixel] <= value)) low[pixel] = value;
      if (!(high[pixel] >= value)) high[pixel] = value;
    });
    return { low, high };
  };
  return { norm: pooled(norm), mean: pooled(mean), peak: pooled(peak) };
}

/** The `count` channels with the greatest values, or with a `sign` of -1 the least. Of equals, the first. */
export function leadingChannels(values: Float64Array, count: number, sign: 1 | -1): number[] {
  const best: number[] = [];
  values.forEach((value, channel) => {
    if (Number.isNaN(value) || (best.length === count && sign * value <= sign * values[best[count - 1]])) return;
    const place = best.findIndex((other) => sign * value > sign * values[other]);
    best.splice(place < 0 ? best.length : place, 0, channel);
    best.length = Math.min(best.length, count);
  });
  return best;
}
