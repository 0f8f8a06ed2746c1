// Where a dataset's values are, and for a chunked one, where each chunk is.
import { gridShape } from '../../codecs/chunks/grid';
import { indices } from '../../core/collections';
import { positionOf, volume, type Shape } from '../../core/model/box';
import { walkExtensibleArray, walkFixedArray } from './structures/arrays';
import { walkNewTree, walkOldTree } from './structures/b-trees';
import { NONE, type Fields, type Hdf5File, type OnLoss } from './structures/file';

const CLASSES = ['compact', 'contiguous', 'chunked', 'virtual'] as const;
const INDEXES = ['old tree', 'single', 'implicit', 'fixed array', 'extensible array', 'new tree'] as const;
/** What each kind of index has in the message, none of which is needed. */
const PARAMETER_BYTES = [0, 0, 0, 1, 5, 6];
const FLAGS = { plainEdges: 1, filteredSingle: 2 };

export interface Chunk {
  offset: number;
  bytes: number;
  /** Bit n is set if filter n was not applied. */
  skipped: number;
}

export interface ChunkedLayout {
  kind: 'chunked';
  offset: number;
  /** A chunk's shape, and last the bytes of an element. */
  sizes: Shape;
  index: (typeof INDEXES)[number];
  /** Chunks that reach beyond the dataset are stored without filters. */
  plainEdges?: boolean;
  single?: Chunk;
}

export type DataLayout = ChunkedLayout | { kind: 'virtual' } | { kind: 'contiguous'; offset: number; bytes?: number };

export function parseLayout(fields: Fields): DataLayout {
  const version = fields.version(1, 5, 'a layout');
  const oldRank = version < 3 ? fields.u8() : 0;
  const kind = CLASSES.at(fields.u8()) ?? fields.corrupt('a dataset has no known layout');
  const sizesOf = (rank: number, width = 4): Shape => indices(rank).map(() => fields.uint(width));
  const compact = (bytes: number): DataLayout => ({ kind: 'contiguous', offset: fields.part(bytes).offset, bytes });
  if (kind === 'virtual') return { kind };
  if (version < 3) {
    fields.skip(5);
    const [offset, sizes] = [kind === 'compact' ? NONE : fields.address(), sizesOf(oldRank)];
    if (kind === 'compact') return compact(fields.u32());
    return kind === 'chunked' ? { kind, offset, sizes, index: 'old tree' } : { kind, offset };
  }
  if (kind === 'compact') return compact(fields.u16());
  if (kind === 'contiguous') return { kind, offset: fields.address(), bytes: fields.length() };
  if (version === 3) {
    const rank = fields.u8();
    return { kind, offset: fields.address(), sizes: sizesOf(rank), index: 'old tree' };
  }
  const [flags, sizes, code] = [fields.u8(), sizesOf(fields.u8(), fields.u8()), fields.u8()];
  const index = INDEXES.at(code) ?? fields.corrupt('a dataset has no known index of chunks');
  fields.skip(PARAMETER_BYTES[code]);
  const isFiltered = index === 'single' && flags & FLAGS.filteredSingle;
  const [bytes, skipped] = isFiltered ? [fields.length(), fields.u32()] : [volume(sizes), 0];
  const offset = fields.address();
  return { kind, offset, sizes, index, plainEdges: !!(flags & FLAGS.plainEdges), single: { offset, bytes, skipped } };
}

/** Visits each chunk that was written, with its place in the grid. */
export async function walkChunks(
  file: Hdf5File,
  { offset, sizes, index, single }: ChunkedLayout,
  maxShape: Shape,
  onLoss: OnLoss,
  visit: (place: Shape, chunk: Chunk) => void,
): Promise<void> {
  const chunkShape = sizes.slice(0, -1);
  const plainBytes = volume(sizes);
  // Without filters, an entry is only an address.
  const visitEntry = (entry: Fields, place: () => Shape): void => {
    const address = entry.address();
    if (address === NONE) return;
    const [bytes, skipped] = entry.remaining > 4 ? [entry.uint(entry.remaining - 4), entry.u32()] : [plainBytes, 0];
    visit(place(), { offset: address, bytes, skipped });
  };
  // Arrays are row-major over the greatest grid, with an unlimited axis moved to the front.
  const maxGrid = gridShape(maxShape, chunkShape);
  const front = Math.max(0, maxGrid.indexOf(NONE));
  const moved = [maxGrid[front], ...maxGrid.toSpliced(front, 1)];
  const placeOf = (number: number): Shape => {
    const [along, ...others] = positionOf(number, moved);
    if (!(number < volume(moved)) || moved.includes(NONE, 1)) file.corrupt('a chunk lies outside its dataset');
    return others.toSpliced(front, 0, along);
  };
  const visitNumbered = (entry: Fields, number: number): void => visitEntry(entry, () => placeOf(number));

  switch (index) {
    case 'single':
      return single && visit(placeOf(0), single);
    case 'implicit':
      if (offset + volume(maxGrid) * plainBytes > file.superblock.end) file.corrupt('chunks lie outside it');
      for (let number = 0; number < volume(maxGrid); number++)
        visit(placeOf(number), { offset: offset + number * plainBytes, bytes: plainBytes, skipped: 0 });
      return;
    case 'fixed array':
      return walkFixedArray(file, offset, onLoss, visitNumbered);
    case 'extensible array':
      return walkExtensibleArray(file, offset, onLoss, visitNumbered);
    case 'new tree':
      return walkNewTree(file, offset, onLoss, (record) =>
        visitEntry(record.part(record.remaining - 8 * chunkShape.length), () => chunkShape.map(() => record.uint(8))),
      );
    case 'old tree':
      return walkOldTree(file, offset, {
        type: 1,
        keyBytes: 8 + 8 * sizes.length,
        onLoss,
        visit(key, address) {
          const [bytes, skipped] = [key.u32(), key.u32()];
          const place = chunkShape.map((length) => key.uint(8) / length);
          if (!place.every(Number.isSafeInteger)) file.corrupt('a chunk lies off its grid');
          visit(place, { offset: address, bytes, skipped });
        },
      });
  }
}
