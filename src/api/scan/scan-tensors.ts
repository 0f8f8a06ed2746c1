import type { Difference } from '../../analysis/comparison/difference';
import { SECTION_VALUES } from '../../analysis/statistics/sections';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { storedBytes } from '../../core/model/tensor';
import { entriesInFileOrder, isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { scanBatch, scanConfirmedShare, scanEntries } from './batch';
import { BorrowedHelper } from './helper';
import type { TensorScan } from './scan-tensor';
import type { Share, SharedTensor } from './shared-tensor';
import { WorkQueue } from './work-queue';
import { storeFailure, storeScan } from './store-results';

/** Long enough to read at full speed, and short enough that the table fills steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;
/** Each has two requests under way, which leaves some of a browser's six connections to the views. */
const REMOTE_STREAMS = 2;

/** Another checkpoint, some of whose tensors are compared with the scanned ones in the same pass. */
export interface Baseline {
  checkpoint: OpenCheckpoint;
  /** By the entry to scan. The job already expects the bytes of both. */
  pairs: Map<Entry, { a: Entry; difference?: Difference }>;
}

/** What one thread does at a time. */
type Work = { batch: Entry[] } | { shared: SharedTensor; share: Share };

type Scanner = Pick<BorrowedHelper, 'scan' | 'scanShare'>;

/** Shares the tensors out among the threads. `afterBatch` runs whenever some more are done. */
export async function scanTensors(
  checkpoint: OpenCheckpoint,
  pending: Entry[],
  job: Job,
  { baseline, afterBatch }: { baseline?: Baseline; afterBatch?: () => Promise<void> },
): Promise<void> {
  job.expect(sumOf(pending, (entry) => (baseline?.pairs.has(entry) ? 0 : storedBytes(entry.tensor))));
  const batches = batchesOf(pending);
  const sides = [checkpoint, ...(baseline ? [baseline.checkpoint] : [])];
  // A helper would have to walk all the records again before it could find their tensors.
  const hasRecords = sides.some(({ contents }) => contents.records);
  // One thread keeps up with a network, and each that fetches takes some 50 MB.
  const isRemote = sides.some(({ remoteBytes }) => remoteBytes > 0);
  const sections = sumOf(pending, ({ tensor }) => Math.max(0, Math.ceil(volume(tensor.shape) / SECTION_VALUES) - 1));
  const wanted = hasRecords || isRemote ? 0 : Math.max(0, batches.length + sections - 1);
  const pool = checkpoint.origin.platform.threads;
  const helpers = pool.borrow(wanted).map((thread) => new BorrowedHelper(thread, sides, job));

  const here: Scanner = {
    scan: (batch, byPlace) => scanBatch(checkpoint, batch, job, baseline && { side: baseline.checkpoint, byPlace }),
    scanShare: (entry, share) => scanConfirmedShare(checkpoint, entry, share, job),
  };
  const threads = [here, ...helpers.map((helper) => withFallback(helper, here, job))];
  const streams = indices(isRemote ? REMOTE_STREAMS : threads.length * pool.streamsEach);

  const { readers, unreachable } = checkpoint.scans;
  const isUnreachable = ({ tensor }: Entry): boolean =>
    unreachable.size > 0 && tensor.slices.some(({ file }) => unreachable.has(file));
  const record = (entry: Entry, result: TensorScan): void => {
    try {
      storeScan(checkpoint, entry, result);
    } catch (thrown) {
      return storeFailure(checkpoint, thrown);
    }
    const pair = baseline?.pairs.get(entry);
    if (pair && isWhole(entry)) pair.difference = result.difference;
  };
  const doBatch = async (thread: Scanner, given: Entry[]): Promise<void> => {
    const batch = given.filter((entry) => !entry.scanned && !isUnreachable(entry));
    job.progress.done += sumOf(given, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
    for (const entry of batch) readers.set(entry.id, job);
    const byPlace = new Map<number, Entry>();
    for (const [place, entry] of baseline ? batch.entries() : []) {
      const pair = baseline?.pairs.get(entry);
      if (pair) byPlace.set(place, pair.a);
    }
    const results = await thread.scan(batch, byPlace);
    results.forEach((result, index) => record(batch[index], result));
    for (const entry of batch) readers.delete(entry.id);
  };
  const doShare = async (thread: Scanner, shared: SharedTensor, share: Share): Promise<void> => {
    const { entry } = shared;
    readers.set(entry.id, job);
    if (!shared.add(share, await thread.scanShare(entry, share))) return;
    record(entry, (await scanEntries(checkpoint, [entry], () => shared.conclude(job)))[0]);
    readers.delete(entry.id);
  };

  try {
    const fairShare = sumOf(pending, ({ tensor }) => storedBytes(tensor)) / threads.length;
    const isTooLarge = (entry: Entry): boolean => storedBytes(entry.tensor) > fairShare && !baseline?.pairs.has(entry);
    const queue = new WorkQueue(await withShares(batches, isTooLarge, job), streams.length);
    const drain = async (stream: number): Promise<void> => {
      const thread = threads[stream % threads.length];
      for (let work = queue.take(stream); work; work = queue.take(stream)) {
        await ('batch' in work ? doBatch(thread, work.batch) : doShare(thread, work.shared, work.share));
        await afterBatch?.();
      }
    };
    // No stream may run on into the next scan.
    for (const end of await Promise.allSettled(streams.map(drain))) if (end.status === 'rejected') throw end.reason;
  } finally {
    readers.clear();
    for (const helper of helpers) helper.giveBack();
  }
}

/** The work of a helper that fails is done without it. */
function withFallback(helper: Scanner, here: Scanner, job: Job): Scanner {
  return {
    scan: (...task) => helper.scan(...task).catch(() => job.step().then(() => here.scan(...task))),
    scanShare: (...task) => helper.scanShare(...task).catch(() => job.step().then(() => here.scanShare(...task))),
  };
}

/** A large tensor is always the last of its batch. */
async function withShares(batches: Entry[][], isTooLarge: (entry: Entry) => boolean, job: Job): Promise<Work[]> {
  const all: Work[] = [];
  for (const batch of batches) {
    const last = batch[batch.length - 1];
    const shared = isTooLarge(last) ? await (await import('./shared-tensor')).SharedTensor.of(last, job) : undefined;
    if (!shared || batch.length > 1) all.push({ batch: shared ? batch.slice(0, -1) : batch });
    if (shared) all.push(...shared.shares.map((share) => ({ shared, share })));
  }
  return all;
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
