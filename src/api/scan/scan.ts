import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { storedBytes } from '../../core/model/tensor';
import { quotedList } from '../../core/text/humanize';
import { checksOn, type Check } from '../open/checks';
import { isScannable, isWhole, type Entry } from '../open/entry';
import { tensorsInWords } from '../open/facts';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles, withUnchangedFiles } from '../open/origin';
import type { SavedScans } from './saved-scans';
import type { Baseline, ScanExtras } from './scan-tensors';
import { retryUnreachable, storeFailure, storeWalk } from './store-results';

/** Reads every value that is not yet scanned, so a cancelled scan can be taken up again. */
export function scan(checkpoint: OpenCheckpoint, job: Job, extras: ScanExtras = {}): Promise<void> {
  return scanning(checkpoint, extras.baseline, job, async (saved) => {
    await scanPending(checkpoint, checkpoint.all, saved, job, extras);
    if (!checkpoint.isInterrupted) await (await import('./duplicates')).findDuplicates(checkpoint, job);
  });
}

/** Walks the records, and reads only these tensors. */
export function scanSome(
  checkpoint: OpenCheckpoint,
  entries: Entry[],
  job: Job,
  extras: ScanExtras = {},
): Promise<void> {
  const stored = [...new Set(entries.map((entry) => entry.stored))];
  return scanning(checkpoint, extras.baseline, job, (saved) => scanPending(checkpoint, stored, saved, job, extras));
}

/** Scans one `--part`. If the saved scans show that it was the last to end, it also looks for duplicates. */
export function scanPart(checkpoint: OpenCheckpoint, entries: Entry[], job: Job): Promise<void> {
  return scanning(checkpoint, undefined, job, async (saved) => {
    // A check can span many parts, and belongs to the one that has its first tensor.
    const own = new Set<Entry | undefined>(entries);
    const checks = checkpoint.pendingChecks.filter(({ slices }) => own.has(slices.at(0)?.entry));
    await scanPending(checkpoint, entries, saved, job, {}, checks);
    if (!saved) return;
    await saved.save();
    await saved.load(job, true);
    saved.apply();
    await scanPending(checkpoint, [], saved, job);
    if (checkpoint.isScanned) await (await import('./duplicates')).findDuplicates(checkpoint, job);
  });
}

/** A file whose records hold tensors has no index of them, so listing them takes a walk through the records' heads. */
export async function listTensors(checkpoint: OpenCheckpoint, job: Job): Promise<void> {
  if (checkpoint.contents.records?.summary().holdsTensors) await scanning(checkpoint, undefined, job, async () => {});
}

/** The scan of a remote file waits to be asked for, so its first records are fetched ahead of it. */
export async function previewed(checkpoint: OpenCheckpoint, job: Job): Promise<OpenCheckpoint> {
  const { records } = checkpoint.contents;
  if (!records || checkpoint.remoteBytes === 0) return checkpoint;
  await checkpoint.scans.turn
    .run(() => withFiles([checkpoint.origin], () => records.preview(job)))
    .catch((thrown: unknown) => storeFailure(checkpoint, thrown, records.file));
  return checkpoint;
}

/** Runs `work` once any records are walked and any saved scans taken up. What it learns is saved, however it ends. */
function scanning(
  checkpoint: OpenCheckpoint,
  baseline: Baseline | undefined,
  job: Job,
  work: (saved: SavedScans | undefined) => Promise<void>,
): Promise<void> {
  const origins = [checkpoint.origin, ...(baseline ? [baseline.checkpoint.origin] : [])];
  return checkpoint.scans.turn.run(() =>
    withFiles(origins, async () => {
      await job.step();
      retryUnreachable(checkpoint);
      const saved =
        checkpoint.origin.platform.scans && (await (await import('./saved-scans')).SavedScans.of(checkpoint));
      await saved?.load(job);
      if (checkpoint.recordsPending && !saved?.hasWalk) saved?.noteAbsent(`the records of ${checkpoint.found.name}`);
      await walkRecords(checkpoint, job);
      saved?.apply();
      await work(saved).finally(() => saved?.save());
    }),
  );
}

async function scanPending(
  checkpoint: OpenCheckpoint,
  entries: Entry[],
  saved: SavedScans | undefined,
  job: Job,
  { baseline, hash }: ScanExtras = {},
  wanted = checksOn(checkpoint.pendingChecks, entries),
): Promise<void> {
  const pending = entries.filter((entry) => !entry.scanned && isScannable(entry));
  if (saved && pending.length > 0) {
    const names = quotedList(
      pending.map(({ tensor }) => tensor.name),
      3,
    );
    saved.noteAbsent(`${tensorsInWords(pending)} of ${checkpoint.found.name}: ${names}`);
  }
  const checks = checksFor(checkpoint, entries, wanted, saved);
  job.expect(sumOf(checks, (check) => (saved?.hasPassed(check) ? 0 : check.bytes)));
  job.expect(sumOf(pending, (entry) => (baseline?.pairs.has(entry) ? 0 : storedBytes(entry.tensor))));
  const { scanTensors } = await import('./scan-tensors');
  await scanTensors(checkpoint, pending, job, { baseline, hash, afterBatch: saved && (() => saved.saveAtTimes()) });
  if (checks.length === 0) return;
  await (await import('./run-checks')).runChecks(checkpoint, checks, job, saved);
  for (const [entry, pair] of baseline?.pairs ?? []) if (!isWhole(entry)) pair.difference = undefined;
}

/** The `wanted` checks and those that a saved scan has passed. Once no tensor is left to scan, all that are pending. */
function checksFor(
  { pendingChecks, all }: OpenCheckpoint,
  entries: Entry[],
  wanted: Check[],
  saved: SavedScans | undefined,
): Check[] {
  if (pendingChecks.length === 0) return [];
  const [own, due] = [new Set(entries), new Set(wanted)];
  const isLast = all.every((entry) => entry.scanned || own.has(entry) || !isScannable(entry));
  return pendingChecks.filter((check) => isLast || due.has(check) || saved?.hasPassed(check));
}

async function walkRecords(checkpoint: OpenCheckpoint, job: Job): Promise<void> {
  const { records } = checkpoint.contents;
  if (!records || !checkpoint.recordsPending) return;
  try {
    storeWalk(checkpoint, await withUnchangedFiles([checkpoint.origin], () => records.index(job)));
  } catch (thrown) {
    storeFailure(checkpoint, thrown, records.file);
  }
}
