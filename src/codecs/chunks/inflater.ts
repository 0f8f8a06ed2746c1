// zlib's inflate, a step at a time. It is pako's, because a DecompressionStream costs more to start than a small chunk
// does to inflate, and has no state that could be copied.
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

/** A window of 32 kB, and what is around the deflate stream. */
const WINDOW_BITS = { raw: -15, zlib: 15, gzip: 15 + 16, 'zlib or gzip': 15 + 32 };
const NOTHING = new Uint8Array(0);

export type InflateStatus = 'going' | 'needs input' | 'ended' | 'damaged';

export class Inflater {
  /** What the last step gave. */
  output: Uint8Array = NOTHING;
  readonly #zlib: ZStream;

  private constructor(zlib: ZStream) {
    this.#zlib = zlib;
  }

  static start(wrapping: keyof typeof WINDOW_BITS): Inflater {
    const zlib = new ZStream();
    zlibInflateInit2(zlib, WINDOW_BITS[wrapping]);
    return new Inflater(zlib);
  }

  /** How much of the input is not yet used. */
  get unread(): number {
    return this.#zlib.avail_in;
  }

  /** Why a step gave `damaged`. */
  get damage(): string {
    return `it cannot be inflated (${this.#zlib.msg || 'it needs a dictionary'})`;
  }

  feed(input: Uint8Array): void {
    Object.assign(this.#zlib, { input, next_in: 0, avail_in: input.length });
  }

  step(buffer: Uint8Array): InflateStatus {
    Object.assign(this.#zlib, { output: buffer, next_out: 0, avail_out: buffer.length });
    const status = zlibInflate(this.#zlib, Z_NO_FLUSH);
    this.output = buffer.subarray(0, this.#zlib.next_out);
    if (status === Z_OK) return 'going';
    return status === Z_STREAM_END ? 'ended' : status === Z_BUF_ERROR ? 'needs input' : 'damaged';
  }

  /** For another stream that follows the one that has ended. */
  restart(): void {
    zlibInflateReset(this.#zlib);
  }

  /** Both drop the unread input, which would make the copy large. The caller feeds it again. */
  copy(): Inflater {
    Object.assign(this.#zlib, { input: NOTHING, output: NOTHING, avail_in: 0 });
    return new Inflater(structuredClone(this.#zlib));
  }
}
