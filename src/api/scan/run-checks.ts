// Does the checks that reading the tensors leaves undone.
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { toProblem, type Problem } from '../../core/model/problem';
import type { Check, ChecksumCheck, SliceOf } from '../open/checks';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { SavedScans } from './saved-scans';
import { storeScan } from './store-results';

/** The job already expects the bytes of those that are not saved. One whose file cannot be reached stays pending. */
export async function runChecks(
  checkpoint: OpenCheckpoint,
  checks: Check[],
  job: Job,
  saved?: SavedScans,
): Promise<void> {
  const passed: Check[] = [];
  try {
    for (const check of checks) {
      const problems = saved?.hasPassed(check) ? [] : await problemsOf(checkpoint, check, job);
      for (const problem of problems) checkpoint.scans.addProblem(problem);
      if (problems.some(({ code }) => code === 'unreachable')) continue;
      if (problems.length === 0) {
        passed.push(check);
        saved?.addPassed(check);
      } else if ('checksum' in check) failSlices(checkpoint, check, problems[0]);
      checkpoint.scans.verified.keys.add(check.key);
      await saved?.saveAtTimes();
    }
  } finally {
    await markChecked(checkpoint, passed);
    checkpoint.scans.changed();
  }
}

async function problemsOf({ origin, found }: OpenCheckpoint, check: Check, job: Job): Promise<Problem[]> {
  const end = job.progress.done + check.bytes;
  try {
    if ('checksum' in check) await check.checksum.verify(job);
    const problems = 'files' in check ? await (await import('./replicas')).replicaProblems(check, job) : [];
    await origin.confirmUnchanged();
    return problems;
  } catch (thrown) {
    const problem = toProblem(thrown, found.name);
    // A file that changed is the cause of a mismatch, and not its damage.
    return [
      await origin.confirmUnchanged().then(
        () => problem,
        (change: unknown) => toProblem(change, found.name),
      ),
    ];
  } finally {
    job.progress.done = Math.max(job.progress.done, end);
  }
}

/** Nothing tells where in its range the damage is, so no value that it covers is trusted. */
function failSlices(checkpoint: OpenCheckpoint, { slices }: ChecksumCheck, fault: Problem): void {
  for (const [entry, own] of groupBy(slices, (each) => each.entry)) {
    storeScan(checkpoint, entry, { faults: own.map(({ slice }) => [slice, fault]) });
  }
}

/** Where several checksums cover a tensor, it takes all of them. */
async function markChecked({ scans, pendingChecks }: OpenCheckpoint, passed: Check[]): Promise<void> {
  const covered = (checks: Check[]): SliceOf[] => checks.flatMap((check) => ('checksum' in check ? check.slices : []));
  const waiting = new Set(covered(pendingChecks).map(({ entry }) => entry));
  for (const [entry, own] of groupBy(covered(passed), (each) => each.entry)) {
    if (!waiting.has(entry) && (await isRestChecked(entry, new Set(own.map(({ slice }) => slice)))))
      scans.verified.tensors.add(entry.id);
  }
}

async function isRestChecked({ tensor }: Entry, covered: Set<number>): Promise<boolean> {
  for (const [index, slice] of tensor.slices.entries()) {
    if (slice.fault) return false;
    if (covered.has(index) || slice.checksum) continue;
    if (!(await slice.open().catch(() => undefined))?.checked) return false;
  }
  return true;
}
