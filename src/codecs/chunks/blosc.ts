// Blosc 1: a header of 16 bytes, the offset of each block, and the blocks. Each is shuffled and compressed by itself.
import { memorySource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';
import { Cursor } from '../cursor';
import { decoded, joined, undecodable, type Codec, type Decoding } from './codec';
import { bloscLzBlock, lz4Block } from './lz';
import { unshuffleBits, unshuffleBytes } from './shuffle';
import { inflate } from './zlib';
import { zstd } from './zstd';

const FLAGS = { byteShuffle: 1, stored: 2, bitShuffle: 4, unsplit: 16 };
const VERSION = 2;
/** A block is split into a stream for each byte of an element only within these bounds. */
const MAX_STREAMS = 16;
const MIN_STREAM_BYTES = 128;

type Unpack = (input: Uint8Array, output: Uint8Array, decoding: Decoding) => void | Promise<void>;

function unpackerOf(codec: Codec): Unpack {
  return async (input, output, decoding) => {
    let filled = 0;
    const bounds = { ...decoding, maxBytes: output.length };
    for await (const piece of decoded(memorySource(decoding.file, input), [codec], bounds)) {
      output.set(piece, filled);
      filled += piece.length;
    }
    if (filled < output.length) undecodable(decoding, 'one of its blocks is cut short');
  };
}

/** By the top three bits of the flags. The one left out is Snappy. */
const UNPACKERS = [bloscLzBlock, lz4Block, undefined, unpackerOf(inflate), unpackerOf(zstd)];

export const blosc: Codec = async function* (pieces, decoding) {
  const { subject, file } = decoding;
  const frame = new Cursor(await joined(pieces, decoding), subject);
  const [version, , flags, unit] = frame.take(4);
  const [bytes, blockBytes, storedBytes] = [frame.u32(), frame.u32(), frame.u32()];
  if (storedBytes > frame.bytes.length) undecodable(decoding, 'its compressed data is cut short');
  if (bytes > decoding.maxBytes || blockBytes === 0 || unit === 0) undecodable(decoding, 'its Blosc header is wrong');
  if (flags & FLAGS.stored) return yield frame.take(bytes);
  const unpack = version === VERSION ? UNPACKERS.at(flags >> 5) : undefined;
  if (!unpack) fail('unsupported', `${subject} is not read: it is Blosc with Snappy, Blosc 2, or damaged.`, { file });

  const largest = Math.min(bytes, blockBytes);
  checkLimit('itemBytes', largest, subject);
  const [shuffled, plain] = [new Uint8Array(largest), new Uint8Array(largest)];
  const isSplit = !(flags & FLAGS.unsplit) && unit <= MAX_STREAMS && blockBytes / unit >= MIN_STREAM_BYTES;
  for (let done = 0; done < bytes; done += blockBytes) {
    const length = Math.min(blockBytes, bytes - done);
    const [block, into] = [shuffled.subarray(0, length), plain.subarray(0, length)];
    const streamBytes = isSplit && length === blockBytes ? length / unit : length;
    if (!Number.isInteger(streamBytes)) undecodable(decoding, 'its Blosc header is wrong');
    const streams = new Cursor(frame.bytes, subject, frame.u32());
    for (let at = 0; at < length; at += streamBytes) {
      const input = streams.take(streams.u32());
      if (input.length === streamBytes) block.set(input, at);
      else await unpack(input, block.subarray(at, at + streamBytes), decoding);
    }
    const hasBitShuffle = flags & FLAGS.bitShuffle && Math.floor(length / unit) % 8 === 0;
    if (flags & FLAGS.byteShuffle && unit > 1) yield unshuffleBytes(block, unit, into);
    else yield hasBitShuffle ? unshuffleBits(block, unit, into.fill(0)) : block;
  }
};
