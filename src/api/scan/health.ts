import { hasRules } from '../../analysis/findings/findings';
import { sumOf } from '../../core/collections';
import type { Problem } from '../../core/model/problem';
import { counted, grouped, listed } from '../../core/text/humanize';
import { findingsOfEntry, isWhole, passedOverIn } from '../open/entry';
import type { Inspection } from '../open/inspection';

/** One line that says how the checkpoint is, how much of it that is based on, and what the rules left aside. */
export function healthVerdict(inspection: Inspection, problems: Problem[]): string {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const findings = sumOf(inspection.weights, (entry) => findingsOfEntry(entry).length);
  const found = Object.entries({ error: errors, finding: findings, warning: problems.length - errors }).flatMap(
    ([noun, count]) => (count > 0 ? counted(count, noun) : []),
  );
  const isCalm =
    findings > 0 &&
    errors === 0 &&
    inspection.weights.every((entry) => findingsOfEntry(entry).every(({ severity }) => severity === 'note'));
  const done = inspection.isScanned && inspection.duplicatesSought;
  return `${found.length > 0 ? listed(found) : 'Nothing wrong found'}${done ? '' : ' so far'}.${isCalm ? ` ${findings === 1 ? 'It is a note, not a fault' : 'They are notes, not faults'}.` : ''}${coverageOf(inspection, problems)}${leftAside(inspection)}`;
}

function coverageOf({ entries, checkpoint, datasetCheck }: Inspection, problems: Problem[]): string {
  const summary = checkpoint.records?.summary();
  const [what, rest] = summary?.hasChecksums
    ? ['Both checksums', 'Images and duplicates were not: the dataset check does that.']
    : ['The framing', 'Their contents were not: the dataset check does that.'];
  const contents = datasetCheck?.coverage ?? (entries.length === 0 && rest);
  const records = summary
    ? ` ${what} of ${counted(summary.walked, 'record')} ${summary.hasChecksums ? 'were' : 'was'} checked.${contents ? ` ${contents}` : ''}`
    : '';
  if (entries.length === 0) return records;
  const scanned = entries.filter((entry) => entry.scanned && isWhole(entry));
  const checked = scanned.filter((entry) => entry.checked).length;
  const checksums = problems.some(({ code }) => code === 'bad-checksum')
    ? 'bad checksums'
    : checked === 0
      ? 'no stored checksums to check'
      : checked === scanned.length
        ? 'checksums good'
        : `checksums good for ${grouped(checked)} and none checked for the rest`;
  return ` ${grouped(scanned.length)} of ${counted(entries.length, 'tensor')} scanned, ${checksums}.${records}`;
}

function leftAside({ weights }: Inspection): string {
  const undecoded = sumOf(weights, ({ partOf }) => Number(partOf !== undefined));
  const passedOver = weights.filter((entry) => passedOverIn(entry).length > 0);
  const names = passedOver.map(({ tensor }) => `"${tensor.name}"`);
  const unjudged = sumOf(weights, (entry) =>
    Number(entry.scanned && isWhole(entry) && !entry.partOf && !hasRules(entry.tensor)),
  );
  return (
    (names.length > 0 ? ` Passed over as normal: ${listed(names, 2)}.` : '') +
    (undecoded > 0
      ? ` Not judged: ${counted(undecoded, 'tensor')} of quantized weights that cannot be computed.`
      : '') +
    (unjudged > 0
      ? ` No rule applies to ${counted(unjudged, 'tensor that does not hold floats', 'tensors that do not hold floats')}.`
      : '')
  );
}
