import { checkedSource, readUpTo, type ByteSource } from '../core/io/byte-source';
import { fail, isAbort, ProblemError } from '../core/model/problem';

/** A browser inflates a piece whole, to as much as a thousand times its size. */
const PIECE_BYTES = 32 * 1024;
const MAX_IDLE_PASSES = 4;

/** One run through a deflate stream from its start. */
class Pass {
  readonly packed: ByteSource;
  /** Where the chunk in hand begins. Nothing before it can be had again. */
  start = 0;
  #chunk: Uint8Array = new Uint8Array(0);
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;

  constructor(packed: ByteSource) {
    this.packed = packed;
    let fed = 0;
    const pull = async (controller: ReadableStreamDefaultController<BufferSource>): Promise<void> => {
      if (fed >= packed.size) return controller.close();
      controller.enqueue(await readUpTo(packed, fed, PIECE_BYTES));
      fed += PIECE_BYTES;
    };
    this.#reader = new ReadableStream({ pull }, { highWaterMark: 0 })
      .pipeThrough(new DecompressionStream('deflate-raw'))
      .getReader();
  }

  /** The next bytes from `offset`, at least one and none at or past `end`. */
  async take(offset: number, end: number, subject: string): Promise<Uint8Array> {
    const damaged = (why: string): never =>
      fail('corrupt', `${subject} is damaged: ${why}. Copy or download it again.`, { file: this.packed.path });
    while (offset >= this.start + this.#chunk.length) {
      const next = await this.#reader.read().catch((thrown: unknown) => {
        if (thrown instanceof ProblemError || isAbort(thrown)) throw thrown;
        return damaged('its compressed data cannot be inflated');
      });
      if (next.done) return damaged('it inflates to fewer bytes than it declares');
      this.start += this.#chunk.length;
      this.#chunk = next.value;
    }
    return this.#chunk.subarray(offset - this.start, end - this.start);
  }

  close(): void {
    // A stream that has failed rejects this, and its reader has already been told why.
    this.#reader.cancel().catch(() => {});
  }
}

/** Deflate cannot seek, so the last few passes are kept for the reads that go on from where they stopped. */
export class Inflater {
  /** Least recently used first. */
  readonly #idle: Pass[] = [];

  /** The first `size` bytes that `packed` inflates to. A backward read starts again from the beginning. */
  source(packed: ByteSource, size: number, subject: string): ByteSource {
    const idle = this.#idle;
    return checkedSource(packed.path, size, async function* (offset, length) {
      const found = idle.findLastIndex((pass) => pass.packed === packed && pass.start <= offset);
      const pass = found < 0 ? new Pass(packed) : idle.splice(found, 1)[0];
      try {
        for (const end = offset + length; offset < end;) {
          const bytes = await pass.take(offset, end, subject);
          offset += bytes.length;
          yield bytes;
        }
      } catch (thrown) {
        offset = size;
        throw thrown;
      } finally {
        if (offset < size) idle.push(pass);
        else pass.close();
        if (idle.length > MAX_IDLE_PASSES) idle.shift()?.close();
      }
    });
  }
}
