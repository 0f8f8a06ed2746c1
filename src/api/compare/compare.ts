import type { Job } from '../../core/io/job';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { Comparison } from './comparison';
import { listTensors, scan, scanSome } from '../scan/scan';
import type { Alignment } from './alignment';

/** Finds each tensor's partner, from the listings alone. */
export async function align(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Comparison> {
  const comparison = new Comparison(a, b, alignment);
  await comparison.pair();
  return comparison;
}

/**
 * Scans both sides and measures every pair. It goes on from where a cancelled call stopped. With `readsOnlyChosen`, what a
 * filter or the roots leave out is not read.
 */
export function compare(comparison: Comparison, job: Job, readsOnlyChosen = false): Promise<void> {
  const { a, b, alignment } = comparison;
  return comparison.running.run(async () => {
    job.expect(comparison.pendingBytes);
    if (readsOnlyChosen && (alignment.filter || alignment.roots) && !comparison.filtersByValues)
      await scanChosen(comparison, job);
    else {
      await scan(a, job);
      await scan(b, job, { baseline: comparison.baseline });
    }
    if (a.isInterrupted || b.isInterrupted) return;
    await withFiles([a.origin, b.origin], () => comparison.measure(job));
  });
}

async function scanChosen(comparison: Comparison, job: Job): Promise<void> {
  for (const side of [comparison.a, comparison.b]) await listTensors(side, job);
  await comparison.pair();
  const { a, b, pairs, onlyInA, onlyInB } = comparison;
  await scanSome(a, [...new Set(pairs.map((pair) => pair.a)), ...onlyInA], job);
  await scanSome(b, [...new Set(pairs.map((pair) => pair.b)), ...onlyInB], job, { baseline: comparison.baseline });
}
