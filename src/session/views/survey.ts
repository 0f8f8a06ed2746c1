import type { Catalog } from '../../api/open/catalog';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import type { FileOrigin } from '../../api/open/origin';
import { folderOf } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';

/** What some files would be if they were opened. The page decides from it what a drop means. */
export interface Survey {
  /** The paths of each checkpoint's files. */
  groups: string[][];
  opens: boolean;
  /** It opens, and with no error. */
  sound: boolean;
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

export function surveyOf(catalog: Catalog, checkpoint: OpenCheckpoint | undefined): Survey {
  const problems = checkpoint?.problems ?? catalog.problems;
  const missing = missingAmong(problems, catalog.origin);
  return {
    groups: catalog.discovery.found.map((found) =>
      found === checkpoint?.found
        ? checkpoint.paths
        : [...new Set([...found.roots, ...found.parts])].map(({ path }) => path),
    ),
    opens: checkpoint !== undefined,
    sound: checkpoint !== undefined && problems.every(({ severity }) => severity !== 'error'),
    missing,
    home: folderOf(checkpoint?.paths.at(0) ?? missing.at(0) ?? ''),
  };
}
