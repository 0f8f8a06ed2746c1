import type { Numbers } from '../../core/tensor/elements';
import { mergeMoments, momentsOfSums, type Moments } from './moments';
import type { RunningStats } from './accumulator';

/** Sums are taken over blocks of this many values and then merged, which bounds their rounding error. */
export const BLOCK = 2 ** 14;

/** Adds values to the running stats. */
export function accumulate(values: Numbers, stats: RunningStats): void {
  for (let start = 0; start < values.length; start += BLOCK)
    accumulateBlock(values.subarray(start, start + BLOCK), stats);
}

function accumulateBlock(values: Numbers, stats: RunningStats): void {
  const shift = firstFinite(values);
  // Declared one by one: numbers that come out of an array pattern stay boxed, which slows the loop severalfold.
  let sum = 0;
  let squares = 0;
  let zeros = 0;
  let skipped = 0;
  let min = Infinity;
  let max = -Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value - value === 0) {
      const offset = value - shift;
      sum += offset;
      squares += offset * offset;
      if (value < min) min = value;
      if (value > max) max = value;
      if (value === 0) zeros++;
    } else {
      skipped++;
      if (value > 0) stats.posInf++;
      else if (value < 0) stats.negInf++;
      else stats.nan++;
    }
  }
  const count = values.length - skipped;
  const size = Math.max(-min, max);
  const squaresFit = count === 0 || size === 0 || (size > 1e-120 && size < 1e150);
  const moments = squaresFit ? momentsOfSums(count, shift, sum, squares) : scaledMoments(values, shift, size);
  addBlock(stats, moments, zeros, min, max);
}

function firstFinite(values: Numbers): number {
  for (let i = 0; i < values.length; i++) if (Number.isFinite(values[i])) return values[i];
  return 0;
}

function addBlock(stats: RunningStats, moments: Moments, zeros: number, min: number, max: number): void {
  stats.moments = mergeMoments(stats.moments, moments);
  stats.zeros += zeros;
  stats.min = Math.min(stats.min, min);
  stats.max = Math.max(stats.max, max);
}

/** For float64 values whose squares would overflow or vanish. Scaling by a power of two loses nothing. */
function scaledMoments(values: Numbers, shift: number, size: number): Moments {
  const scale = 2 ** Math.min(1023, Math.floor(Math.log2(size)));
  let [count, sum, squares] = [0, 0, 0];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    const offset = value / scale - shift / scale;
    count++;
    sum += offset;
    squares += offset * offset;
  }
  const { mean, std } = momentsOfSums(count, shift / scale, sum, squares);
  return { count, mean: mean * scale, std: std * scale };
}
