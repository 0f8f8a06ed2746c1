import { uint32At } from '../../../../core/io/bytes';
import { MAGIC, MAGIC_BYTES } from '../framing';

/** Notes where a payload has the magic at a multiple of 4. It keeps a bit a word, so at most 16 MiB. */
export class MagicFinder {
  seen = 0;
  readonly #length: number;
  #bits: Uint8Array | undefined;
  /** The last four bytes that were taken singly, for a word that lies across chunks. */
  #word = 0;

  constructor(length: number) {
    this.#length = length;
  }

  add(chunk: Uint8Array): void {
    const start = this.seen;
    let at = 0;
    while (at < chunk.length && (start + at) % 4 !== 0) this.#takeByte(chunk[at], start + ++at);
    for (const first = MAGIC_BYTES[0]; at + 4 <= chunk.length; at += 4) {
      if (chunk[at] === first && uint32At(chunk, at) === MAGIC) this.#mark(start + at);
    }
    while (at < chunk.length) this.#takeByte(chunk[at], start + ++at);
    this.seen += chunk.length;
  }

  /** The first magic at or after an offset, or else the payload's length. */
  next(offset: number): number {
    const bits = this.#bits;
    for (let word = offset / 4; bits && word < 8 * bits.length; word++) {
      if (bits[word >> 3] === 0) word |= 7;
      else if (bits[word >> 3] & (1 << (word & 7))) return 4 * word;
    }
    return this.#length;
  }

  #takeByte(byte: number, end: number): void {
    this.#word = ((this.#word >>> 8) | (byte << 24)) >>> 0;
    if (end % 4 === 0 && this.#word === MAGIC) this.#mark(end - 4);
  }

  #mark(offset: number): void {
    this.#bits ??= new Uint8Array(Math.ceil(this.#length / 32));
    this.#bits[offset >> 5] |= 1 << ((offset >> 2) & 7);
  }
}
