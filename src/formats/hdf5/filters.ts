// What a dataset's chunks went through on their way into the file.
import { undecodable, wholeCodec, type Codec } from '../../codecs/chunks/codec';
import { lz4Block } from '../../codecs/chunks/lz';
import { unshuffle } from '../../codecs/chunks/shuffle';
import { Cursor } from '../../codecs/cursor';
import { indices } from '../../core/collections';
import { roundUp, uint32At } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';
import type { Fields } from './structures/file';

const FLETCHER = 3;
const MAX_FILTERS = 32;
/** Few enough that the sums stay exact. */
const FLETCHER_RUN_BYTES = 2 ** 16;

/** By their registered numbers. A filter need not store its name. */
const NAMES: Partial<Record<number, string>> = {
  4: 'SZIP',
  5: 'N-bit',
  6: 'scale-offset',
  305: 'LZO',
  307: 'bzip2',
  32008: 'Bitshuffle',
  32013: 'ZFP',
  32026: 'Blosc2',
};

const CODECS: Partial<Record<number, (values: number[]) => Promise<Codec> | Codec>> = {
  1: async () => (await import('../../codecs/chunks/zlib')).inflate,
  2: ([elementBytes]) => unshuffle(elementBytes),
  [FLETCHER]: () => fletcher32,
  32000: () => lzf,
  32001: async () => (await import('../../codecs/chunks/blosc')).blosc,
  32004: () => lz4,
  32015: async () => (await import('../../codecs/chunks/zstd')).zstd,
};

export interface Filter {
  name: string;
  /** Undoes it. Absent for one that is not read. */
  codec?: Codec;
  isChecksum: boolean;
}

/** In the order in which they were applied. */
export async function parseFilters(fields: Fields): Promise<Filter[]> {
  const [version, count] = [fields.version(1, 2, 'a list of filters'), fields.u8()];
  if (count > MAX_FILTERS) fields.corrupt('a dataset has too many filters');
  fields.skip(version === 1 ? 6 : 0);
  const filters: Filter[] = [];
  while (filters.length < count) {
    const id = fields.u16();
    const nameBytes = version === 1 || id >= 256 ? fields.u16() : 0;
    const [, valueCount] = [fields.u16(), fields.u16()];
    const [ownName] = fields.text(roundUp(nameBytes, version === 1 ? 8 : 1)).split(/[\0;]/);
    const values = indices(valueCount).map(() => fields.u32());
    fields.skip(version === 1 ? 4 * (valueCount % 2) : 0);
    const name = NAMES[id] ?? ownName;
    filters.push({
      name: name ? `${id} (${name})` : String(id),
      codec: await CODECS[id]?.(values),
      isChecksum: id === FLETCHER,
    });
  }
  return filters;
}

/** Two running sums of big-endian words follow the data. */
const fletcher32 = wholeCodec((bytes, { subject, file }) => {
  const data = bytes.subarray(0, -4);
  let low = 0;
  let high = 0;
  for (let at = 0; at < data.length; low %= 0xffff, high %= 0xffff) {
    for (const end = Math.min(data.length, at + FLETCHER_RUN_BYTES); at < end; at += 2)
      high += low += (data[at] << 8) | data[at + 1];
  }
  const stored = uint32At(bytes, data.length);
  if ((stored & 0xffff) % 0xffff === low && (stored >>> 16) % 0xffff === high) return data;
  const message = `${subject} fails its Fletcher-32 check, so its values cannot be trusted. Copy or download the file again.`;
  return fail('bad-checksum', message, { file });
});

/** h5py's own compression: runs of up to 32 literal bytes, and copies from up to 8 kB back. */
const lzf = wholeCodec((input, decoding) => {
  const room = Math.min(decoding.maxBytes, 88 * input.length);
  checkLimit('itemBytes', room, decoding.subject);
  const output = new Uint8Array(room);
  let [at, filled] = [0, 0];
  while (at < input.length && filled <= room) {
    const control = input[at++];
    if (control < 32) {
      for (const end = at + control + 1; at < end;) output[filled++] = input[at++];
      continue;
    }
    const length = 2 + (control >> 5) + (control >> 5 === 7 ? input[at++] : 0);
    let from = filled - ((control & 31) << 8) - input[at++] - 1;
    if (!(from >= 0)) undecodable(decoding, 'its LZF data cannot be inflated');
    for (const end = filled + length; filled < end;) output[filled++] = output[from++];
  }
  if (at !== input.length || filled > room) undecodable(decoding, 'its LZF data cannot be inflated');
  return output.subarray(0, filled);
});

/** Big-endian sizes of the whole and of a block, then each block after its stored size. */
const lz4 = wholeCodec((input, decoding) => {
  const frame = new Cursor(input, decoding.subject);
  const size = (width: number): number => frame.take(width).reduce((sum, byte) => sum * 256 + byte, 0);
  const [bytes, blockBytes] = [size(8), size(4)];
  if (bytes > decoding.maxBytes || blockBytes === 0) undecodable(decoding, 'its LZ4 header is wrong');
  checkLimit('itemBytes', bytes, decoding.subject);
  const output = new Uint8Array(bytes);
  for (let at = 0; at < bytes; at += blockBytes) {
    const [stored, block] = [frame.take(size(4)), output.subarray(at, at + blockBytes)];
    if (stored.length === block.length) block.set(stored);
    else lz4Block(stored, block, decoding);
  }
  return output;
});
