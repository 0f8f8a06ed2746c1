import { sumOf } from '../core/collections';
import type { Job } from '../core/job';
import { isAbort, toProblem } from '../core/problem';
import { entriesInFileOrder, isScannable, type Entry, type Inspection } from './inspection';
import type { ScanHelper } from './platform';
import { scanTensor, storedBytes, type TensorScan } from './scan-tensor';

/** Long enough to read at full speed, and short enough that the table fills steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;

export interface Helpers {
  most: number;
  start(): ScanHelper;
}

/** Scans what is not yet scanned, so a cancelled scan can be taken up again. */
export async function scan(inspection: Inspection, helpers: Helpers, job: Job): Promise<void> {
  await job.step();
  const { records } = inspection.checkpoint;
  if (records && inspection.recordsPending) {
    try {
      const discoveries = await records.index(job);
      await inspection.fileSet.confirmUnchanged();
      inspection.addDiscoveries(discoveries);
    } catch (thrown) {
      return inspection.addProblem(toProblem(thrown, records.file));
    }
  }
  const pending = inspection.entries.filter((entry) => !entry.scanned && isScannable(entry));
  job.expect(sumOf(pending, ({ tensor }) => storedBytes(tensor)));
  const queue = batchesOf(pending);
  // A helper would have to walk all the records again before it could find their tensors.
  const count = records ? 0 : Math.max(0, Math.min(helpers.most, queue.length - 1));
  const started = Array.from({ length: count }, () => helpers.start());
  job.onControl = (state) => started.forEach((helper) => helper.control(state));

  const drain = async (scanBatch: (batch: Entry[]) => Promise<TensorScan[]>): Promise<void> => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const batch = next.filter((entry) => !entry.scanned);
      job.progress.done += sumOf(next, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
      (await scanBatch(batch)).forEach((result, index) => inspection.addScan(batch[index], result));
    }
  };
  const here = (batch: Entry[]): Promise<TensorScan[]> => scanEntries(inspection, batch, job);
  const by = (helper: ScanHelper) => (batch: Entry[]) =>
    helper
      .scan(
        batch.map(({ id }) => id),
        (amount) => void job.step(amount).catch(() => {}),
      )
      .catch((thrown: unknown) => (isAbort(thrown) ? Promise.reject(thrown as Error) : here(batch)));
  try {
    await Promise.all([drain(here), ...started.map((helper) => drain(by(helper)))]);
  } finally {
    for (const helper of started) helper.close();
  }
}

/** Scans on this thread. If a file changed meanwhile, none of it is trusted. */
export async function scanEntries(
  inspection: Inspection,
  batch: Entry[],
  job: Job,
  mostSorted?: number,
): Promise<TensorScan[]> {
  const results: TensorScan[] = [];
  for (const { tensor } of batch) results.push(await scanTensor(tensor, job, mostSorted));
  try {
    await inspection.fileSet.confirmUnchanged();
    return results;
  } catch (thrown) {
    const fault = toProblem(thrown, inspection.found.name);
    return batch.map(({ tensor }) => ({ faults: tensor.slices.map((_, index) => [index, fault]) }));
  }
}

/** Runs of tensors that follow one another in their files. */
function batchesOf(entries: Entry[]): Entry[][] {
  const batches: Entry[][] = [];
  let cost = Infinity;
  for (const entry of entriesInFileOrder(entries)) {
    if (cost >= BATCH_BYTES) {
      batches.push([]);
      cost = 0;
    }
    batches[batches.length - 1].push(entry);
    cost += Math.max(storedBytes(entry.tensor), TENSOR_BYTES);
  }
  return batches;
}
