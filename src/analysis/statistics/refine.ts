import type { Numbers } from '../../core/tensor/elements';
import { DistributionBuilder, type Distribution, type Interval } from './distribution';
import { HistogramCounter } from './histogram';

/** The share of values at each end that does not count as the bulk. */
const TAIL = 0.001;
/** Fewer groups than this across the bulk are too coarse to draw. */
const ENOUGH_GROUPS = 64;
const FINE_BINS = 4096;

/** The groups that hold all but the tails. */
function bulkGroups(distribution: Distribution): [first: number, last: number] {
  const tail = Math.floor(distribution.total * TAIL);
  return [distribution.groupAt(tail), distribution.groupAt(distribution.total - 1 - tail)];
}

/** Where a second look is needed, if anywhere. Values within 1±0.001 fall in only two groups of the first. */
export function coarseRange(distribution: Distribution): Interval | undefined {
  if (distribution.exact) return undefined;
  const { lows, highs } = distribution;
  const [first, last] = bulkGroups(distribution);
  const range: Interval = [lows[first], highs[last]];
  let widest = 0;
  for (let group = first; group <= last; group++) widest = Math.max(widest, highs[group] - lows[group]);
  return widest * ENOUGH_GROUPS > range[1] - range[0] ? range : undefined;
}

/** Replaces the groups in a range with fine ones, from another pass over the values. */
export class Refinement {
  readonly #range: Interval;
  readonly #counter: HistogramCounter;
  /** For each bin, with the values below the range first and those above it last. */
  readonly #counts = new Float64Array(FINE_BINS + 2);
  readonly #lows = new Float64Array(FINE_BINS + 2).fill(Infinity);
  readonly #highs = new Float64Array(FINE_BINS + 2).fill(-Infinity);

  constructor(range: Interval) {
    this.#range = range;
    this.#counter = new HistogramCounter(range, FINE_BINS, false);
  }

  add(values: Numbers): void {
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (!Number.isFinite(value)) continue;
      const bin = value > this.#range[1] ? FINE_BINS + 1 : this.#counter.binOf(value) + 1;
      this.#counts[bin]++;
      if (value < this.#lows[bin]) this.#lows[bin] = value;
      if (value > this.#highs[bin]) this.#highs[bin] = value;
    }
  }

  applyTo(coarse: Distribution): Distribution {
    const fine = new DistributionBuilder(coarse.lows.length + FINE_BINS + 1);
    // The groups outside the range are kept by rank, since one on its edge may have lost values to it.
    const keepRanks = (from: number, to: number): void => {
      let rank = 0;
      coarse.lows.forEach((low, group) => {
        const count = coarse.countOf(group);
        const kept = Math.min(to, rank + count) - Math.max(from, rank);
        if (kept > 0) fine.add(low, coarse.highs[group], kept);
        rank += count;
      });
    };
    keepRanks(0, this.#counts[0]);
    for (let bin = 1; bin <= FINE_BINS; bin++) {
      if (this.#counts[bin] > 0) fine.add(this.#lows[bin], this.#highs[bin], this.#counts[bin]);
    }
    keepRanks(coarse.total - this.#counts[FINE_BINS + 1], coarse.total);
    return fine.build();
  }
}
