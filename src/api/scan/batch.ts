// What one thread does with its part of a scan.
import { PairWatcher } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import type { Tensor } from '../../core/model/tensor';
import { isAbort, toProblem } from '../../core/model/problem';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import { scanTensor, type TensorScan } from './scan-tensor';
import { scanShareOf, type Share, type ShareScan } from './shared-tensor';
import { storedBytes } from '../../core/model/tensor';

/** A tensor to scan, and any tensor of another checkpoint to compare it with in the same pass. Both are ids. */
export type ScanTask = [tensor: number, partner?: number];

export async function scanBatch(
  inspection: Inspection,
  other: Inspection | undefined,
  tasks: ScanTask[],
  job: Job,
): Promise<TensorScan[]> {
  const batch = tasks.map(([id]) => inspection.all[id]);
  const results = await scanEntries(inspection, batch, ({ tensor, partOf }, index) => {
    const partner = tasks[index][1];
    return other && partner !== undefined
      ? scanAgainst(other.all[partner].tensor, tensor, job)
      : scanTensor(tensor, job, { packed: partOf !== undefined });
  });
  try {
    await other?.origin.confirmUnchanged();
  } catch {
    // Comparing them afterwards meets the change again, and reports it.
    for (const result of results) result.difference = undefined;
  }
  return results;
}

/** A share of a file that changed meanwhile has failed. */
export async function scanConfirmedShare(
  inspection: Inspection,
  id: number,
  share: Share,
  job: Job,
): Promise<ShareScan> {
  const result = await scanShareOf(inspection.all[id], share, job);
  return inspection.origin.confirmUnchanged().then(
    () => result,
    () => ({ failed: true }),
  );
}

/** If a file changed meanwhile, none of it is trusted. */
export async function scanEntries(
  inspection: Inspection,
  batch: Entry[],
  scanOne: (entry: Entry, index: number) => Promise<TensorScan>,
): Promise<TensorScan[]> {
  const results: TensorScan[] = [];
  for (const entry of batch) results.push(await scanOne(entry, results.length));
  try {
    await inspection.origin.confirmUnchanged();
    return results;
  } catch (thrown) {
    const fault = toProblem(thrown, inspection.found.name);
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
