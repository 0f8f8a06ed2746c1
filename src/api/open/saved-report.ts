import type { SavedReport } from '../report/saved';
import type { Catalog } from './catalog';

/** The saved report that was given in place of a checkpoint, if one was. */
export async function savedReportIn({ discovery, origin }: Catalog): Promise<SavedReport | undefined> {
  const files = origin.fileSet.all.filter(({ path }) => discovery.diagnoses.get(path)?.kind === 'report');
  // Beside a save that does not open, a report must not pass for it.
  if (files.length !== 1 || origin.fileSet.all.length > 1) return undefined;
  return (await import('../report/saved')).readSavedReport(files[0], origin);
}
