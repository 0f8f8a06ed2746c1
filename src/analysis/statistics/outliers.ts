import type { Distribution, Interval } from './distribution';

/** Below this many values, the rest is too few to stand out from. */
const MIN_VALUES = 32;
const FEW = { share: 0.001, min: 3 };
/** How many times further from the median than all the rest an outlier is. Long tails have no such gap. */
const GAP = 20;

export interface Outliers {
  count: number;
  /** The outliers are the values outside this range. */
  fence: Interval;
  /** How far the rest reaches from the median. */
  reach: number;
}

/** Walks in from both ends, furthest value first, looking for a gap between a few values and all the others. */
export function outliersOf(distribution: Distribution): Outliers | undefined {
  const { lows, highs, total } = distribution;
  if (total < MIN_VALUES) return undefined;
  const median = distribution.quantile(0.5);
  const max = Math.max(FEW.min, total * FEW.share);
  let found: Outliers | undefined;
  let nearest = Infinity;
  for (let first = 0, last = lows.length - 1, count = 0; first < last && count <= max;) {
    const below = median - lows[first];
    const above = highs[last] - median;
    const reach = Math.max(below, above);
    if (count > 0 && reach > 0 && nearest >= GAP * reach)
      found = { count, reach, fence: [median - 2 * reach, median + 2 * reach] };
    nearest = Math.min(nearest, below > above ? median - highs[first] : lows[last] - median);
    count += distribution.countOf(below > above ? first++ : last--);
  }
  return found;
}
