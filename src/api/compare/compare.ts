import type { Job } from '../../core/io/job';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { Comparison } from './comparison';
import { scan } from '../scan/scan';
import type { Alignment } from './alignment';

/** Finds each tensor's partner, from the listings alone. */
export async function align(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Comparison> {
  const comparison = new Comparison(a, b, alignment);
  await comparison.pair();
  return comparison;
}

/** Scans both sides and measures every pair. It goes on from where a cancelled call stopped. */
export function compare(comparison: Comparison, job: Job): Promise<void> {
  const { a, b } = comparison;
  return comparison.running.run(async () => {
    job.expect(comparison.pendingBytes);
    await scan(a, job);
    await scan(b, job, { baseline: comparison.baseline });
    if (a.isInterrupted || b.isInterrupted) return;
    await withFiles([a.origin, b.origin], () => comparison.measure(job));
  });
}
