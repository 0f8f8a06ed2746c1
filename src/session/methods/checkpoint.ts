// The views of the checkpoint as a whole.
import type { Reference } from '../../api/check/check-all';
import { historyReport } from '../../api/report/history';
import { report as reportOf, reportText } from '../../api/report/report';
import type { Report } from '../../api/report/schema';
import { NO_FILTER } from '../../api/table/filter';
import type { TokenSearch } from '../../api/tokens/types';
import type { Job } from '../../core/io/job';
import type { MetadataValue } from '../../core/model/metadata';
import { toProblem } from '../../core/model/problem';
import { knownEvents } from '../checking';
import { startedHistory } from '../run-history';
import { need, type SessionState } from '../state';
import { byteMapOf, type ByteMap } from '../views/byte-map';
import { healthOf, profileOf, type Health, type ProfileColumn } from '../views/health';
import { metadataRows } from '../views/metadata';
import { searchMetadata, type MetadataMatches } from '../views/metadata-search';
import { modelView, type ModelStatistic, type ModelView } from '../views/model';

export async function report(state: SessionState, job: Job): Promise<string> {
  return reportText(await currentReport(state, job, true));
}

/** It needs no hashes, so no value is read again. */
export async function htmlReport(state: SessionState, job: Job): Promise<string> {
  const { reportHtml } = await import('../../api/html/page');
  const made = await currentReport(state, job, false);
  // What the History tab has found leads, as it does in the file that `history` writes.
  const verdict =
    made.history && !made.comparison ? `${made.history.verdict} Of the files: ${made.verdict}` : made.verdict;
  return reportHtml({ ...made, verdict });
}

/** A saved report, or the comparison with one, as the HTML file shows it. Undefined until that is done. */
export async function shownReport({
  byHashes,
  saved,
}: SessionState): Promise<{ style: string; body: string } | undefined> {
  const shown = (byHashes ?? saved)?.report;
  return shown && (await import('../../api/html/page')).reportParts(shown);
}

async function currentReport(state: SessionState, job: Job, hash: boolean): Promise<Report> {
  const { catalog, shown, comparison, byHashes, saved } = state;
  const known = byHashes?.report ?? saved?.report;
  if (known) return known;
  const history = startedHistory(state);
  const subjects = [shown?.checkpoint, comparison?.b].filter((checkpoint) => checkpoint !== undefined);
  const made = await reportOf(
    {
      subjects,
      catalogs: [catalog],
      comparison,
      hash,
      events: knownEvents(state),
      extra: state.checking.compared,
    },
    job,
  );
  return { ...made, history: history && historyReport(history), probe: state.lastProbe };
}

export function health(state: SessionState, _?: Job, shown = 100): Health {
  return healthOf(state, shown);
}

/** The next scan then covers every checkpoint, and holds them against the reference if there is one. */
export function checkEverything(state: SessionState, _: Job, against?: Reference): void {
  state.checking = { everything: true, against };
}

export async function profile(
  { checkpoint, table }: SessionState,
  _: Job,
  maxColumns: number,
): Promise<ProfileColumn[]> {
  return profileOf(checkpoint, await table.matching(NO_FILTER), maxColumns);
}

export function byteMap(state: SessionState, job: Job, path: string): Promise<ByteMap> {
  const { checkpoint } = state;
  const file = checkpoint.files.find((candidate) => candidate.path === path);
  return state.reading(() => byteMapOf(checkpoint, need(file, 'such file'), job));
}

export function metadata(
  { checkpoint }: SessionState,
  _: Job,
  path: string[],
  start: number,
  end: number,
): ReturnType<typeof metadataRows> {
  return metadataRows(checkpoint.metadata, path, start, end);
}

export function model({ checkpoint, comparison }: SessionState, _: Job, statistic: ModelStatistic): ModelView {
  return modelView(checkpoint, comparison, statistic);
}

/** As `metadata`, of a file that lies beside the checkpoint. */
export async function sideFile(
  state: SessionState,
  _: Job,
  [name, ...path]: string[],
  start: number,
  end: number,
): Promise<ReturnType<typeof metadataRows>> {
  return metadataRows(await state.sideFile(name), path, start, end);
}

/** In the checkpoint's own metadata, its side files and its tokens. `unsearched` says why a file is left out. */
export async function findMetadata(
  state: SessionState,
  _: Job,
  text: string,
  count: number,
): Promise<MetadataMatches & { tokens?: TokenSearch; unsearched: string[] }> {
  const { checkpoint } = state;
  const { metadata: own, folder } = checkpoint;
  const roots: [string[], MetadataValue][] = [[[], own]];
  const unsearched = new Set<string>();
  const { findTokens, vocabularySource } = await import('../../api/tokens/search');
  const source = vocabularySource(checkpoint);
  const tokens =
    source === undefined
      ? source
      : await findTokens(checkpoint, text, count).catch(
          (thrown: unknown) => void unsearched.add(toProblem(thrown, source).message),
        );
  for (const name of folder.shown.keys()) {
    await state.sideFile(name).then(
      (contents) => roots.push([[name], contents]),
      (thrown: unknown) => unsearched.add(toProblem(thrown, name).message),
    );
  }
  return { ...searchMetadata(roots, text, count, tokens !== undefined), tokens, unsearched: [...unsearched] };
}
