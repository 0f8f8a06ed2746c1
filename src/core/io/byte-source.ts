import { grouped } from '../text/humanize';
import type { DeferredChecksum } from '../model/deferred-checksum';
import { fail } from '../model/problem';

/** Bytes that can be read by range: a dropped file, a part of one, or an inflated block. */
export interface ByteSource {
  /** Relative to what the user dropped, with forward slashes. */
  readonly path: string;
  readonly size: number;
  /** Of a member of an archive that was too large to check on opening. */
  readonly checksum?: DeferredChecksum;
  /** Yields exactly the range. A chunk is valid only until the next is asked for. */
  stream(offset: number, length: number): AsyncIterable<Uint8Array>;
}

export interface ByteRange {
  offset: number;
  length: number;
}

export function checkRange(source: ByteSource, offset: number, length: number): void {
  if (offset >= 0 && length >= 0 && offset + length <= source.size) return;
  fail(
    'truncated',
    `${source.path} is cut short or damaged: bytes ${grouped(offset)} to ${grouped(offset + length)} are needed, ` +
      `but there are only ${grouped(source.size)}.`,
    { file: source.path },
  );
}

/** A copy of a range. The caller bounds `length`. */
export async function readBytes(source: ByteSource, offset: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
  checkRange(source, offset, length);
  const bytes = new Uint8Array(length);
  await fillFrom(source.stream(offset, length), bytes);
  return bytes;
}

/** Like `readBytes`, but stops at the end of the source. */
export function readUpTo(source: ByteSource, offset: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
  return readBytes(source, offset, Math.max(0, Math.min(length, source.size - offset)));
}

/** Gives how many bytes there were. */
export async function fillFrom(chunks: AsyncIterable<Uint8Array>, target: Uint8Array): Promise<number> {
  let filled = 0;
  for await (const chunk of chunks) {
    target.set(chunk, filled);
    filled += chunk.length;
  }
  return filled;
}

export function subSource(source: ByteSource, { offset, length }: ByteRange): ByteSource {
  checkRange(source, offset, length);
  const part: ByteSource = {
    path: source.path,
    size: length,
    stream(start, count) {
      checkRange(part, start, count);
      return source.stream(offset + start, count);
    },
  };
  return part;
}

/** A source whose `stream` is asked only for ranges that lie inside it, and are not empty. */
export function checkedSource(path: string, size: number, stream: ByteSource['stream']): ByteSource {
  const source: ByteSource = {
    path,
    size,
    async *stream(offset, length) {
      checkRange(source, offset, length);
      if (length > 0) yield* stream(offset, length);
    },
  };
  return source;
}

export function memorySource(path: string, bytes: Uint8Array): ByteSource {
  const source: ByteSource = {
    path,
    size: bytes.length,
    async *stream(offset, length) {
      checkRange(source, offset, length);
      if (length > 0) yield bytes.subarray(offset, offset + length);
    },
  };
  return source;
}
