// The norm, mean and greatest magnitude of each row, or of each column, of a plane.
import { rowMajorStrides, type Box } from '../../core/model/box';
import type { Numbers } from '../../core/tensor/elements';

/** Each line takes 32 bytes. */
export const MAX_LINES = 2 ** 21;
/** Between these a square neither overflows nor vanishes. */
const [MIN_SQUARED, MAX_SQUARED] = [1e-140, 1e140];

export type AxisStatistic = 'norm' | 'mean' | 'peak';

/** By line, of its finite values. NaN for a line that has none. */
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

  /** A line for each of the box's positions along `axis`. */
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
    for (let cell = 0, line = first, left = run; cell < cells.length; cell++) {
      const value = cells[cell];
      if (sources[cell] === 1 && value - value === 0) {
        const size = Math.abs(value);
        counts[line]++;
        sums[line] += value;
        if (size > peaks[line]) peaks[line] = size;
        if (size > MIN_SQUARED && size < MAX_SQUARED) squares[line] += size * size;
        else if (size > 0) this.#addExtreme(line, size);
      }
      if (--left > 0) continue;
      left = run;
      if (++line === end) line = first;
    }
  }

  /** `counts` says how many values each line's figures are of. */
  finish(): AxisStats & { counts: Float64Array } {
    const counts = this.#counts;
    const figures = (of: (line: number) => number): Float64Array =>
      counts.map((count, line) => (count ? of(line) : NaN));
    return {
      norm: figures((line) => Math.hypot(Math.sqrt(this.#squares[line]), this.#extremes?.[line] ?? 0)),
      mean: figures((line) => this.#sums[line] / counts[line]),
      peak: figures((line) => this.#peaks[line]),
      counts,
    };
  }

  #addExtreme(line: number, size: number): void {
    this.#extremes ??= new Float64Array(this.#counts.length);
    this.#extremes[line] = Math.hypot(this.#extremes[line], size);
  }
}

/** For each pixel along a margin, the least and the greatest figure among its lines. NaN where it has none. */
export type Margin = Record<AxisStatistic, { low: Float64Array; high: Float64Array }>;

export function marginOf({ norm, mean, peak }: AxisStats, pixels: number): Margin {
  const pooled = (figures: Float64Array): Margin[AxisStatistic] => {
    const [low, high] = [0, 0].map(() => new Float64Array(pixels).fill(NaN));
    figures.forEach((value, line) => {
      if (Number.isNaN(value)) return;
      const pixel = Math.floor((line * pixels) / figures.length);
      if (!(low[pixel] <= value)) low[pixel] = value;
      if (!(high[pixel] >= value)) high[pixel] = value;
    });
    return { low, high };
  };
  return { norm: pooled(norm), mean: pooled(mean), peak: pooled(peak) };
}

/** The `count` lines with the greatest figures, or with a `sign` of -1 the least. Of equals, the first. */
export function leadingLines(figures: Float64Array, count: number, sign: 1 | -1): number[] {
  const best: number[] = [];
  figures.forEach((value, line) => {
    if (Number.isNaN(value) || (best.length === count && sign * value <= sign * figures[best[count - 1]])) return;
    const place = best.findIndex((other) => sign * value > sign * figures[other]);
    best.splice(place < 0 ? best.length : place, 0, line);
    best.length = Math.min(best.length, count);
  });
  return best;
}
