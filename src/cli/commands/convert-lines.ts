// What `convert` prints.
import type { ConversionReport } from '../../api/report/schema';
import { sumOf } from '../../core/collections';
import { byteSize, counted, figure, grouped, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { styled, type Style } from '../terminal/print';

/** `--json` has the rest. */
const MAX_LINES = 12;
const MAX_NAMED = 5;
const LABEL_WIDTH = 'warning'.length;
const STYLES: Record<string, Style> = { loss: 'red', warning: 'yellow', change: 'bold' };

function labelled(label: string, text: string): string {
  return `${styled(STYLES[label] ?? 'dim', label.padEnd(LABEL_WIDTH))}  ${text}`;
}

function abridged(label: string, lines: string[]): string[] {
  const more = lines.length > MAX_LINES ? [`and ${grouped(lines.length - MAX_LINES)} more`] : [];
  return [...lines.slice(0, MAX_LINES), ...more].map((line, at) => labelled(at === 0 ? label : '', visible(line)));
}

export function noteLines(notes: ConversionReport['notes']): string[] {
  return notes.flatMap(({ kind, message, tensors }) => [
    labelled(kind === 'info' ? 'note' : kind, visible(message)),
    ...(tensors.length > 0 ? [labelled('', styled('dim', visible(listed(tensors, MAX_NAMED))))] : []),
  ]);
}

export function planLines({ files, renamed, notes, merged = [] }: ConversionReport): string[] {
  const outputs = files.map(({ name, size, estimated }) => `${name}  ${estimated ? 'about ' : ''}${byteSize(size)}`);
  return [
    ...noteLines(notes),
    ...abridged(
      'merge',
      // The rounding's share of each figure comes from a sample.
      merged
        .toSorted(
          (a, b) => Number(b.nonFinite ?? 0) - Number(a.nonFinite ?? 0) || (b.relativeL2 ?? 0) - (a.relativeL2 ?? 0),
        )
        .map(
          ({ name, relativeL2, nonFinite }) =>
            `${name}  relative L2 ${nonFinite ? 'NaN or Inf' : relativeL2 === null ? '–' : `about ${figure(relativeL2, 3)}`}`,
        ),
    ),
    ...abridged(
      'rename',
      renamed.map(({ from, to }) => `${from} → ${to}`),
    ),
    ...abridged('output', outputs),
  ];
}

/** Such as "7 tensors in 2 files, 4.10 kB". */
export function totals({ files, tensors, records }: ConversionReport): string {
  const content =
    tensors === undefined ? records !== undefined && counted(records, 'record') : counted(tensors, 'tensor');
  const size = `${files.some(({ estimated }) => estimated) ? 'about ' : ''}${byteSize(sumOf(files, (file) => file.size))}`;
  return `${content ? `${content} in ` : ''}${counted(files.length, 'file')}, ${size}`;
}
