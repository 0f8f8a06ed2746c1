import { orderedDecoder } from '../../../codecs/byte-order';
import { checkedValues, type StoredChecksum } from '../../../codecs/checksum';
import { maskCrc } from '../../../codecs/crc32c';
import type { Message } from '../../../codecs/protobuf/read';
import { volume, type Box } from '../../../core/model/box';
import type { ByteSource } from '../../../core/io/byte-source';
import { uint32At } from '../../../core/io/bytes';
import { bytesOf, type DType } from '../../../core/model/dtype';
import type { Slice } from '../../../core/model/tensor';
import { grouped } from '../../../core/text/humanize';
import { cutShort, plainSlice, unreadableSlice } from '../../../core/tensor/plain-slice';
import { error, type Problem } from '../../../core/model/problem';
import { StoredStrings } from './strings';

/** The fields of a `BundleEntryProto`. */
export const ENTRY = { dtype: 1, shape: 2, shard: 3, offset: 4, size: 5, checksum: 6, slices: 7 };

export type Shard = { source: ByteSource } | { path: string; fault: Problem };

export interface DataFiles {
  /** The path of the index that refers to them. */
  index: string;
  shards: Shard[];
  bigEndian: boolean;
}

/** The values that one entry of the index points to: a whole tensor's, or one slice's. */
export function entrySlice(entry: Message, dtype: DType, box: Box, { index, shards, bigEndian }: DataFiles): Slice {
  const [number, offset, length] = [entry.int(ENTRY.shard), entry.int(ENTRY.offset), entry.int(ENTRY.size)];
  const count = volume(box.size);
  // Each string has at least a byte for its length, and the lengths have a checksum.
  const fits = dtype === 'string' ? length >= count + 4 : length === count * bytesOf(dtype);
  if (!fits || offset < 0 || !Number.isSafeInteger(offset + length) || number < 0 || number >= shards.length) {
    const message = `${index} is damaged: an entry's size does not fit its shape, or its place is impossible.`;
    return unreadableSlice(box, index, 0, error('corrupt', message, { file: index }));
  }
  const shard = shards[number];
  if ('fault' in shard) return unreadableSlice(box, shard.path, length, shard.fault);

  const { source } = shard;
  const checksum = checksumOf(entry, source.path, offset, length);
  if (dtype === 'string') {
    if (offset + length > source.size)
      return { ...unreadableSlice(box, source.path, length, cutShort(source)), offset };
    const strings = new StoredStrings(source, checksum, count, bigEndian);
    const open: Slice['open'] = async () => ({
      offset,
      length,
      checked: true,
      read: (start, end) => strings.read(start, end),
    });
    return { ...box, file: source.path, offset, bytes: length, open };
  }
  const slice = plainSlice(source, offset, dtype, box);
  const values = checkedValues(
    source,
    orderedDecoder(dtype, Math.min(offset, source.size), bigEndian),
    count,
    checksum,
  );
  return { ...slice, open: async () => ({ ...(await slice.open()), ...values }) };
}

function checksumOf(entry: Message, file: string, offset: number, length: number): StoredChecksum {
  const expected = uint32At(entry.runs(ENTRY.checksum).at(-1) ?? new Uint8Array(4), 0);
  const mismatch = (): Problem => {
    const message = `${file} is damaged, or is from another save than its index: the values at byte ${grouped(offset)} fail their CRC32C checksum. Restore the file from a copy.`;
    return error('bad-checksum', message, { file, offset, length });
  };
  return { kind: 'crc32c', offset, length, matches: (crc) => maskCrc(crc) === expected, mismatch };
}
