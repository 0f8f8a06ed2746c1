import { inflateNatively } from '#native-zlib';
import { joined, PIECE_BYTES, undecodable, type Codec, type Decoding } from './codec';
import { Inflater, type InflateStatus } from './inflater';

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
  const inflater = Inflater.start('zlib or gzip');
  const buffer = new Uint8Array(Math.min(PIECE_BYTES, decoding.maxBytes + 1));
  let status: InflateStatus = 'needs input';
  for await (const input of pieces) {
    inflater.feed(input);
    while (inflater.unread > 0 || status === 'going') {
      if (status === 'ended') inflater.restart();
      status = inflater.step(buffer);
      if (status === 'damaged') undecodable(decoding, inflater.damage);
      if (inflater.output.length > 0) yield inflater.output;
    }
  }
  if (status !== 'ended') undecodable(decoding, 'its compressed data is cut short');
}
