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
  // A reference that is of no use is refused before the long read.
  const reference = against && (await parseReference(against, scope, job));
  const depth = reference?.needsHashes ? 'hashes' : request.depth;

  const reports: CheckpointReport[] = [];
  const paths: string[] = [];
  const visit = async (checkpoint: OpenCheckpoint): Promise<void> => {
    for (const { path } of checkpoint.contents.files) paths.push(path);
    if (depth) reports.push(await checkpointReport(checkpoint, depth, job, (one) => partIn(scope.catalog, one)));
  };
  await check(scope, job, { ...request, hash: depth === 'hashes', visit });

  const compared = await reference?.compare(reports, paths);
  // A list that lies among the files was checked as one of them too.
  const own = partsOf(scope).filter(({ name, problems }) => name !== compared?.name || problems.length > 0);
  return { parts: [...own, ...(compared ? [compared] : [])], reports };
}

interface ParsedReference {
  needsHashes: boolean;
  /** `paths` are the files of the checkpoints that were checked. */
  compare(reports: CheckpointReport[], paths: string[]): Part | Promise<Part>;
}

async function parseReference({ name, text }: Reference, scope: Scope, job: Job): Promise<ParsedReference> {
  const { origin } = scope.catalog;
  if (text.trimStart().startsWith('{')) {
    const { compareWithSaved, parseSavedReport } = await import('./against-report');
    const saved = parseSavedReport(text, name);
    const isWanted = (checkpoint: string): boolean => scope.covers(checkpoint) && origin.isInNamedFolder(checkpoint);
    return { needsHashes: true, compare: (reports) => compareWithSaved(saved, reports, name, isWanted) };
  }
  const { checkAgainstSums, parseSums } = await import('./against-sums');
  const sums = parseSums(text, name);
  return { needsHashes: false, compare: (_, paths) => checkAgainstSums(origin, paths, sums, name, job) };
}
