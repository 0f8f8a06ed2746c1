import { concatBytes } from '../../core/io/bytes';
import { fillFrom, type ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';

/** What is decoded at a time: little enough to stay in the processor's cache. */
export const PIECE_BYTES = 2 ** 17;

export interface Decoding {
  /** As the start of a sentence: "Chunk w/0.1". */
  subject: string;
  file: string;
  /** No step of a valid decoding gives more. */
  maxBytes: number;
}

/** Undoes one step of an encoding. Each piece, in and out, is valid only until the next is asked for. */
export type Codec = (input: AsyncIterable<Uint8Array>, decoding: Decoding) => AsyncIterable<Uint8Array>;

export function undecodable({ subject, file }: Pick<Decoding, 'subject' | 'file'>, why: string): never {
  return fail('corrupt', `${subject} is damaged: ${why}. Copy or download it again.`, { file });
}

/** A codec that needs all of its input at once. */
export function wholeCodec(decode: (bytes: Uint8Array, decoding: Decoding) => Uint8Array | Promise<Uint8Array>): Codec {
  return async function* (input, decoding) {
    yield await decode(await joined(input, decoding), decoding);
  };
}

export async function joined(pieces: AsyncIterable<Uint8Array>, { subject }: Decoding): Promise<Uint8Array> {
  const copies: Uint8Array[] = [];
  let length = 0;
  for await (const piece of pieces) {
    checkLimit('itemBytes', (length += piece.length), subject);
    copies.push(piece.slice());
  }
  return copies.length === 1 ? copies[0] : concatBytes(copies);
}

/** Applies the codecs in order, and stops any that gives too much. Between two pieces, no file is held open. */
export function decoded(source: ByteSource, codecs: readonly Codec[], decoding: Decoding): AsyncIterable<Uint8Array> {
  return codecs.reduce<AsyncIterable<Uint8Array>>(
    (input, codec) => bounded(codec(input, decoding), decoding),
    piecesOf(source),
  );
}

async function* piecesOf(source: ByteSource): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(Math.min(source.size, PIECE_BYTES));
  for (let offset = 0; offset < source.size; offset += buffer.length) {
    const piece = buffer.subarray(0, source.size - offset);
    await fillFrom(source.stream(offset, piece.length), piece);
    yield piece;
  }
}

async function* bounded(pieces: AsyncIterable<Uint8Array>, decoding: Decoding): AsyncGenerator<Uint8Array> {
  let length = 0;
  for await (const piece of pieces) {
    if ((length += piece.length) > decoding.maxBytes) undecodable(decoding, 'it inflates to more than it should hold');
    yield piece;
  }
}
