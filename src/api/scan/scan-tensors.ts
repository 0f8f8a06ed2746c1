import type { Difference } from '../../analysis/comparison/difference';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { toProblem } from '../../core/model/problem';
import { storedBytes } from '../../core/model/tensor';
import { entriesInFileOrder, isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import { scanBatch, type ScanTask } from './batch';
import { BorrowedHelper } from './helper';
import type { TensorScan } from './scan-tensor';
import { WorkQueue } from './work-queue';

/** Long enough to read at full speed, and short enough that the table fills steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;
/** Each has two requests under way, which leaves some of a browser's six connections to the views. */
const REMOTE_STREAMS = 2;

/** Another checkpoint, some of whose tensors are compared with the scanned ones in the same pass. */
export interface Partners {
  inspection: Inspection;
  /** By the entry to scan. The job already expects the bytes of both. */
  pairs: Map<Entry, { a: Entry; difference?: Difference }>;
}

/** Shares the tensors out among the threads. `afterBatch` runs whenever some more are done. */
export async function scanTensors(
  inspection: Inspection,
  pending: Entry[],
  job: Job,
  { partners, afterBatch }: { partners?: Partners; afterBatch?: () => Promise<void> },
): Promise<void> {
  job.expect(sumOf(pending, (entry) => (partners?.pairs.has(entry) ? 0 : storedBytes(entry.tensor))));
  const batches = batchesOf(pending);
  const sides = [inspection, ...(partners ? [partners.inspection] : [])];
  // A helper would have to walk all the records again before it could find their tensors.
  const hasRecords = sides.some(({ checkpoint }) => checkpoint.records);
  // One thread keeps up with a network, and each that fetches takes some 50 MB.
  const isRemote = sides.some(({ remoteBytes }) => remoteBytes > 0);
  const wanted = hasRecords || isRemote ? 0 : Math.max(0, batches.length - 1);
  const pool = inspection.origin.platform.threads;
  const helpers = pool.borrow(wanted).map((thread) => new BorrowedHelper(thread, sides, job));

  const here = (tasks: ScanTask[]): Promise<TensorScan[]> => scanBatch(inspection, partners?.inspection, tasks, job);
  // The work of a helper that fails is done without it.
  const by = (helper: BorrowedHelper) => (tasks: ScanTask[]) =>
    helper.scan(tasks).catch(() => job.step().then(() => here(tasks)));
  const threads = [here, ...helpers.map(by)];
  const streams = indices(isRemote ? REMOTE_STREAMS : threads.length * pool.streamsEach);
  const queue = new WorkQueue(batches, streams.length);

  const drain = async (stream: number): Promise<void> => {
    for (let next = queue.take(stream); next; next = queue.take(stream)) {
      const batch = next.filter((entry) => !entry.scanned && !inspection.isUnreachable(entry));
      job.progress.done += sumOf(next, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
      for (const entry of batch) entry.takenBy = job;
      try {
        const tasks = batch.map((entry): ScanTask => [entry.id, partners?.pairs.get(entry)?.a.id]);
        (await threads[stream % threads.length](tasks)).forEach((result, index) => {
          try {
            inspection.addScan(batch[index], result);
          } catch (thrown) {
            return inspection.addProblem(toProblem(thrown, inspection.found.name));
          }
          const pair = partners?.pairs.get(batch[index]);
          if (pair && isWhole(batch[index])) pair.difference = result.difference;
        });
      } finally {
        for (const entry of batch) entry.takenBy = undefined;
      }
      await afterBatch?.();
    }
  };
  // No stream may run on into the next scan.
  const ends = await Promise.allSettled(streams.map(drain));
  for (const helper of helpers) helper.giveBack();
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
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
