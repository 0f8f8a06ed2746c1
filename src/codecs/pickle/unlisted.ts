// A pickle can hold a tensor where no name leads: in another tensor's attribute, as a dict's key, or as a bare storage.
import { numpyArray } from './numpy';
import type { Pickle } from './unpickle';
import { sumOf } from '../../core/collections';
import { warning, type Problem } from '../../core/model/problem';
import { byteSize, counted, listed } from '../../core/text/humanize';
import type { Contents } from './contents';

/** Compares what the pickle refers to with what was listed, so that no values are dropped silently. */
export function unlistedProblems(
  { arrays }: Pickle,
  { reached }: Contents<unknown>,
  file: string,
  referred: { key: string; bytes: number }[] = [],
): Problem[] {
  const storages = referred.filter(({ key }) => !reached.has(key));
  const sizes = [...new Map(storages.map(({ key, bytes }) => [key, bytes])).values()].filter((bytes) => bytes > 0);
  const lost = arrays.filter((array) => !reached.has(array) && numpyArray(array)?.scalar === false);
  const what = [
    ...(sizes.length > 0 ? [`${counted(sizes.length, 'storage')} of ${byteSize(sumOf(sizes, (bytes) => bytes))}`] : []),
    ...(lost.length > 0 ? [counted(lost.length, 'NumPy array')] : []),
  ];
  if (what.length === 0) return [];
  const message = `${file} also holds ${listed(what)} to which no name leads, such as a bare storage or a tensor's attribute. Those values are not listed, scanned or converted.`;
  return [warning('unsupported', message, { file })];
}
