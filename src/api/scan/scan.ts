import type { Difference } from '../../analysis/comparison/difference';
import { indices, sumOf } from '../../core/collections';
import type { Job, Progress } from '../../core/io/job';
import { isAbort, toProblem } from '../../core/model/problem';
import { entriesInFileOrder, isScannable, isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import type { ScanHelper } from '../../platform/platform';
import { scanBatch, type ScanTask } from './batch';
import { WorkQueue } from './work-queue';
import type { TensorScan } from './scan-tensor';
import { storedBytes } from '../../core/model/tensor';

/** Long enough to read at full speed, and short enough that the table fills steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;
/** A thread with two streams has one to work on while the browser fills the other. */
const STREAMS_A_THREAD = 2;

export interface Helpers {
  max: number;
  start(onWork: (more: Progress) => void): ScanHelper;
}

/** Another checkpoint, some of whose tensors are compared with the scanned ones in the same pass. */
export interface Partners {
  inspection: Inspection;
  /** By the entry to scan. The job already expects the bytes of both. */
  pairs: Map<Entry, { a: Entry; difference?: Difference }>;
}

/** Scans what is not yet scanned, so a cancelled scan can be taken up again. */
export async function scan(inspection: Inspection, helpers: Helpers, job: Job, partners?: Partners): Promise<void> {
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
  await scanTensors(inspection, helpers, job, partners);
}

async function scanTensors(inspection: Inspection, helpers: Helpers, job: Job, partners?: Partners): Promise<void> {
  const pending = inspection.entries.filter((entry) => !entry.scanned && isScannable(entry));
  job.expect(sumOf(pending, (entry) => (partners?.pairs.has(entry) ? 0 : storedBytes(entry.tensor))));
  const batches = batchesOf(pending);
  // A helper would have to walk all the records again before it could find their tensors.
  const hasRecords = [inspection, partners?.inspection].some((side) => side?.checkpoint.records);
  const started = indices(hasRecords ? 0 : Math.min(helpers.max, batches.length - 1)).map(() =>
    helpers.start(({ done, total }) => {
      job.expect(total);
      job.step(done).catch(() => {});
    }),
  );
  job.onControl = (state) => started.forEach((helper) => helper.control(state));

  const here = (tasks: ScanTask[]): Promise<TensorScan[]> => scanBatch(inspection, partners?.inspection, tasks, job);
  const by = (helper: ScanHelper) => (tasks: ScanTask[]) =>
    helper.scan(tasks).catch((thrown: unknown) => (isAbort(thrown) ? Promise.reject(thrown as Error) : here(tasks)));
  const threads = [here, ...started.map(by)];
  const streams = indices(threads.length * STREAMS_A_THREAD);
  const shares = new WorkQueue(batches, streams.length);

  const drain = async (stream: number): Promise<void> => {
    for (let next = shares.take(stream); next; next = shares.take(stream)) {
      const batch = next.filter((entry) => !entry.scanned);
      job.progress.done += sumOf(next, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
      for (const entry of batch) entry.takenBy = job;
      try {
        const tasks = batch.map((entry): ScanTask => [entry.id, partners?.pairs.get(entry)?.a.id]);
        (await threads[stream % threads.length](tasks)).forEach((result, index) => {
          inspection.addScan(batch[index], result);
          const pair = partners?.pairs.get(batch[index]);
          if (pair && isWhole(batch[index])) pair.difference = result.difference;
        });
      } finally {
        for (const entry of batch) entry.takenBy = undefined;
      }
    }
  };
  const drains = streams.map(drain);
  try {
    await Promise.all(drains);
  } finally {
    for (const helper of started) helper.close();
    // This thread's other stream must not run on into the next scan.
    await Promise.allSettled(drains.filter((_, stream) => stream % threads.length === 0));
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
