// pako, because a DecompressionStream costs more to start than a small chunk does to inflate.
import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from 'pako';
import { inflateNatively } from '#native-zlib';
import { joined, PIECE_BYTES, undecodable, type Codec, type Decoding } from './codec';

/** A window of 32 kB, under either header. */
const ZLIB_OR_GZIP = 15 + 32;
/** Native zlib takes a chunk whole. */
const MAX_NATIVE_BYTES = 8 * 2 ** 20;

/** A zlib stream or a gzip file. Its own checksum is checked. */
export const inflate: Codec = async function* (pieces, decoding) {
  if (!inflateNatively || decoding.maxBytes > MAX_NATIVE_BYTES) return yield* inflatePieces(pieces, decoding);
  const whole = await joined(pieces, decoding);
  const inflated = inflateNatively(whole, decoding.maxBytes);
  yield* inflated ? [inflated] : inflatePieces([whole], decoding);
};

async function* inflatePieces(
  pieces: AsyncIterable<Uint8Array> | Uint8Array[],
  decoding: Decoding,
): AsyncGenerator<Uint8Array> {
  const zlib = new ZStream();
  zlibInflateInit2(zlib, ZLIB_OR_GZIP);
  const output = new Uint8Array(Math.min(PIECE_BYTES, decoding.maxBytes + 1));
  let ended = false;
  for await (const input of pieces) {
    Object.assign(zlib, { input, next_in: 0, avail_in: input.length });
    while (zlib.avail_in > 0 || (!ended && zlib.avail_out === 0)) {
      if (ended) zlibInflateReset(zlib);
      Object.assign(zlib, { output, next_out: 0, avail_out: output.length });
      const status = zlibInflate(zlib, Z_NO_FLUSH);
      ended = status === Z_STREAM_END;
      if (!ended && status !== Z_OK && status !== Z_BUF_ERROR)
        undecodable(decoding, `it cannot be inflated (${zlib.msg || 'it needs a dictionary'})`);
      if (zlib.next_out > 0) yield output.subarray(0, zlib.next_out);
    }
  }
  if (!ended) undecodable(decoding, 'its compressed data is cut short');
}
