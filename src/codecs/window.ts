import { checkRange, fillFrom, type ByteSource } from '../core/io/byte-source';
import { Cursor } from './cursor';

/** A buffer that slides over a source, so that a parser can work synchronously on what it holds. */
export class Window {
  readonly source: ByteSource;
  /** What is held, from `start` on. It is overwritten by the next `load`. */
  bytes: Uint8Array = new Uint8Array(0);
  start = 0;
  readonly #step: number;
  readonly #limit: number;
  #buffer = new Uint8Array(0);

  /** `step` is how much to read at a time, and `limit` the offset past which nothing is read. */
  constructor(source: ByteSource, step: number, limit = source.size) {
    this.source = source;
    this.#step = step;
    this.#limit = limit;
  }

  get end(): number {
    return this.start + this.bytes.length;
  }

  holds(offset: number, length: number): boolean {
    return offset >= this.start && Math.min(offset + length, this.#limit) <= this.end;
  }

  /** Makes the window hold `length` bytes from `offset`, or all up to the limit. Returns their index in `bytes`. */
  async load(offset: number, length: number, step = this.#step): Promise<number> {
    if (this.holds(offset, length)) return offset - this.start;
    checkRange(this.source, offset, this.#limit - offset);
    const wanted = Math.min(Math.max(length, step), this.#limit - offset);
    const overlap = offset >= this.start ? this.bytes.subarray(offset - this.start) : new Uint8Array(0);
    if (this.#buffer.length < wanted) this.#buffer = new Uint8Array(wanted);
    this.#buffer.set(overlap);
    this.bytes = this.#buffer.subarray(0, overlap.length);
    this.start = offset;
    // A stream that is still being inflated can end before its source's size.
    const more = await fillFrom(
      this.source.stream(offset + overlap.length, wanted - overlap.length),
      this.#buffer.subarray(overlap.length),
    );
    this.bytes = this.#buffer.subarray(0, overlap.length + more);
    return 0;
  }

  /** A cursor that begins at `offset`, with at least `length` bytes unless the limit comes first. */
  async cursor(offset: number, length: number, subject: string): Promise<Cursor> {
    const at = await this.load(offset, length);
    return new Cursor(this.bytes.subarray(at), subject);
  }
}
