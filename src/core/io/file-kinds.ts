// What a file's name suggests, for folders too large to read every file.
import { groupBy } from '../collections';
import { baseName, folderOf } from './paths';

/** A series of text files longer than this is not even listed at first. */
const MAX_SERIES = 1000;
export const MEDIA_NAME = /\.(jpe?g|jfif|png|gif|webp|bmp|tiff?|svg|wav|flac|mp[34]|ogg|pdf|pyc)$/i;
export const TEXT_NAME = /\.(jsonl?|log|out|err|ya?ml|toml|ini|cfg|txt|[ct]sv|xml|html?|md|py|sh|js)$/i;
export const INDEX_NAME = /\.index\b[^/]*\.json$/i;

/**
 * By names alone: the text files that are many and differ only in their numbers, as logs do. One that shares
 * its stem with a binary file may be that file's descriptor, and is not among them.
 */
export function numberedText(paths: string[]): Set<string> {
  const stemOf = (path: string): string => folderOf(path) + baseName(path).split('.')[0];
  const binary = new Set(paths.filter((path) => !TEXT_NAME.test(path) && !MEDIA_NAME.test(path)).map(stemOf));
  const text = paths.filter(
    (path) => TEXT_NAME.test(path) && /\d/.test(baseName(path)) && !INDEX_NAME.test(path) && !binary.has(stemOf(path)),
  );
  const series = groupBy(text, (path) => baseName(path).replace(/\d+/g, '0'));
  return new Set([...series.values()].filter(({ length }) => length > MAX_SERIES).flat());
}
