import { sumOf } from '../core/collections';
import type { Job } from '../core/job';
import { isAbort, toProblem } from '../core/problem';
import { entriesInFileOrder, isScannable, type Entry, type Inspection } from './inspection';
import type { ScanHelper } from './platform';
import { scanTensor, storedBytes, type TensorScan } from './scan-tensor';
import { Shares } from './scan-shares';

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
  const batches = batchesOf(pending);
  // A helper would have to walk all the records again before it could find their tensors.
  const count = records ? 0 : Math.max(0, Math.min(helpers.most, batches.length - 1));
  const started = Array.from({ length: count }, () => helpers.start());
  const shares = new Shares(batches, count + 1);
  job.onControl = (state) => started.forEach((helper) => helper.control(state));

  const drain = async (thread: number, scanBatch: (batch: Entry[]) => Promise<TensorScan[]>): Promise<void> => {
    for (let next = shares.take(thread); next; next = shares.take(thread)) {
      const batch = next.filter((entry) => !entry.scanned);
      job.progress.done += sumOf(next, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
      for (const entry of batch) entry.takenBy = job;
      try {
        (await scanBatch(batch)).forEach((result, index) => inspection.addScan(batch[index], result));
      } finally {
        for (const entry of batch) entry.takenBy = undefined;
      }
    }
  };
  const here = (batch: Entry[]): Promise<TensorScan[]> =>
    scanEntries(inspection, batch, ({ tensor }) => scanTensor(tensor, job));
  const by = (helper: ScanHelper) => (batch: Entry[]) =>
    helper
      .scan(
        batch.map(({ id }) => id),
        (amount) => void job.step(amount).catch(() => {}),
      )
      .catch((thrown: unknown) => (isAbort(thrown) ? Promise.reject(thrown as Error) : here(batch)));
  try {
    await Promise.all([drain(0, here), ...started.map((helper, index) => drain(index + 1, by(helper)))]);
  } finally {
    for (const helper of started) helper.close();
  }
}

/** Scans on this thread. If a file changed meanwhile, none of it is trusted. */
export async function scanEntries(
  inspection: Inspection,
  batch: Entry[],
  scanOne: (entry: Entry) => Promise<TensorScan>,
): Promise<TensorScan[]> {
  const results: TensorScan[] = [];
  for (const entry of batch) results.push(await scanOne(entry));
  try {
    await inspection.fileSet.confirmUnchanged();
    return results;
  } catch (thrown) {
    const fault = toProblem(thrown, inspection.found.name);
    return batch.map(({ tensor }) => ({ faults: tensor.slices.map((_, index) => [index, fault]) }));
  }
}

/** Runs of tensors that follow one another in their files. */
export function batchesOf(entries: Entry[]): Entry[][] {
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
