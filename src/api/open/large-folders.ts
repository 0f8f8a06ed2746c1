// A read of each file in a large folder would take minutes, so those that cannot well be checkpoints are left for last.
import { groupBy } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import { INDEX_NAME, MEDIA_NAME, TEXT_NAME } from '../../core/io/file-kinds';
import { FORMATS } from '../../formats/registry';

/** With more files than this of one extension, their names decide which are read. */
const MAX_FEW = 200;
/** Whatever its name says, a larger file may be weights. */
const MAX_TEXT_BYTES = 2 ** 20;
const DESCRIPTOR = /\.json$/i;

/** How far a search goes into such files. Each depth takes in those before it. */
export const DEPTHS = ['likely', 'descriptors', 'text'] as const;
export type Depth = (typeof DEPTHS)[number];

/** The files that a search to this depth does not read. A checkpoint can still name one as its own. */
export function passedOver(files: readonly ByteSource[], depth: Depth): Set<ByteSource> {
  const isPassed = ({ path, size }: ByteSource): boolean => {
    if (MEDIA_NAME.test(path)) return true;
    if (!TEXT_NAME.test(path) || INDEX_NAME.test(path) || size > MAX_TEXT_BYTES) return false;
    return depth === 'likely' || (depth === 'descriptors' && !DESCRIPTOR.test(path));
  };
  const kinds = groupBy(files, ({ path }) => path.slice(path.lastIndexOf('.')).toLowerCase());
  const bulk = [...kinds.values()].flatMap((kind) => (kind.length > MAX_FEW ? kind.filter(isPassed) : []));
  return new Set([...bulk, ...bulkDataFiles(files)]);
}

function bulkDataFiles(files: readonly ByteSource[]): ByteSource[] {
  if (files.length <= MAX_FEW) return [];
  const paths = files.map(({ path }) => path);
  const tests = FORMATS.flatMap(({ dataAmong }) => dataAmong?.(paths) ?? []);
  const data = files.filter(({ path }) => tests.some((isData) => isData(path)));
  return data.length > MAX_FEW ? data : [];
}

/** A descriptor is of use only with its blob, and a blob without one is a binary file that nothing has claimed. */
export function mayHideDescriptor(
  unread: Iterable<ByteSource>,
  unrecognized: { path: string; size: number }[],
): boolean {
  const isBlob = ({ path, size }: { path: string; size: number }): boolean =>
    size > 0 && !MEDIA_NAME.test(path) && !TEXT_NAME.test(path);
  return unrecognized.some(isBlob) && [...unread].some(({ path }) => DESCRIPTOR.test(path));
}
