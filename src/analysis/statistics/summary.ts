import { bytesOf, isIntegral, kindOf, type DType } from '../../core/model/dtype';
import { toNumbers, viewAs } from '../../core/tensor/elements';
import { isNarrow } from '../../core/tensor/narrow-types';
import { QUANTILES } from '../../core/model/quantiles';
import type { Distribution, Interval } from './distribution';
import { HistogramCounter } from './histogram';
import { binningAccumulator } from './binning-accumulator';
import type { MagnitudeSums } from './magnitude-sums';
import { SortingAccumulator } from './sorting-accumulator';
import { outliersOf, type Outliers } from './outliers';
import { PatternAccumulator } from './pattern-accumulator';
import { coarseRange, Refinement } from './refine';
import type { Figures, Accumulator } from './accumulator';

const SKETCH_BINS = 32;
/** Up to here, sorting the values is quicker than going through a table of counters. */
const SORTED_IN_SCAN = 2048;
const MAX_REFINEMENTS = 3;

/** `min`, `max`, `mean` and `std` are of the finite values, and null without any. 64-bit extremes are decimal strings. */
export interface Stats {
  count: number;
  nan: number;
  posInf: number;
  negInf: number;
  zeros: number;
  min: number | string | null;
  max: number | string | null;
  mean: number | null;
  std: number | null;
}

/** All that is kept of a tensor's values. */
export interface Summary {
  stats: Stats;
  /** Absent if no value is finite. */
  spread?: Spread;
}

export interface Spread {
  /** The range worth drawing: from min to max, less any outliers that would squeeze the rest into a bin or two. */
  range: Interval;
  /** A small histogram over `range`. Its counts are close, not exact. */
  sketch: number[];
  quantiles: number[];
  exactQuantiles: boolean;
  outliers?: Outliers;
  /** Some value other than zero is at most this far from it, and none is much nearer. */
  smallest?: number;
}

/** Gives all of a tensor's elements, in any order. It is called again for the rare tensor that needs a second look. */
export type Pass = (again: boolean) => AsyncIterable<Uint8Array>;

interface Options {
  /** Up to this many values are sorted, which makes their quantiles exact. */
  maxSorted?: number;
  /** Is shown the elements of the first pass. */
  lines?: MagnitudeSums;
}

export async function summarize(
  dtype: DType,
  count: number,
  pass: Pass,
  { maxSorted = SORTED_IN_SCAN, lines }: Options = {},
): Promise<Summary> {
  const accumulator = startAccumulator(dtype, count, maxSorted);
  const extremes = kindOf(dtype) === 'int' && bytesOf(dtype) === 8 ? new WideExtremes(dtype) : undefined;
  for await (const elements of pass(false)) {
    accumulator.add(elements, lines);
    extremes?.add(elements);
  }
  lines?.endSlice();
  const { figures, distribution } = accumulator.finish();
  const stats = toStats(figures, extremes);
  if (distribution.total === 0) return { stats };
  const fine = distribution.exact ? distribution : await refined(distribution, dtype, pass);
  return { stats, spread: toSpread(fine, figures, isIntegral(dtype)) };
}

function startAccumulator(dtype: DType, count: number, maxSorted: number): Accumulator {
  if (isNarrow(dtype) && count > SORTED_IN_SCAN) return new PatternAccumulator(dtype);
  return count <= maxSorted ? new SortingAccumulator(dtype, count) : binningAccumulator(dtype);
}

async function refined(distribution: Distribution, dtype: DType, pass: Pass): Promise<Distribution> {
  for (let round = 0; round < MAX_REFINEMENTS; round++) {
    const range = coarseRange(distribution);
    if (!range) break;
    const refinement = new Refinement(range);
    for await (const elements of pass(true)) refinement.add(toNumbers(dtype, elements));
    distribution = refinement.applyTo(distribution);
  }
  return distribution;
}

function toStats({ nan, posInf, negInf, zeros, min, max, moments }: Figures, extremes?: WideExtremes): Stats {
  const count = moments.count + nan + posInf + negInf;
  if (moments.count === 0) return { count, nan, posInf, negInf, zeros, min: null, max: null, mean: null, std: null };
  const [low, high] = extremes ? [String(extremes.min), String(extremes.max)] : [min, max];
  return { count, nan, posInf, negInf, zeros, min: low, max: high, mean: moments.mean, std: moments.std };
}

function toSpread(distribution: Distribution, { min, max }: Figures, integral: boolean): Spread {
  const range = rangeWorthDrawing(distribution, min, max);
  const counter = new HistogramCounter(range, SKETCH_BINS, integral);
  counter.addDistribution(distribution);
  return {
    range,
    sketch: counter.histogram.counts,
    quantiles: QUANTILES.map((fraction) => distribution.quantile(fraction)),
    exactQuantiles: distribution.exact,
    outliers: integral ? undefined : outliersOf(distribution),
    smallest: distribution.smallestMagnitude(),
  };
}

/** Leaves out the values that lie more than a few widths of the bulk away from it. */
function rangeWorthDrawing(distribution: Distribution, min: number, max: number): Interval {
  const { lows, highs, total } = distribution;
  if (total < 16) return [min, max];
  const tail = Math.ceil(total * 0.005);
  const [low, high] = [lows[distribution.groupAt(tail)], highs[distribution.groupAt(total - 1 - tail)]];
  const reach = 3 * (high - low);
  if (reach === 0) return [min, max];
  let [first, last] = [0, highs.length - 1];
  while (lows[first] < low - reach) first++;
  while (highs[last] > high + reach) last--;
  return [lows[first], highs[last]];
}

/** The exact extremes of 64-bit integers, which a float64 would round. */
class WideExtremes {
  min = 2n ** 64n;
  max = -(2n ** 64n);
  readonly #dtype: DType;

  constructor(dtype: DType) {
    this.#dtype = dtype;
  }

  add(elements: Uint8Array): void {
    const values = this.#dtype === 'int64' ? viewAs(BigInt64Array, elements) : viewAs(BigUint64Array, elements);
    for (const value of values) {
      if (value < this.min) this.min = value;
      if (value > this.max) this.max = value;
    }
  }
}
