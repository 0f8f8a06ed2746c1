import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { storedBytes } from '../../core/model/tensor';
import type { Entry } from '../open/entry';
import type { Scans } from '../open/scans';

const WAIT_MS = 20;

/**
 * Waits for as long as a running scan is reading any of these, so that they are not read twice. The job expects their
 * bytes, and counts those that get scanned meanwhile. Returns the others: a paused scan may never reach them.
 */
export async function leftByScan({ readers }: Scans, entries: Entry[], job: Job): Promise<Entry[]> {
  const bytesOf = (some: Entry[]): number => sumOf(some, ({ tensor }) => storedBytes(tensor));
  let left = entries.filter(({ scanned }) => !scanned);
  let bytes = bytesOf(left);
  job.expect(bytes);
  while (left.some(({ id }) => readers.get(id)?.running)) {
    await new Promise((resume) => setTimeout(resume, WAIT_MS));
    await job.step();
    // Only now, as the scan can end during any wait.
    left = left.filter(({ scanned }) => !scanned);
    const before = bytes;
    bytes = bytesOf(left);
    job.progress.done += before - bytes;
  }
  return left;
}
