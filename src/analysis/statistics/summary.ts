import { bytesOf, isIntegral, type DType } from '../../core/model/dtype';
import { QUANTILES } from '../../core/model/quantiles';
import { toNumbers } from '../../core/tensor/elements';
import type { Accumulated, RunningStats } from './accumulator';
import type { Distribution, Interval } from './distribution';
import { HistogramCounter } from './histogram';
import { outliersOf, type Outliers } from './outliers';
import { coarseRange, Refinement } from './refine';
import { SectionAccumulator, type AccumulatorOptions } from './sections';
import { SKETCH_BINS, sketchOf, type Sketch } from '../../core/model/sketch';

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
  /** Over `range`. */
  sketch: Sketch;
  quantiles: number[];
  exactQuantiles: boolean;
  outliers?: Outliers;
  /** Some value other than zero is at most this far from it, and none is much nearer. */
  smallest?: number;
}

/** Gives all of a tensor's elements, in any order. It is called again for the rare tensor that needs a second look. */
export type Pass = (again: boolean) => AsyncIterable<Uint8Array>;

export async function summarize(
  dtype: DType,
  count: number,
  pass: Pass,
  options?: AccumulatorOptions,
): Promise<Summary> {
  const accumulator = new SectionAccumulator(dtype, count, options);
  for await (const elements of pass(false)) accumulator.add(elements);
  return summaryOf(dtype, accumulator.finish(), pass);
}

/** Of no more values than a scan sorts, which never need a second look. */
export function summarizeFew(dtype: DType, elements: Uint8Array, channels?: AccumulatorOptions['channels']): Summary {
  const accumulator = new SectionAccumulator(dtype, elements.length / bytesOf(dtype), { channels });
  accumulator.add(elements);
  const all = accumulator.finish();
  return summaryWith(dtype, all, all.distribution);
}

export async function summaryOf(dtype: DType, all: Accumulated, pass: Pass): Promise<Summary> {
  const { distribution } = all;
  return summaryWith(dtype, all, distribution.exact ? distribution : await refined(distribution, dtype, pass));
}

function summaryWith(dtype: DType, { stats: running, extremes }: Accumulated, distribution: Distribution): Summary {
  const stats = toStats(running, extremes);
  return distribution.total === 0 ? { stats } : { stats, spread: toSpread(distribution, running, isIntegral(dtype)) };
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

function toStats(
  { nan, posInf, negInf, zeros, min, max, moments }: RunningStats,
  extremes: Accumulated['extremes'],
): Stats {
  const count = moments.count + nan + posInf + negInf;
  if (moments.count === 0) return { count, nan, posInf, negInf, zeros, min: null, max: null, mean: null, std: null };
  const [low, high] = extremes ? [String(extremes.min), String(extremes.max)] : [min, max];
  return { count, nan, posInf, negInf, zeros, min: low, max: high, mean: moments.mean, std: moments.std };
}

function toSpread(distribution: Distribution, { min, max }: RunningStats, integral: boolean): Spread {
  const range = rangeWorthDrawing(distribution, min, max);
  const counter = new HistogramCounter(range, SKETCH_BINS, integral);
  counter.addDistribution(distribution);
  return {
    range,
    sketch: sketchOf(counter.histogram.counts),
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
  const low = lows[distribution.groupAt(tail)];
  const high = highs[distribution.groupAt(total - 1 - tail)];
  const reach = 3 * (high - low);
  if (reach === 0) return [min, max];
  let first = 0;
  let last = highs.length - 1;
  while (lows[first] < low - reach) first++;
  while (highs[last] > high + reach) last--;
  return [lows[first], highs[last]];
}
