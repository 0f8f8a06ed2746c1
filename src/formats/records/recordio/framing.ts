// dmlc's RecordIO framing: https://github.com/dmlc/dmlc-core/blob/main/include/dmlc/recordio.h
// A part is the magic, a word with a 3-bit flag over a 29-bit length, the data, and zeros up to a multiple of 4.
import { readUpTo, type ByteRange, type ByteSource } from '../../../core/io/byte-source';
import { latin1Bytes, roundUp, uint32At } from '../../../core/io/bytes';

export const MAGIC = 0xced7230a;
export const MAGIC_TEXT = '\x0a\x23\xd7\xce';
export const MAGIC_BYTES = latin1Bytes(MAGIC_TEXT);
export const HEADER_BYTES = 8;
export const LENGTH_MASK = 0x1fffffff;
export const FLAG = { whole: 0, first: 1, middle: 2, last: 3 } as const;

/** dmlc cuts a payload where it has the magic, and puts it back on reading. ML-IO cuts anywhere, and puts nothing back. */
export type Dialect = 'dmlc' | 'ml-io';

/** Where one record lies. */
export interface Frame {
  offset: number;
  end: number;
  parts: ByteRange[];
}

/** Why no record begins at some offset. */
export type Defect = 'no-magic' | 'bad-flag' | 'cut';

export async function readFrame(source: ByteSource, offset: number): Promise<Frame | Defect> {
  const parts: ByteRange[] = [];
  for (let position = offset; ;) {
    const header = await readUpTo(source, position, HEADER_BYTES);
    if (header.subarray(0, 4).some((byte, at) => byte !== MAGIC_BYTES[at])) return 'no-magic';
    if (header.length < HEADER_BYTES) return 'cut';
    const word = uint32At(header, 4);
    const [flag, length] = [word >>> 29, word & LENGTH_MASK];
    if (parts.length === 0 ? flag > FLAG.first : flag !== FLAG.middle && flag !== FLAG.last) return 'bad-flag';
    parts.push({ offset: position + HEADER_BYTES, length });
    position += HEADER_BYTES + roundUp(length, 4);
    if (position > source.size) return 'cut';
    if (flag === FLAG.whole || flag === FLAG.last) return { offset, end: position, parts };
  }
}

/** dmlc only cuts at multiples of 4, so any other cut shows that ML-IO wrote it. */
export function showsMlIo({ parts }: Frame): boolean {
  return parts.slice(0, -1).some(({ length }) => length % 4 !== 0);
}

function payloadLength({ parts }: Frame, dialect: Dialect): number {
  return parts.reduce((sum, { length }) => sum + length, dialect === 'dmlc' ? 4 * (parts.length - 1) : 0);
}

/** A record's reassembled payload, readable by range. */
export function payloadOf(source: ByteSource, frame: Frame, dialect: Dialect): ByteSource {
  const pieces = frame.parts.flatMap((part, index) => (index > 0 && dialect === 'dmlc' ? [MAGIC_BYTES, part] : [part]));
  return {
    path: source.path,
    size: payloadLength(frame, dialect),
    async *stream(offset, length) {
      for (const piece of pieces) {
        const count = Math.min(length, piece.length - offset);
        if (count > 0) {
          if (piece instanceof Uint8Array) yield piece.slice(offset, offset + count);
          else yield* source.stream(piece.offset + offset, count);
          length -= count;
        }
        offset = Math.max(0, offset - piece.length);
      }
    },
  };
}
