import { openEarly } from '../open/open';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { FileOrigin } from '../open/origin';
import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { folderOf } from '../../core/io/paths';
import { isError, type Problem } from '../../core/model/problem';

/** What some files would be if they were opened. */
export interface Survey {
  /** The paths of each checkpoint's files. */
  groups: string[][];
  opens: boolean;
  /** It opens, and with no error. */
  valid: boolean;
  missing: string[];
  /** The folder of the checkpoint that would be shown. */
  home: string;
}

/** Paths of the files that a later drop could supply. */
export function missingAmong(problems: Problem[], origin: FileOrigin): string[] {
  const isAbsent = (code: string, file: string): boolean =>
    code === 'missing-file' || origin.refOf(file)?.failure !== undefined;
  return [...new Set(problems.flatMap(({ code, file }) => (file && isAbsent(code, file) ? [file] : [])))];
}

/** Of one checkpoint, or of the problems that say why there is none. */
export function surveyOf(checkpoint: OpenCheckpoint | undefined, problems: Problem[], origin: FileOrigin): Survey {
  const missing = missingAmong(problems, origin);
  const paths = checkpoint?.paths;
  return {
    groups: paths ? [paths] : [],
    opens: checkpoint !== undefined,
    valid: checkpoint !== undefined && !problems.some(isError),
    missing,
    home: folderOf(paths?.at(0) ?? missing.at(0) ?? ''),
  };
}

export async function survey(platform: Platform, refs: FileRef[], job: Job): Promise<Survey> {
  const catalog = await openEarly(platform, refs, job);
  const first = await job.abandoning(catalog.openFirst());
  const groups = catalog.discovery.found.map((found) =>
    found === first?.found ? first.paths : [...new Set([...found.roots, ...found.parts])].map(({ path }) => path),
  );
  return { ...surveyOf(first, first?.problems ?? catalog.problems, catalog.origin), groups };
}
