import { differenceOf, type Difference } from '../../analysis/comparison/difference';
import { greatestMagnitude } from '../../core/model/magnitude';
import { volume } from '../../core/model/box';
import type { Job } from '../../core/io/job';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import { storedBytes } from '../../core/model/tensor';

type Side = Pick<Entry, 'tensor' | 'summary'>;

export function pairBytes(a: Side, b: Side): number {
  return storedBytes(a.tensor) + storedBytes(b.tensor);
}

/** For two whole, scanned tensors of one shape, however each is sliced. */
export function compareEntries(a: Side, b: Side, job: Job): Promise<Difference> {
  const size = Math.max(...[a, b].map(({ summary }) => (summary && greatestMagnitude(summary.stats)) ?? 0));
  const bytesAnElement = pairBytes(a, b) / (volume(a.tensor.shape) || 1);
  const [left, right] = [a, b].map(({ tensor }) => ({
    dtype: tensor.dtype,
    runs: streamRowMajor(tensor, undefined, job),
  }));
  return differenceOf(left, right, size, (count) => job.step(count * bytesAnElement));
}
