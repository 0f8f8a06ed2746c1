// The one verdict. The header, Health, History, the terminal, the report and the exit status only render it.
import { sumOf } from '../../core/collections';
import { byteSize, counted, listed } from '../../core/text/humanize';
import { CHECKSUM_REASONS, type Part } from './part';

const MAX_REASONS = 6;

export interface Counts {
  errors: number;
  faults: number;
  warnings: number;
  notes: number;
}

export interface Verdict extends Counts {
  /** All was checked, and nothing fails. The command then ends with 0. */
  ok: boolean;
  /** `muted` means that nothing was found so far, and something is left to check. */
  tone: 'good' | 'warn' | 'bad' | 'muted';
  /** Such as "1 error and 2 notes.", or "Nothing wrong found." */
  headline: string;
  /** What that rests on, and what it leaves out. */
  basis: string;
}

export interface Grounds {
  /** Warnings and notes fail too. */
  strict?: boolean;
  /** What only a run's history shows, such as a blow-up. */
  events?: readonly { severity: 'fault' | 'note' }[];
}

export function assess(parts: readonly Part[], { strict = false, events = [] }: Grounds = {}): Verdict {
  const tally = (severity: string): number =>
    sumOf([events, ...parts.flatMap(({ problems, findings }) => [problems, findings])], (list) =>
      sumOf<{ severity: string }>(list, (one) => Number(one.severity === severity)),
    );
  const counts = { errors: tally('error'), faults: tally('fault'), warnings: tally('warning'), notes: tally('note') };
  const fails = counts.errors + counts.faults + (strict ? counts.warnings + counts.notes : 0) > 0;
  const isComplete = parts.every(({ progress }) => progress === 'read' || progress === 'listed');
  const found = countsInWords(counts);
  const hasOnlyRemarks = found !== '' && counts.errors + counts.faults === 0;
  return {
    ...counts,
    ok: isComplete && !fails,
    tone: fails ? 'bad' : counts.warnings > 0 ? 'warn' : isComplete ? 'good' : 'muted',
    headline: `${found || 'Nothing wrong found'}${hasOnlyRemarks ? ', and no fault' : ''}${isComplete ? '' : ' so far'}.`,
    basis: [amountRead(parts), checksumsInWords(parts), ...reasonsOf(parts)].filter(Boolean).join(' '),
  };
}

export function verdictText({ headline, basis }: Verdict): string {
  return `${headline} ${basis}`.trim();
}

/** Such as "1 error and 2 faults". Empty if all are 0. */
export function countsInWords({ errors = 0, faults = 0, warnings = 0, notes = 0 }: Partial<Counts>): string {
  const counts = Object.entries({ error: errors, fault: faults, warning: warnings, note: notes });
  return listed(counts.flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : [])));
}

function amountRead(parts: readonly Part[]): string {
  const checkpoints = parts.filter(({ kind }) => kind === 'checkpoint');
  const waiting = checkpoints.filter(({ progress }) => progress === 'waiting').map(({ name }) => name);
  if (waiting.length > 0) return `Not checked yet: ${listed(waiting, 3)}.`;
  if (checkpoints.length === 0 || parts.some(({ progress }) => progress !== 'read')) return '';
  const isAll = checkpoints.every(({ checks }) => checks.some(({ name, done }) => name === 'values' && done));
  return isAll ? `Read all ${byteSize(sumOf(parts, ({ bytes }) => bytes))}.` : '';
}

function checksumsInWords(parts: readonly Part[]): string {
  const read = parts.filter(({ checksums }) => checksums !== undefined);
  const bare = read.filter(({ checksums }) => checksums !== 'all');
  const mismatched = parts.some(({ problems }) => problems.some(({ code }) => code === 'bad-checksum'));
  if (read.length === 0) return '';
  if (bare.length === 0) return mismatched ? '' : 'The checksums match.';
  if (read.every(({ checksums }) => checksums === 'none') && !mismatched) return 'The files store no checksums.';
  const names = bare.map(({ name, checksums }) => (checksums === 'some' ? `some of ${name}` : name));
  return `No checksums are stored for ${listed(names, 2)}.${mismatched ? '' : ' The others match.'}`;
}

function reasonsOf(parts: readonly Part[]): string[] {
  const summarized = new Set(Object.values(CHECKSUM_REASONS));
  // A count of tensors would be taken for that of the main checkpoint.
  const withName = (reason: string, name: string): string =>
    parts.length > 1 ? reason.replace(/^[\d,]+ of [\d,]+ tensors?/, (count) => `${count} of ${name}`) : reason;
  const all = new Set(
    parts.flatMap(({ name, checks }) =>
      checks.flatMap(({ reason }) => (reason && !summarized.has(reason) ? withName(reason, name) : [])),
    ),
  );
  const shown = [...all].slice(0, MAX_REASONS);
  const rest = all.size - shown.length;
  return rest > 0 ? [...shown, `The report lists ${counted(rest, 'more check')} that left something out.`] : shown;
}
