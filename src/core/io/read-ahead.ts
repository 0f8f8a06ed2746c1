import { checkRange, type ByteSource } from './byte-source';

/** Opening a range costs as much as streaming some hundred kB, so small requests take a little more. */
const MIN_RANGE = 16 * 1024;
const MAX_RANGE = 256 * 2 ** 20;
/** A gap of up to this many bytes is read through. */
export const MAX_SKIP = 128 * 1024;
/** Each idle lane holds a chunk buffer of about 1 MB. */
const MAX_IDLE_LANES = 16;

/** One forward pass through a file, which later requests can pick up where earlier ones left it. */
class Lane {
  readonly source: ByteSource;
  #chunks: AsyncIterator<Uint8Array> | undefined;
  #chunk: Uint8Array = new Uint8Array(0);
  #chunkStart: number;
  #rangeEnd: number;
  /** Bytes handed out so far. The longer a pass has gone on, the further it reads ahead. */
  #served = 0;

  constructor(source: ByteSource, offset: number) {
    this.source = source;
    this.#chunkStart = this.#rangeEnd = offset;
  }

  reaches(offset: number): boolean {
    return offset >= this.#chunkStart && offset <= this.#chunkStart + this.#chunk.length + MAX_SKIP;
  }

  /** The next bytes from `offset`, at least one and none at or past `end`. */
  async take(offset: number, end: number): Promise<Uint8Array> {
    while (offset >= this.#chunkStart + this.#chunk.length) {
      const chunks = this.#chunks && offset < this.#rangeEnd ? this.#chunks : await this.#open(offset, end);
      this.#chunkStart += this.#chunk.length;
      const next = await chunks.next();
      if (next.done) throw new Error(`${this.source.path} gave fewer bytes than were asked for`);
      this.#chunk = next.value;
    }
    const bytes = this.#chunk.subarray(offset - this.#chunkStart, end - this.#chunkStart);
    this.#served += bytes.length;
    return bytes;
  }

  async #open(offset: number, end: number): Promise<AsyncIterator<Uint8Array>> {
    await this.close();
    const ahead = Math.min(Math.max(MIN_RANGE, this.#served), MAX_RANGE);
    this.#rangeEnd = Math.min(Math.max(end, offset + ahead), this.source.size);
    this.#chunkStart = offset;
    this.#chunk = new Uint8Array(0);
    this.#chunks = this.source.stream(offset, this.#rangeEnd - offset)[Symbol.asyncIterator]();
    return this.#chunks;
  }

  async close(): Promise<void> {
    await this.#chunks?.return?.();
  }
}

/**
 * Serves many small forward reads from a few long streams. Readers can then ask for one header, tensor or record at a
 * time, and still get the speed of a sequential read.
 */
export class ReadAhead {
  /** Least recently used first. No LRU cache fits: a lane has no key, and closing one must be awaited. */
  readonly #idle: Lane[] = [];

  /** `onRead` is called whenever bytes are handed out. */
  wrap(source: ByteSource, onRead: () => void): ByteSource {
    const { path, size } = source;
    return { path, size, stream: (offset, length) => this.#stream(source, offset, length, onRead) };
  }

  async close(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map((lane) => lane.close()));
  }

  async *#stream(source: ByteSource, offset: number, length: number, onRead: () => void): AsyncGenerator<Uint8Array> {
    checkRange(source, offset, length);
    if (length === 0) return;
    const found = this.#idle.findLastIndex((lane) => lane.source === source && lane.reaches(offset));
    const lane = found < 0 ? new Lane(source, offset) : this.#idle.splice(found, 1)[0];
    let valid = true;
    try {
      for (const end = offset + length; offset < end;) {
        const bytes = await lane.take(offset, end);
        offset += bytes.length;
        onRead();
        yield bytes;
      }
    } catch (thrown) {
      valid = false;
      throw thrown;
    } finally {
      if (valid) this.#idle.push(lane);
      if (this.#idle.length > MAX_IDLE_LANES) await this.#idle.shift()?.close();
    }
  }
}
