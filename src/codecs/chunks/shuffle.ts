// Shuffles put like bytes or bits together, so that they compress. Bytes after the last whole element stay in place.
import { wholeCodec, type Codec } from './codec';

/** Byte 0 of every element is stored first, then byte 1, and so on. */
export function unshuffleBytes(stored: Uint8Array, unit: number, into: Uint8Array): Uint8Array {
  const count = Math.floor(stored.length / unit);
  const inWords = unit === 4 && into.byteOffset % 4 === 0;
  if (inWords) unshuffleWords(stored, new Int32Array(into.buffer, into.byteOffset, count));
  for (let byte = 0, from = 0; byte < unit && count > 0 && !inWords; byte++) {
    for (let to = byte, end = from + count; from < end; to += unit) into[to] = stored[from++];
  }
  into.set(stored.subarray(count * unit), count * unit);
  return into;
}

function unshuffleWords(stored: Uint8Array, words: Int32Array): void {
  for (let at = 0, count = words.length; at < count; at++)
    words[at] =
      stored[at] | (stored[at + count] << 8) | (stored[at + 2 * count] << 16) | (stored[at + 3 * count] << 24);
}

/** The same with bits, the low one first. The number of elements is a multiple of 8, and `into` is all zeros. */
export function unshuffleBits(stored: Uint8Array, unit: number, into: Uint8Array): Uint8Array {
  const count = Math.floor(stored.length / unit);
  for (let bit = 0, from = 0; bit < 8 * unit; bit++) {
    for (let to = bit >> 3, end = from + count / 8; from < end; from++) {
      for (let place = 0; place < 8; place++, to += unit) into[to] |= ((stored[from] >> place) & 1) << (bit & 7);
    }
  }
  into.set(stored.subarray(count * unit), count * unit);
  return into;
}

export function unshuffle(unit: number): Codec {
  return wholeCodec((stored) => (unit > 1 ? unshuffleBytes(stored, unit, new Uint8Array(stored.length)) : stored));
}
