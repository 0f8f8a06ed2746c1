// Numbers of a few bits each, packed into 32-bit words with the lowest bits first.
import type { Tile } from '../../core/tensor/computed';
import type { TileReader } from '../../core/tensor/tile-reader';

/** Fills `into` with the numbers of a tile of a packed matrix. */
export type Unpack = (reader: TileReader, tile: Tile, into: Float32Array) => Promise<void>;

export function wordsFor(fields: number, bits: number): number {
  return Math.ceil((fields * bits) / 32);
}

/** The field that begins `bit` bits after word `first`. Successive words are `step` apart. It may run on into the next word. */
export function fieldAt(words: Int32Array, first: number, step: number, bit: number, bits: number): number {
  const at = first + (bit >>> 5) * step;
  const shift = bit & 31;
  const low = words[at] >>> shift;
  return (shift + bits > 32 ? low | (words[at + step] << (32 - shift)) : low) & ((1 << bits) - 1);
}

/** Fills `into` with the fields of a tile, for a matrix that is packed along its rows. */
export async function unpackRows(
  reader: Pick<TileReader, 'words'>,
  tile: Tile,
  bits: number,
  into: Float32Array,
): Promise<void> {
  const { rows, column, columns } = tile;
  const first = Math.floor((column * bits) / 32);
  const width = wordsFor(column + columns, bits) - first;
  const words = await reader.words({ ...tile, column: first, columns: width });
  const skipped = column * bits - first * 32;
  for (let i = 0; i < rows; i++) unpackRow(words, i * width, skipped, bits, into, i * columns, columns);
}

function unpackRow(
  words: Int32Array,
  first: number,
  bit: number,
  bits: number,
  into: Float32Array,
  at: number,
  count: number,
): void {
  for (const end = at + count; at < end; at++, bit += bits) into[at] = fieldAt(words, first, 1, bit, bits);
}
