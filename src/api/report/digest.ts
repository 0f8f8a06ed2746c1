import { createSHA256 } from 'hash-wasm';
import { sumOf } from '../../core/collections';
import { canonicalBytes, type Elements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';

let spareHasher: ReturnType<typeof createSHA256> | undefined;

function byteCount(run: Elements): number {
  return Array.isArray(run) ? sumOf(run, ({ length }) => length) : run.length;
}

/** `cost` turns a run of elements into the job's progress. */
export async function sha256Of(runs: AsyncIterable<Elements>, job: Job, cost = byteCount): Promise<string> {
  // Taken while in use, so that two jobs never share it.
  const pending = spareHasher ?? createSHA256();
  spareHasher = undefined;
  const hasher = (await pending).init();
  for await (const run of runs) {
    for (const bytes of canonicalBytes(run)) hasher.update(bytes);
    await job.step(cost(run));
  }
  spareHasher = pending;
  return hasher.digest('hex');
}
