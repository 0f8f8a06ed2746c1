import type { Difference } from '../../analysis/comparison/difference';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { toProblem } from '../../core/model/problem';
import { entriesInFileOrder, isScannable, isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import { withFiles, withUnchangedFiles } from '../open/origin';
import { scanBatch, type ScanTask } from './batch';
import { findDuplicates } from './duplicates';
import { BorrowedHelper } from './helper';
import { WorkQueue } from './work-queue';
import type { TensorScan } from './scan-tensor';
import { storedBytes } from '../../core/model/tensor';

/** Long enough to read at full speed, and short enough that the table fills steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;

/** Another checkpoint, some of whose tensors are compared with the scanned ones in the same pass. */
export interface Partners {
  inspection: Inspection;
  /** By the entry to scan. The job already expects the bytes of both. */
  pairs: Map<Entry, { a: Entry; difference?: Difference }>;
}

/** Reads every value that is not yet scanned, so a cancelled scan can be taken up again. */
export function scan(inspection: Inspection, job: Job, partners?: Partners): Promise<void> {
  const origins = [inspection.origin, ...(partners ? [partners.inspection.origin] : [])];
  return inspection.scanning.run(() =>
    withFiles(origins, async () => {
      await job.step();
      inspection.forgetOutages();
      await walkRecords(inspection, job);
      await scanTensors(inspection, inspection.entries, job, partners);
      if (!inspection.isInterrupted) await findDuplicates(inspection, job);
    }),
  );
}

/** Walks the records, and reads only these tensors. */
export function scanSome(inspection: Inspection, entries: Entry[], job: Job): Promise<void> {
  return inspection.scanning.run(() =>
    withFiles([inspection.origin], async () => {
      inspection.forgetOutages();
      await walkRecords(inspection, job);
      await scanTensors(inspection, entries, job);
    }),
  );
}

/** A file whose records hold tensors has no index of them, so listing them takes a walk through the records' heads. */
export async function listTensors(inspection: Inspection, job: Job): Promise<void> {
  if (inspection.checkpoint.records?.summary().holdsTensors)
    await inspection.scanning.run(() => walkRecords(inspection, job));
}

async function walkRecords(inspection: Inspection, job: Job): Promise<void> {
  const { records } = inspection.checkpoint;
  if (!records || !inspection.recordsPending) return;
  try {
    inspection.addDiscoveries(await withUnchangedFiles([inspection.origin], () => records.index(job)));
  } catch (thrown) {
    inspection.addProblem(toProblem(thrown, records.file));
  }
}

async function scanTensors(inspection: Inspection, entries: Entry[], job: Job, partners?: Partners): Promise<void> {
  const pending = entries.filter((entry) => !entry.scanned && isScannable(entry));
  job.expect(sumOf(pending, (entry) => (partners?.pairs.has(entry) ? 0 : storedBytes(entry.tensor))));
  const batches = batchesOf(pending);
  const sides = [inspection, ...(partners ? [partners.inspection] : [])];
  // A helper would have to walk all the records again before it could find their tensors.
  const wanted = sides.some(({ checkpoint }) => checkpoint.records) ? 0 : Math.max(0, batches.length - 1);
  const pool = inspection.origin.platform.threads;
  const helpers = pool.borrow(wanted).map((thread) => new BorrowedHelper(thread, sides, job));

  const here = (tasks: ScanTask[]): Promise<TensorScan[]> => scanBatch(inspection, partners?.inspection, tasks, job);
  // The work of a helper that fails is done without it.
  const by = (helper: BorrowedHelper) => (tasks: ScanTask[]) =>
    helper.scan(tasks).catch(() => job.step().then(() => here(tasks)));
  const threads = [here, ...helpers.map(by)];
  const streams = indices(threads.length * pool.streamsEach);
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
