import { hasMagic } from '../../core/io/bytes';
import { TABLE_MAGIC } from '../../codecs/magics';

/** The first byte of a table's first record: V1 begins with its tensor list, and V2 with a shard count. */
export const FIRST_TAGS = { v1: 0x0a, v2: 0x08 };

/** Whether a file may be a table of this version. One that is cut short has only its start to go by. */
export function mayBeTable(version: 'v1' | 'v2', head: Uint8Array, tail: Uint8Array): boolean {
  const hasFooter = hasMagic(tail, TABLE_MAGIC, tail.length - TABLE_MAGIC.length);
  const afterVarint = (at: number): number => (head[at] & 0x80 ? afterVarint(at + 1) : at + 1);
  const value = afterVarint(2);
  // The first key is empty, so an uncompressed table begins with two zeros and a length.
  if (head[0] !== 0 || head[1] !== 0 || !Object.values(FIRST_TAGS).includes(head[value])) return hasFooter;
  if (head[value] !== FIRST_TAGS[version]) return false;
  return hasFooter || (version === 'v1' ? head[afterVarint(value + 1)] === 0x0a : head[2] <= 16 && head[2] > 0);
}
