import type { Health, Overview } from '../../client/types';
import { sumOf } from '../../core/collections';
import { counted, grouped, listed } from '../../core/text/humanize';
import { KINDS } from './kinds';

/** One line that says how the checkpoint is, and how much of it that is based on. */
export function verdictOf(
  { tensors, scanned, checked, groups }: Health,
  { problems, problemCounts }: Overview,
  done: boolean,
): { tone: string; text: string } {
  const findings = sumOf(groups, ({ count }) => count);
  const { errors, warnings } = problemCounts;
  const found = Object.entries({ error: errors, finding: findings, warning: warnings }).flatMap(([noun, count]) =>
    count > 0 ? counted(count, noun) : [],
  );
  const checksums = problems.some(({ code }) => code === 'bad-checksum')
    ? 'bad checksums'
    : checked === 0
      ? 'no stored checksums to check'
      : checked === scanned
        ? 'checksums good'
        : `checksums good for the ${grouped(checked)} that have one`;
  const coverage = tensors > 0 ? ` ${grouped(scanned)} of ${counted(tensors, 'tensor')} scanned, ${checksums}.` : '';
  const tones = new Set(groups.map(({ kind }) => KINDS[kind].tone));
  const tone =
    errors > 0 || tones.has('error') ? 'bad' : tones.has('warning') || warnings > 0 ? 'warn' : done ? 'good' : 'muted';
  return {
    tone,
    text: `${found.length > 0 ? listed(found) : 'Nothing wrong found'}${done ? '' : ' so far'}.${coverage}`,
  };
}
