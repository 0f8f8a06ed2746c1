import type { Difference } from '../../analysis/comparison/difference';
import { SECTION_VALUES } from '../../analysis/statistics/sections';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { storedBytes } from '../../core/model/tensor';
import { entriesInFileOrder, isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { batchesOf, Scheduler, type Thread } from '../scheduler/scheduler';
import { scanIfUnchanged } from './batch';
import type { TensorScan } from './scan-tensor';
import type { Piece, SplitTensor } from './split-tensor';
import { storeFailure, storeScan } from './store-results';

/** Another checkpoint, some of whose tensors are compared with the scanned ones in the same pass. */
export interface Baseline {
  checkpoint: OpenCheckpoint;
  /** By the entry to scan. The job already expects the bytes of both. */
  pairs: Map<Entry, { a: Entry; difference?: Difference }>;
}

/** What else is done in the scan's pass. */
export interface ScanExtras {
  baseline?: Baseline;
  /** Takes the SHA-256 of each tensor that is stored row-major. */
  hash?: boolean;
}

type Work = { batch: Entry[] } | { entry: Entry; split: SplitTensor; piece: Piece };

/** The job already expects their bytes. `afterBatch` runs whenever some more are done. */
export async function scanTensors(
  checkpoint: OpenCheckpoint,
  pending: Entry[],
  job: Job,
  { baseline, hash, afterBatch }: ScanExtras & { afterBatch?: () => Promise<void> } = {},
): Promise<void> {
  const scheduler = new Scheduler([checkpoint, ...(baseline ? [baseline.checkpoint] : [])], job);
  const { sources } = scheduler;
  const { readers, unreachable } = checkpoint.scans;
  const isUnreachable = ({ tensor }: Entry): boolean =>
    unreachable.size > 0 && tensor.slices.some(({ file }) => unreachable.has(file));
  const store = (entry: Entry, result: TensorScan): void => {
    readers.delete(entry.id);
    try {
      storeScan(checkpoint, entry, result);
    } catch (thrown) {
      return storeFailure(checkpoint, thrown);
    }
    const pair = baseline?.pairs.get(entry);
    if (pair && isWhole(entry)) pair.difference = result.difference;
  };
  const scanBatch = async (given: Entry[], thread: Thread): Promise<void> => {
    const batch = given.filter((entry) => !entry.scanned && !isUnreachable(entry));
    job.progress.done += sumOf(given, ({ tensor, scanned }) => (scanned ? storedBytes(tensor) : 0));
    const recipes = batch.map((entry) => sources.recipeOf(entry));
    const partners = new Map<number, number>();
    for (const [index, entry] of batch.entries()) {
      readers.set(entry.id, job);
      const pair = baseline?.pairs.get(entry);
      if (pair) partners.set(index, recipes.push(sources.recipeOf(pair.a)) - 1);
    }
    const results = await thread('scan', recipes, { packed: batch.map(isPacked), partners, hash });
    results.forEach((result, index) => store(batch[index], result));
  };
  const scanWork = async (work: Work, thread: Thread): Promise<void> => {
    if ('batch' in work) return scanBatch(work.batch, thread);
    const { entry, split, piece } = work;
    readers.set(entry.id, job);
    const result = await thread('scanPiece', [sources.recipeOf(entry)], { piece, packed: isPacked(entry) });
    if (split.add(piece, result)) store(entry, await scanIfUnchanged(checkpoint, entry, () => split.conclude(job)));
  };

  const batches = batchesOf(entriesInFileOrder(pending), ({ tensor }) => storedBytes(tensor));
  const sections = sumOf(pending, ({ tensor }) => Math.max(0, Math.ceil(volume(tensor.shape) / SECTION_VALUES) - 1));
  try {
    await scheduler.withWorkers(async () => {
      const threads = scheduler.threads(batches.length + sections).length;
      const bytesEach = sumOf(pending, ({ tensor }) => storedBytes(tensor)) / threads;
      const isTooLarge = (entry: Entry): boolean =>
        storedBytes(entry.tensor) > bytesEach && !baseline?.pairs.has(entry);
      await scheduler.forEach(await withLargeSplit(batches, isTooLarge, job), async (work, thread) => {
        await scanWork(work, thread);
        await afterBatch?.();
      });
    });
  } finally {
    for (const [id, reader] of readers) if (reader === job) readers.delete(id);
  }
}

function isPacked({ partOf }: Entry): boolean {
  return partOf !== undefined;
}

/** A large tensor is always the last of its batch. */
async function withLargeSplit(batches: Entry[][], isTooLarge: (entry: Entry) => boolean, job: Job): Promise<Work[]> {
  const all: Work[] = [];
  for (const batch of batches) {
    const entry = batch[batch.length - 1];
    const subject = { tensor: entry.tensor, packed: isPacked(entry) };
    const split = isTooLarge(entry) ? await (await import('./split-tensor')).SplitTensor.of(subject, job) : undefined;
    if (!split || batch.length > 1) all.push({ batch: split ? batch.slice(0, -1) : batch });
    if (split) all.push(...split.pieces.map((piece) => ({ entry, split, piece })));
  }
  return all;
}
