import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { listed } from '../../core/text/humanize';
import { checksOn, type Check } from '../open/checks';
import { isScannable, isWhole, type Entry } from '../open/entry';
import { tensorsInWords } from '../open/facts';
import type { Inspection } from '../open/inspection';
import { withFiles, withUnchangedFiles } from '../open/origin';
import type { SavedScans } from './saved-scans';
import { scanTensors, type Partners } from './scan-tensors';
import { retryUnreachable, storeFailure, storeWalk } from './store-results';

/** Reads every value that is not yet scanned, so a cancelled scan can be taken up again. */
export function scan(inspection: Inspection, job: Job, partners?: Partners): Promise<void> {
  return scanning(inspection, partners, job, async (saved) => {
    await scanPending(inspection, inspection.all, saved, job, partners);
    if (!inspection.isInterrupted) await (await import('./duplicates')).findDuplicates(inspection, job);
  });
}

/** Walks the records, and reads only these tensors. */
export function scanSome(inspection: Inspection, entries: Entry[], job: Job, partners?: Partners): Promise<void> {
  return scanning(inspection, partners, job, (saved) => scanPending(inspection, entries, saved, job, partners));
}

/** One task's share. Whoever finds that theirs were the last, among the saved scans, also looks for duplicates. */
export function scanShare(inspection: Inspection, share: Entry[], job: Job): Promise<void> {
  return scanning(inspection, undefined, job, async (saved) => {
    // A check can span many shares, and falls to the one that has its first tensor.
    const own = new Set<Entry | undefined>(share);
    const checks = inspection.pendingChecks.filter(({ slices }) => own.has(slices.at(0)?.entry));
    await scanPending(inspection, share, saved, job, undefined, checks);
    if (!saved) return;
    await saved.save();
    await saved.load(job, true);
    saved.apply();
    await scanPending(inspection, [], saved, job);
    if (inspection.isScanned) await (await import('./duplicates')).findDuplicates(inspection, job);
  });
}

/** A file whose records hold tensors has no index of them, so listing them takes a walk through the records' heads. */
export async function listTensors(inspection: Inspection, job: Job): Promise<void> {
  if (inspection.checkpoint.records?.summary().holdsTensors) await scanning(inspection, undefined, job, async () => {});
}

/** The scan of a remote file waits to be asked for, so its first records are fetched ahead of it. */
export async function previewed(inspection: Inspection, job: Job): Promise<Inspection> {
  const { records } = inspection.checkpoint;
  if (!records || inspection.remoteBytes === 0) return inspection;
  await inspection.scans.turn
    .run(() => withFiles([inspection.origin], () => records.preview(job)))
    .catch((thrown: unknown) => storeFailure(inspection, thrown, records.file));
  return inspection;
}

/** Runs `work` once any records are walked and any saved scans taken up. What it learns is saved, however it ends. */
function scanning(
  inspection: Inspection,
  partners: Partners | undefined,
  job: Job,
  work: (saved: SavedScans | undefined) => Promise<void>,
): Promise<void> {
  const origins = [inspection.origin, ...(partners ? [partners.inspection.origin] : [])];
  return inspection.scans.turn.run(() =>
    withFiles(origins, async () => {
      await job.step();
      retryUnreachable(inspection);
      const saved =
        inspection.origin.platform.scans && (await (await import('./saved-scans')).SavedScans.of(inspection));
      await saved?.load(job);
      if (inspection.recordsPending && !saved?.hasWalk) saved?.noteAbsent(`the records of ${inspection.found.name}`);
      await walkRecords(inspection, job);
      saved?.apply();
      await work(saved).finally(() => saved?.save());
    }),
  );
}

async function scanPending(
  inspection: Inspection,
  entries: Entry[],
  saved: SavedScans | undefined,
  job: Job,
  partners?: Partners,
  wanted = checksOn(inspection.pendingChecks, entries),
): Promise<void> {
  const pending = entries.filter((entry) => !entry.scanned && isScannable(entry));
  if (saved && pending.length > 0) {
    const names = listed(
      pending.map(({ tensor }) => `"${tensor.name}"`),
      3,
    );
    saved.noteAbsent(`${tensorsInWords(pending)} of ${inspection.found.name}: ${names}`);
  }
  const checks = checksFor(inspection, entries, wanted, saved);
  job.expect(sumOf(checks, (check) => (saved?.hasPassed(check) ? 0 : check.bytes)));
  await scanTensors(inspection, pending, job, { partners, afterBatch: saved && (() => saved.saveAtTimes()) });
  if (checks.length === 0) return;
  await (await import('./run-checks')).runChecks(inspection, checks, job, saved);
  for (const [entry, pair] of partners?.pairs ?? []) if (!isWhole(entry)) pair.difference = undefined;
}

/** Those that are saved, and the `wanted` ones. With the last of the tensors come all that are left. */
function checksFor(
  { pendingChecks, all }: Inspection,
  entries: Entry[],
  wanted: Check[],
  saved: SavedScans | undefined,
): Check[] {
  if (pendingChecks.length === 0) return [];
  const [own, due] = [new Set(entries), new Set(wanted)];
  const isLast = all.every((entry) => entry.scanned || own.has(entry) || !isScannable(entry));
  return pendingChecks.filter((check) => isLast || due.has(check) || saved?.hasPassed(check));
}

async function walkRecords(inspection: Inspection, job: Job): Promise<void> {
  const { records } = inspection.checkpoint;
  if (!records || !inspection.recordsPending) return;
  try {
    storeWalk(inspection, await withUnchangedFiles([inspection.origin], () => records.index(job)));
  } catch (thrown) {
    storeFailure(inspection, thrown, records.file);
  }
}
