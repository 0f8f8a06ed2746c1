import { grouped } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';

/** Reads "0-99, 250, 900-" as ascending, disjoint `[start, end)` ranges. No text means all. */
export function parseRanges(text: string, count: number): [number, number][] {
  const parts = text
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean);
  if (parts.length === 0) return [[0, count]];
  const ranges = parts.map((part): [number, number] => {
    const match = /^(\d+)(\s*[-–]\s*(\d*))?$/.exec(part);
    const first = Number(match?.[1]);
    const last = !match?.[2] ? first : match[3] ? Number(match[3]) : count - 1;
    if (first <= last && last < count) return [first, last + 1];
    return fail(
      'unsupported',
      `"${part}" is not a record number or a range such as 10-19. The records are numbered 0 to ${grouped(count - 1)}.`,
    );
  });
  const merged: [number, number][] = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged;
}
