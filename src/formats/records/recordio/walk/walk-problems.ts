import { counted } from '../../../../core/text/humanize';
import { error, warning, type Problem } from '../../../../core/model/problem';
import type { Defect } from '../framing';
import type { KeyIndex } from '../companions/key-index';
import type { Walk } from './walk';

const CAUSES: Record<Defect, string> = {
  'no-magic': 'a record does not begin, or does not end, where it should',
  'bad-flag': "a record's parts are out of order",
  cut: 'a record runs past the end of the file',
};

export function damageProblems(walk: Walk, file: string): Problem[] {
  return walk.damageProblems(file, ({ offset, flaw: defect }, skipped) => {
    const before = offset > 0 ? ' The record before them may be damaged too.' : '';
    return `${CAUSES[defect]}. ${skipped} are left out, with the records in them.${before}`;
  });
}

/** Checks an `.idx` against the records that were found. Both are in ascending order. */
export function indexProblems(
  { offsets }: Walk,
  keys: KeyIndex,
  file: string,
  indexFile: string,
  size: number,
): Problem[] {
  let [record, unrecognized, pastEnd] = [0, 0, 0];
  for (let entry = 0; entry < keys.length; entry++) {
    const offset = keys.offset(entry);
    while (record < offsets.length && offsets.at(record) < offset) record++;
    if (offset >= size) pastEnd++;
    else if (record === offsets.length || offsets.at(record) !== offset) unrecognized++;
  }
  const problems: Problem[] = [];
  if (pastEnd > 0) {
    const message = `${indexFile} lists ${counted(pastEnd, 'record')} past the end of ${file}, which is cut short or is not the file that was indexed.`;
    problems.push(error('truncated', message, { file }));
  }
  if (unrecognized > 0) {
    const message = `${indexFile} has ${counted(unrecognized, 'entry', 'entries')} at which no whole record of ${file} begins. It may belong to another version of the file.`;
    problems.push(warning('index-mismatch', message, { file: indexFile }));
  }
  return problems;
}
