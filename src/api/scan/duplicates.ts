import {
  duplicateFinding,
  duplicateMatters,
  haveAlikeMoments,
  likenessKey,
  type Finding,
} from '../../analysis/findings/findings';
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { compareNames } from '../../core/text/natural-order';
import { compareEntries, pairBytes } from '../compare/compare-entries';
import { isWhole } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { storeFailure } from './store-results';

/** Tensors with the same stats but different values would otherwise each be held against all the others. */
const MAX_TRIES = 16;

/** The scan's stats single out the candidates, so only those are read again, to be sure. */
export async function findDuplicates(checkpoint: OpenCheckpoint, job: Job): Promise<void> {
  const { scans } = checkpoint;
  if (scans.duplicates) return;
  const duplicates = new Map<number, Finding>();
  // Most tensors have a minimum of their own, which rules them out at the least cost.
  const counts = new Map<unknown, number>();
  for (const { summary } of checkpoint.weights)
    counts.set(summary?.stats.min, (counts.get(summary?.stats.min) ?? 0) + 1);
  const candidates = checkpoint.weights.flatMap((entry) => {
    const stats = entry.summary?.stats;
    if (!stats || counts.get(stats.min) === 1) return [];
    return isWhole(entry) && !entry.partOf && duplicateMatters(entry.tensor, stats) ? [{ entry, stats }] : [];
  });
  for (const group of groupBy(candidates, ({ entry, stats }) => likenessKey(entry.tensor, stats)).values()) {
    const originals: typeof candidates = [];
    for (const candidate of group.sort((a, b) => compareNames(a.entry.tensor.name, b.entry.tensor.name))) {
      const { entry, stats } = candidate;
      for (const original of originals.slice(-MAX_TRIES).filter((other) => haveAlikeMoments(other.stats, stats))) {
        const finding = duplicateFinding(entry.tensor, original.entry.tensor, stats);
        // A match that is normal gives way only to one that is not.
        const earlier = duplicates.get(entry.id);
        if (earlier && (!earlier.normalFor || finding.normalFor)) continue;
        job.expect(pairBytes(original.entry, entry));
        const difference = await compareEntries(original.entry, entry, job).catch((thrown: unknown) =>
          storeFailure(checkpoint, thrown, entry.tensor.name),
        );
        if (difference && difference.likeness !== 'different') duplicates.set(entry.id, finding);
      }
      if (!duplicates.has(entry.id) || duplicates.get(entry.id)?.normalFor) originals.push(candidate);
    }
  }
  if (!checkpoint.isInterrupted) scans.duplicates = duplicates;
  scans.changed();
}
