import type { Interval } from '../../analysis/statistics/distribution';
import type { Histogram } from '../../analysis/statistics/histogram';
import { volume } from '../../core/model/box';
import { isIntegral } from '../../core/model/dtype';
import type { Job } from '../../core/io/job';
import { histogramOf } from '../../api/values/histogram';
import { aligned, type Pair } from '../../api/compare/pair';

/** Both sides' histograms over the same bins. Without a range, over all that is worth drawing of either. */
export async function histogramsOfPair(
  pair: Pair,
  range: Interval | undefined,
  job: Job,
): Promise<{ a: Histogram; b: Histogram } | undefined> {
  const [a, b] = (['a', 'b'] as const).map((side) => {
    const [stored, form] = [pair[side].summary?.spread?.range, pair.forms?.[side]];
    const shift = form?.kind === 'shift' ? form.by : 0;
    return { tensor: form ? aligned(pair, side) : pair[side].tensor, range: stored?.map((end) => end + shift) };
  });
  if (!a.range || !b.range) return undefined;
  range ??= [Math.min(a.range[0], b.range[0]), Math.max(a.range[1], b.range[1])];
  const binning = { count: volume(b.tensor.shape), integral: [a, b].every(({ tensor }) => isIntegral(tensor.dtype)) };
  return { a: await histogramOf(a, range, job, binning), b: await histogramOf(b, range, job, binning) };
}
