import { binsFor } from '../../analysis/statistics/bins';
import type { Interval } from '../../analysis/statistics/distribution';
import { HistogramCounter, type Histogram } from '../../analysis/statistics/histogram';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { isIntegral } from '../../core/model/dtype';
import { storedBytes } from '../../core/model/tensor';
import { numericBytes, toNumbers } from '../../core/tensor/elements';
import { inFileOrder, streamUnordered } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import { storedBytesOf } from '../scan/scan-tensor';

interface Binning {
  /** How many values the default number of bins should suit. */
  count?: number;
  integral?: boolean;
  bins?: number;
}

/** Counts every readable value anew, so the counts are exact at any zoom. */
export async function histogramOf(
  { tensor }: Pick<Entry, 'tensor'>,
  range: Interval,
  job: Job,
  { count = volume(tensor.shape), integral = isIntegral(tensor.dtype), bins }: Binning = {},
): Promise<Histogram> {
  const counter = new HistogramCounter(range, bins ?? binsFor(count, range, integral), integral);
  job.expect(storedBytes(tensor));
  for (const slice of inFileOrder(tensor.slices)) {
    const data = await (slice.fault ? slice.open().catch(() => undefined) : slice.open());
    if (!data) continue;
    for await (const elements of streamUnordered(tensor, slice, data)) {
      counter.addAll(toNumbers(tensor.dtype, numericBytes(elements)));
      await job.step(storedBytesOf(tensor, slice, elements));
    }
  }
  return counter.histogram;
}
