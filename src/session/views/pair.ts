import type { Interval } from '../../analysis/statistics/distribution';
import type { Histogram } from '../../analysis/statistics/histogram';
import { volume } from '../../core/model/box';
import { isIntegral } from '../../core/model/dtype';
import type { Job } from '../../core/io/job';
import { histogramOf } from '../../api/values/histogram';
import type { Pair } from '../../api/compare/pair';

/** Both sides' histograms over the same bins. Without a range, over all that is worth drawing of either. */
export async function histogramsOfPair(
  { a, b }: Pair,
  range: Interval | undefined,
  job: Job,
): Promise<{ a: Histogram; b: Histogram } | undefined> {
  const [first, second] = [a.summary?.spread?.range, b.summary?.spread?.range];
  if (!first || !second) return undefined;
  range ??= [Math.min(first[0], second[0]), Math.max(first[1], second[1])];
  const binning = { count: volume(b.tensor.shape), integral: [a, b].every(({ tensor }) => isIntegral(tensor.dtype)) };
  return { a: await histogramOf(a, range, job, binning), b: await histogramOf(b, range, job, binning) };
}
