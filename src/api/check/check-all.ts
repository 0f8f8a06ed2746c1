// `tensorglass check`, for the command, the library and the page alike.
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { checkpointReport, type ReportDepth } from '../report/checkpoint';
import type { CheckpointReport } from '../report/schema';
import { check, type CheckOptions } from './check';
import type { Part } from './part';
import { partIn, partsOf, type Scope } from './scope';

/** A SHA256SUMS, or a saved report. */
export interface Reference {
  name: string;
  text: string;
}

export interface CheckRequest extends Omit<CheckOptions, 'visit' | 'hash'> {
  against?: Reference;
  /** How much of each checkpoint's report to make, if any. */
  depth?: ReportDepth;
}

export interface Checked {
  parts: Part[];
  /** In the scope's order, and without those that did not open. */
  reports: CheckpointReport[];
}

export async function checkAll(scope: Scope, request: CheckRequest, job: Job): Promise<Checked> {
  const { against, quick } = request;
  if (against && quick) fail('bad-option', 'A quick check reads no values, so it cannot compare their hashes.');
  const sums = against?.text.trimStart().startsWith('{') === false ? await import('./against-sums') : undefined;
  const saved = against && !sums ? await import('./against-report') : undefined;
  // A reference that is of no use is refused before the long read.
  if (against) sums?.parseSums(against.text, against.name);
  const before = against && saved?.parseSavedReport(against.text, against.name);

  const depth = before ? 'hashes' : request.depth;
  const reports: CheckpointReport[] = [];
  const paths: string[] = [];
  const visit = async (checkpoint: OpenCheckpoint): Promise<void> => {
    for (const { path } of checkpoint.contents.files) paths.push(path);
    if (depth) reports.push(await checkpointReport(checkpoint, depth, job, (one) => partIn(scope.catalog, one)));
  };
  await check(scope, job, { ...request, hash: depth === 'hashes', visit });

  const { origin } = scope.catalog;
  const isWanted = (name: string): boolean => scope.covers(name) && origin.isInNamedFolder(name);
  const compared =
    against &&
    (before
      ? saved?.compareWithSaved(before, reports, against.name, isWanted)
      : await sums?.checkAgainstSums(origin, paths, against, job));
  // A list that lies among the files was checked as one of them too.
  const own = partsOf(scope).filter(({ name, problems }) => name !== compared?.name || problems.length > 0);
  return { parts: [...own, ...(compared ? [compared] : [])], reports };
}
