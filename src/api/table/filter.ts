import { compareNames } from '../../core/text/natural-order';
import { typeName } from '../../core/model/tensor';
import type { Platform } from '../../platform/platform';
import type { Entry } from '../open/entry';
import { asksAboutValues, filterTest } from './conditions';
import { shownName, tensorRowStats } from './row';

export interface TableFilter {
  text: string;
  regex: boolean;
  /** Empty for all. */
  dtype: string;
}

export const NO_FILTER: TableFilter = { text: '', regex: false, dtype: '' };

function namesOf({ tensor: { name, displayName } }: Entry): string[] {
  return displayName === undefined ? [name] : [name, displayName];
}

/** By the names that are shown, with `layer2` before `layer10`. */
export function inNaturalOrder(entries: readonly Entry[]): Entry[] {
  return entries.toSorted((a, b) => compareNames(shownName(a), shownName(b)));
}

/** The entries that pass, in the order given. */
export async function filterEntries(
  entries: readonly Entry[],
  filter: TableFilter,
  platform: Platform,
): Promise<Entry[]> {
  const typed = entries.filter(({ tensor }) => filter.dtype === '' || typeName(tensor) === filter.dtype);
  if (filter.regex && filter.text !== '') {
    const names = typed.flatMap(namesOf);
    const matches = await platform.applyPattern({ names, pattern: filter.text, flags: 'i', replacement: '' });
    const matched = new Set(names.filter((_, index) => matches[index] !== null));
    return typed.filter((entry) => namesOf(entry).some((name) => matched.has(name)));
  }
  if (filter.text.trim() === '') return typed;
  const among = entries.map((entry) => ({ names: namesOf(entry), dtype: typeName(entry.tensor) }));
  const [passes, needsScan] = [filterTest(filter.text, among), filterNeedsScan(filter)];
  return typed.filter((entry) => (entry.scanned || !needsScan) && passes(namesOf(entry), () => tensorRowStats(entry)));
}

/** Whether it asks about the values. */
export function filterNeedsScan({ text, regex }: Pick<TableFilter, 'text' | 'regex'>): boolean {
  return !regex && asksAboutValues(text);
}
