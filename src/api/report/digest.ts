import { createHasher } from '#sha256';
import { sumOf } from '../../core/collections';
import { canonicalBytes, type Elements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';

function byteCount(run: Elements): number {
  return Array.isArray(run) ? sumOf(run, ({ length }) => length) : run.length;
}

/** `cost` turns a run of elements into the job's progress. */
export async function sha256Of(runs: AsyncIterable<Elements>, job: Job, cost = byteCount): Promise<string> {
  const hasher = await createHasher();
  for await (const run of runs) {
    for (const bytes of canonicalBytes(run)) hasher.update(bytes);
    await job.step(cost(run));
  }
  return hasher.digest();
}
