// What one thread does with its part of a scan.
import { PairWatcher } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import type { Tensor } from '../../core/model/tensor';
import { isAbort, toProblem } from '../../core/model/problem';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
import type { Subject } from '../open/entry';
import type { FileOrigin } from '../open/origin';
import { scanTensor, type TensorScan } from './scan-tensor';
import { scanSmallRun } from './small-tensors';
import type { Share, ShareScan } from './shared-tensor';
import { storedBytes } from '../../core/model/tensor';

/** What a scan needs of an inspection. */
interface Side {
  found: { name: string };
  origin: Pick<FileOrigin, 'confirmUnchanged'>;
}

/** `partners` are of another checkpoint, and are compared in the same pass with the tensors at those places of the batch. */
export async function scanBatch(
  side: Side,
  batch: Subject[],
  job: Job,
  baseline?: { side: Side; byPlace: Map<number, Subject> },
): Promise<TensorScan[]> {
  const results = await confirmed(side, batch, async (place) => {
    const { tensor, partOf } = batch[place];
    const partner = baseline?.byPlace.get(place);
    if (partner) return [await scanAgainst(partner.tensor, tensor, job)];
    const small = baseline ? [] : await scanSmallRun(batch, place, job);
    return small.length > 0 ? small : [await scanTensor(tensor, job, { packed: partOf !== undefined })];
  });
  try {
    await baseline?.side.origin.confirmUnchanged();
  } catch {
    // Comparing them afterwards meets the change again, and reports it.
    for (const result of results) result.difference = undefined;
  }
  return results;
}

/** A share of a file that changed meanwhile has failed. */
export async function scanConfirmedShare(side: Side, subject: Subject, share: Share, job: Job): Promise<ShareScan> {
  const { scanShareOf } = await import('./shared-tensor');
  const result = await scanShareOf(subject, share, job);
  return side.origin.confirmUnchanged().then(
    () => result,
    () => ({ failed: true }),
  );
}

/** If a file changed meanwhile, none of it is trusted. */
export function scanEntries(
  side: Side,
  batch: Subject[],
  scanOne: (entry: Subject) => Promise<TensorScan>,
): Promise<TensorScan[]> {
  return confirmed(side, batch, async (place) => [await scanOne(batch[place])]);
}

/** `scanFrom` scans one or more, from a place in the batch on. */
async function confirmed(
  side: Side,
  batch: Subject[],
  scanFrom: (place: number) => Promise<TensorScan[]>,
): Promise<TensorScan[]> {
  const results: TensorScan[] = [];
  while (results.length < batch.length) results.push(...(await scanFrom(results.length)));
  try {
    await side.origin.confirmUnchanged();
    return results;
  } catch (thrown) {
    const fault = toProblem(thrown, side.found.name);
    return batch.map(({ tensor }) => ({ faults: tensor.slices.map((_, index) => [index, fault]) }));
  }
}

/** The job already expects the bytes of both. A pair that meets trouble is left to be compared afterwards. */
async function scanAgainst(a: Tensor, b: Tensor, job: Job): Promise<TensorScan> {
  try {
    if (await isStoredRowMajor(b)) {
      const watcher = new PairWatcher({ dtype: a.dtype, runs: streamRowMajor(a, undefined, job) }, b.dtype, 1);
      const scan = await scanTensor(b, job, { watch: (runs) => watcher.watch(runs) });
      await job.step(storedBytes(a));
      return { ...scan, difference: watcher.difference };
    }
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
  }
  job.expect(storedBytes(b));
  return scanTensor(b, job);
}
