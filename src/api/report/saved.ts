// Reads a report that was saved as JSON, by this release or an earlier one.
import * as v from 'valibot';
import { parseJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import { sumOf } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import { fail } from '../../core/model/problem';
import { counted, listed } from '../../core/text/humanize';
import { withUnchangedFiles, type FileOrigin } from '../open/origin';
import { SavedReportSchema } from './saved-schema';
import type { CheckpointReport, Report } from './schema';

export interface SavedReport {
  name: string;
  report: Report;
}

export async function readSavedReport(file: ByteSource, origin: FileOrigin): Promise<SavedReport> {
  const text = await withUnchangedFiles([origin], () => readTextFile(file));
  return savedReportOf(parseJson(text, file.path), file.path);
}

export function savedReportOf(value: unknown, name: string): SavedReport {
  const parsed = v.safeParse(SavedReportSchema, value, { abortEarly: true });
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]) ?? 'top level';
    if (field === 'reportVersion')
      fail('unsupported', `${name} is no report of version 1, which is the one that this release reads.`);
    fail('corrupt', `${name} is a damaged report: its ${field} is missing or has the wrong type.`, { file: name });
  }
  const { checkpoints, problems, comparison, history, ok = false } = parsed.output;
  const counts = Object.entries({
    problem: problems.length + sumOf(checkpoints, (one) => one.problems.length),
    finding: sumOf(checkpoints, ({ findings }) => findings.length),
  }).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  const tally = `${listed(counts) || 'No problem and no finding'}. The release that saved this report gave no verdict.`;
  const upgraded: unknown = {
    ...parsed.output,
    ok,
    verdict: parsed.output.verdict ?? comparison?.verdict ?? history?.verdict ?? tally,
    comparison: comparison && { ...comparison, titles: comparison.titles ?? checkpoints.map((one) => one.name) },
  };
  // The schema covers the fields that are shown or compared. The others are only passed on.
  return { name, report: upgraded as Report };
}

export function hasHashes({ tensors, records }: CheckpointReport): boolean {
  return records?.sha256 !== undefined || tensors.some(({ sha256 }) => sha256);
}
