// Bytes that are too long to hold stay in the file, and are read by range like any tensor's.
import { subSource, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { firstIndex } from '../../core/search';
import { failDamaged } from '../damage';

/** Decoding UTF-8 notes its position this often, so that a later read can start near. */
const BOOKMARK_BYTES = 2 ** 20;

export class LongBytes {
  readonly source: ByteSource;
  readonly range: ByteRange;
  /** Python 3 at protocol 2 writes each byte as a character in UTF-8, so one from 128 up takes two. */
  readonly isUtf8: boolean;

  constructor(source: ByteSource, range: ByteRange, isUtf8: boolean) {
    this.source = source;
    this.range = range;
    this.isUtf8 = isUtf8;
  }

  /** The bytes themselves. Undefined if there cannot be `size` of them. */
  contents(size: number): ByteSource | undefined {
    const stored = subSource(this.source, this.range);
    if (!this.isUtf8) return stored.size === size ? stored : undefined;
    return size <= stored.size && stored.size <= 2 * size ? new Utf8DecodedBytes(stored, size) : undefined;
  }
}

class Utf8DecodedBytes implements ByteSource {
  readonly path: string;
  readonly size: number;
  readonly #stored: ByteSource;
  /** Ascending. Byte number `decoded` begins at `stored`. */
  readonly #bookmarks = [{ decoded: 0, stored: 0 }];
  /** Where the last read ended, which is where the next one mostly starts. */
  #latest = this.#bookmarks[0];

  constructor(stored: ByteSource, size: number) {
    this.path = stored.path;
    this.size = size;
    this.#stored = stored;
  }

  async *stream(offset: number, length: number): AsyncGenerator<Uint8Array> {
    const end = offset + length;
    let { decoded, stored } = this.#placeBefore(offset);
    let buffer = new Uint8Array(0);
    let lead = 0;
    for await (const chunk of this.#stored.stream(stored, Math.min(this.#stored.size - stored, 2 * (end - decoded)))) {
      if (buffer.length < chunk.length) buffer = new Uint8Array(chunk.length);
      const wanted = end - decoded;
      let filled = 0;
      let at = 0;
      for (; at < chunk.length && filled < wanted; at++) {
        const byte = chunk[at];
        if (lead === 0 && byte < 0x80) buffer[filled++] = byte;
        else if (lead === 0 && (byte & 0xfe) === 0xc2) lead = byte;
        else if (lead !== 0 && (byte & 0xc0) === 0x80) {
          buffer[filled++] = (lead << 6) | (byte & 0x3f);
          lead = 0;
        } else this.#damaged();
      }
      const skipped = Math.max(0, offset - decoded);
      decoded += filled;
      stored += at;
      if (decoded === this.size && stored !== this.#stored.size) this.#damaged();
      this.#note(decoded, lead === 0 ? stored : stored - 1);
      if (filled > skipped) yield buffer.subarray(skipped, filled);
      if (decoded === end) return;
    }
    if (decoded < end) this.#damaged();
  }

  #placeBefore(offset: number): { decoded: number; stored: number } {
    const marks = this.#bookmarks;
    const mark = marks[firstIndex(marks.length, (index) => marks[index].decoded > offset) - 1];
    return this.#latest.decoded <= offset && this.#latest.decoded > mark.decoded ? this.#latest : mark;
  }

  #note(decoded: number, stored: number): void {
    this.#latest = { decoded, stored };
    if (decoded >= this.#bookmarks[this.#bookmarks.length - 1].decoded + BOOKMARK_BYTES)
      this.#bookmarks.push(this.#latest);
  }

  #damaged(): never {
    return failDamaged(this.path, "a NumPy array's bytes do not fit its shape");
  }
}
