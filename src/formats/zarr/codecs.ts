// The codecs from bytes to bytes, by the names that both versions of Zarr give them.
import { startCrc } from '../../codecs/checksum';
import { blosc } from '../../codecs/chunks/blosc';
import { undecodable, wholeCodec, type Codec } from '../../codecs/chunks/codec';
import { lz4Block } from '../../codecs/chunks/lz';
import { unshuffle } from '../../codecs/chunks/shuffle';
import { inflate } from '../../codecs/chunks/zlib';
import { zstd } from '../../codecs/chunks/zstd';
import { concatBytes, uint32At } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';

export const CRC_BYTES = 4;

/** The checksum follows the data, so the last bytes of each piece are held back. */
export const crc32c: Codec = async function* (pieces, decoding) {
  const crc = await startCrc('crc32c');
  let tail: Uint8Array = new Uint8Array(0);
  for await (const piece of pieces) {
    const bytes = concatBytes([tail, piece]);
    const data = bytes.subarray(0, -CRC_BYTES);
    tail = bytes.subarray(data.length);
    crc.update(data);
    yield data;
  }
  if (crc.finish() !== uint32At(tail, 0) || tail.length < CRC_BYTES)
    undecodable(decoding, 'its checksum does not match');
};

/** As numcodecs frames it: the inflated size, and one block. */
const lz4 = wholeCodec((bytes, decoding) => {
  const size = uint32At(bytes, 0);
  if (size > decoding.maxBytes) undecodable(decoding, 'it inflates to more than it should hold');
  checkLimit('itemBytes', size, decoding.subject);
  const output = new Uint8Array(size);
  lz4Block(bytes.subarray(4), output, decoding);
  return output;
});

const CODECS = new Map(Object.entries({ zstd, gzip: inflate, zlib: inflate, blosc, lz4, crc32c }));

export interface NamedCodec {
  name: string;
  configuration: Metadata;
}

/** Undefined for one that is not read. */
export function codecNamed({ name, configuration }: NamedCodec): Codec | undefined {
  const plain = name.replace(/^numcodecs\./, '');
  const { elementsize = 4, location = 'end' } = configuration;
  if (plain === 'shuffle') return Number.isSafeInteger(elementsize) ? unshuffle(Number(elementsize)) : undefined;
  return location === 'end' ? CODECS.get(plain) : undefined;
}

export function hasChecksum({ name, configuration }: NamedCodec): boolean {
  return /(crc32c|gzip|zlib)$/.test(name) || (name.endsWith('zstd') && configuration.checksum === true);
}
