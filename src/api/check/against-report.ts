// Holds tensors and records against the SHA-256 that a saved report has for them.

import { objectOf, parseJson } from '../../codecs/text/json';
import { error, fail, type Problem } from '../../core/model/problem';
import { quotedList, counted, listed } from '../../core/text/humanize';
import { hasHashes, savedReportOf } from '../report/saved';
import type { CheckpointReport, TensorReport } from '../report/schema';
import { emptyPart, type Part } from './part';

/** The checkpoints that the report has hashes for. */
export function parseSavedReport(text: string, name: string): CheckpointReport[] {
  const json = parseJson(text, name);
  if (objectOf(json).reportVersion !== 1)
    fail('bad-option', `${name} is neither a SHA256SUMS nor a report of Tensorglass.`);
  const hashed = savedReportOf(json, name).report.checkpoints.filter(hasHashes);
  return hashed.length > 0
    ? hashed
    : fail('bad-option', `${name} has no hashes. Save the report with "tensorglass check --json --hash".`);
}

/** `isWanted` says whether a saved checkpoint of that name should be among the actual ones. */
export function compareWithSaved(
  saved: CheckpointReport[],
  actual: CheckpointReport[],
  name: string,
  isWanted: (checkpoint: string) => boolean,
): Part {
  const byName = new Map(saved.map((one) => [one.name, one]));
  // The one checkpoint may have been renamed or converted since.
  const isRenamed = !byName.has(actual.at(0)?.name ?? '') && !actual.some((one) => one.name === saved[0].name);
  if (isRenamed && actual.length > 0 && (saved.length === 1 || actual.length === 1)) {
    byName.delete(saved[0].name);
    byName.set(actual[0].name, saved[0]);
  }
  const present = new Set(actual.map((one) => one.name));
  const unlisted = actual.filter((one) => hasHashes(one) && !byName.has(one.name)).map((one) => one.name);
  const pairs = actual.flatMap((now) => (byName.has(now.name) ? [[byName.get(now.name)!, now]] : []));
  const reason = `${name} has no hashes for ${listed(unlisted, 3)}.`;
  const problems = [
    ...pairs.flatMap(([before, now]) => differences(before, now, name)),
    ...[...byName.keys()]
      .filter((one) => !present.has(one) && isWanted(one))
      .map((file) => error('missing-file', `${file} is missing, and ${name} lists it.`, { file })),
    ...(pairs.length === 0 ? [error('index-mismatch', reason)] : []),
  ];
  return {
    ...emptyPart(name, 'file', 'read'),
    contents: counted(pairs.length, 'checkpoint'),
    problems,
    checks: [unlisted.length > 0 ? { name: 'against', done: false, reason } : { name: 'against', done: true }],
  };
}

function differences(before: CheckpointReport, now: CheckpointReport, report: string): Problem[] {
  const [saved, actual] = [before, now].map(({ tensors }) => new Map(tensors.map((one) => [one.name, one])));
  const text = (one?: TensorReport): string => String([one?.dtype, one?.shape, one?.sha256]);
  const problemFor = (code: Problem['code'], names: string[], what: string): Problem[] => {
    const quoted = quotedList(names, 3);
    const message = `${now.name} ${what.replace('#', counted(names.length, 'tensor'))}: ${quoted}.`;
    return names.length > 0 ? [error(code, message, { tensor: names[0] })] : [];
  };
  const names = [...actual.keys()];
  const changed = names.filter((name) => saved.has(name) && text(saved.get(name)) !== text(actual.get(name)));
  const lost = [...saved.keys()].filter((name) => !actual.has(name));
  const added = names.filter((name) => !saved.has(name));
  const recordsDiffer = before.records?.sha256 !== undefined && before.records.sha256 !== now.records?.sha256;
  return [
    ...problemFor('bad-checksum', changed, `differs in # from ${report}`),
    ...problemFor('index-mismatch', lost, `lacks # of ${report}`),
    ...problemFor('index-mismatch', added, `has # beyond those of ${report}`),
    ...(recordsDiffer ? [error('bad-checksum', `The records of ${now.name} differ from those of ${report}.`)] : []),
  ];
}
