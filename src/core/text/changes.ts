// A comparison's summary in words, for the terminal, the page and the HTML report.
import type { MetadataValue } from '../model/metadata';
import { figure } from './humanize';

interface Group {
  changed: number;
  relativeL2: number | null;
}

/** Those that moved, the greatest change first. A change from all zeros has no figure, and is the greatest. */
export function mostMoved<Item extends Group>(groups: readonly Item[]): Item[] {
  return groups
    .filter(({ changed }) => changed > 0)
    .sort((a, b) => (b.relativeL2 ?? Infinity) - (a.relativeL2 ?? Infinity) || 0);
}

export function changeText({ relativeL2 }: Group): string {
  return relativeL2 === null ? '–' : figure(relativeL2, 3);
}

/** One side of a changed setting. What stands for a value that is not shown goes without quotes. */
export function settingText(value: MetadataValue | undefined): string {
  if (value === undefined) return '(absent)';
  return typeof value === 'string' && /^\((present|hidden|[\d,]+ items?)\)$/.test(value)
    ? value
    : JSON.stringify(value);
}
