// A record is its payload's length in 8 bytes, a checksum of those, the payload, and a checksum of that.
// https://www.tensorflow.org/tutorials/load_data/tfrecord#tfrecords_format_details
import { maskCrc, shortCrc32c } from '../../../codecs/crc32c';
import { uint32At } from '../../../core/io/bytes';

export const HEADER_BYTES = 12;
export const FOOTER_BYTES = 4;
export const FRAME_BYTES = HEADER_BYTES + FOOTER_BYTES;

/** The payload's length, if a header whose checksum is right lies at `at`. */
export function lengthAt(bytes: Uint8Array, at: number): number | undefined {
  if (at + HEADER_BYTES > bytes.length || maskCrc(shortCrc32c(bytes, at, at + 8)) !== uint32At(bytes, at + 8))
    return undefined;
  return uint32At(bytes, at) + 2 ** 32 * uint32At(bytes, at + 4);
}

export function headerOf(length: number): Uint8Array {
  const header = new Uint8Array(HEADER_BYTES);
  const view = new DataView(header.buffer);
  view.setBigUint64(0, BigInt(length), true);
  view.setUint32(8, maskCrc(shortCrc32c(header, 0, 8)), true);
  return header;
}

/** The first header at or after `from`. Nothing is aligned, so every byte may begin one. */
export function findHeader(bytes: Uint8Array, from: number): number | undefined {
  for (let at = from; at + HEADER_BYTES <= bytes.length; at++) {
    // No record has 4 GiB, and the checksum of a length of 0 is not 0. That spares nearly all checksums.
    if (bytes[at + 7] !== 0 || uint32At(bytes, at + 4) !== 0) continue;
    if ((uint32At(bytes, at) !== 0 || uint32At(bytes, at + 8) !== 0) && lengthAt(bytes, at) !== undefined) return at;
  }
  return undefined;
}
