import { differenceOf, type Difference } from '../../analysis/comparison/difference';
import { greatestMagnitude } from '../../core/model/magnitude';
import { volume } from '../../core/model/box';
import type { Job } from '../../core/io/job';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import { toProblem, type Problem } from '../../core/model/problem';
import { storedBytes, type Tensor } from '../../core/model/tensor';

type Side = Pick<Entry, 'tensor' | 'summary'>;

export function pairBytes(a: Side, b: Side): number {
  return storedBytes(a.tensor) + storedBytes(b.tensor);
}

/** The largest magnitude in either, by which sums are scaled so that they cannot overflow. */
export function pairMagnitude(a: Side, b: Side): number {
  return Math.max(...[a, b].map(({ summary }) => (summary && greatestMagnitude(summary.stats)) ?? 0));
}

/** For two whole, scanned tensors of one shape, however each is sliced. */
export function compareEntries(a: Side, b: Side, job: Job): Promise<Difference> {
  return compareTensors(a.tensor, b.tensor, pairMagnitude(a, b), job);
}

/** `tensors` has the two of each pair in turn. It gives each pair's difference, or why that could not be read. */
export async function compareBatch(
  tensors: Tensor[],
  magnitudes: number[],
  job: Job,
): Promise<(Difference | Problem)[]> {
  const results: (Difference | Problem)[] = [];
  for (const [index, magnitude] of magnitudes.entries()) {
    const [a, b] = tensors.slice(2 * index, 2 * index + 2);
    const explain = (thrown: unknown): Problem => toProblem(thrown, `Tensor "${b.name}"`);
    results.push(await compareTensors(a, b, magnitude, job).catch(explain));
  }
  return results;
}

async function compareTensors(a: Tensor, b: Tensor, magnitude: number, job: Job): Promise<Difference> {
  const bytesAnElement = (storedBytes(a) + storedBytes(b)) / (volume(a.shape) || 1);
  const [left, right] = [a, b].map((tensor) => ({ dtype: tensor.dtype, runs: streamRowMajor(tensor, undefined, job) }));
  return differenceOf(left, right, magnitude, (count) => job.step(count * bytesAnElement));
}
