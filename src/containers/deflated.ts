// Deflate cannot seek. So the first pass saves copies of zlib's state along the way, and later reads resume from the nearest.
import { Inflater } from '../codecs/chunks/inflater';
import { checkedSource, readUpTo, type ByteSource } from '../core/io/byte-source';
import type { Job } from '../core/io/job';
import { error, fail, ProblemError, type Problem } from '../core/model/problem';
import { firstIndex } from '../core/search';
import { isGzip, type Wrapping } from './probe';

const PIECE_BYTES = 2 ** 17;
/** Often only a header is wanted, so a pass begins with less. */
const FIRST_PIECE_BYTES = 2 ** 12;
const MAX_IDLE_PASSES = 8;
/** A restart point takes 45 kB. An archive has about this many, if they are no closer than `MIN_SPACING`. */
const RESTART_POINTS = 512;
const MIN_SPACING = 2 ** 19;

interface RestartPoint {
  inflater: Inflater;
  /** In the packed bytes, and in the inflated ones. */
  read: number;
  written: number;
}

class Pass {
  readonly stream: DeflateStream;
  read: number;
  written: number;
  /** A problem says why it could not go on. */
  ended: 'whole' | 'cut' | Problem | undefined;
  readonly #inflater: Inflater;
  #buffer = new Uint8Array(0);

  constructor(stream: DeflateStream, from?: RestartPoint) {
    this.stream = stream;
    this.#inflater = from?.inflater.copy() ?? Inflater.start(stream.wrapping);
    this.read = from?.read ?? 0;
    this.written = from?.written ?? 0;
  }

  /** The last bytes that were inflated. They end at `written`. */
  get chunk(): Uint8Array {
    return this.#inflater.output;
  }

  get start(): number {
    return this.written - this.chunk.length;
  }

  async advance(): Promise<void> {
    const [inflater, { packed, wrapping, subject }] = [this.#inflater, this.stream];
    const piece = this.written === 0 ? FIRST_PIECE_BYTES : PIECE_BYTES;
    if (inflater.unread === 0) inflater.feed(await readUpTo(packed, this.read, piece));
    if (this.#buffer.length < piece) this.#buffer = new Uint8Array(piece);
    const { unread } = inflater;
    const status = inflater.step(this.#buffer);
    this.read += unread - inflater.unread;
    this.written += inflater.output.length;
    if (status === 'needs input') this.ended = 'cut';
    else if (status === 'ended') {
      // Parallel compressors write one gzip after another.
      if (wrapping === 'gzip' && isGzip(await readUpTo(packed, this.read, 3))) inflater.restart();
      else this.ended = 'whole';
    } else if (status === 'damaged') {
      const message = `${subject} is damaged: ${inflater.damage}. Copy or download it again.`;
      this.ended = error('corrupt', message, { file: packed.path });
    }
  }

  restartPoint(): RestartPoint {
    return { inflater: this.#inflater.copy(), read: this.read, written: this.written };
  }
}

/** The compressed streams of one archive, which share an allowance of restart points and of idle passes. */
export class Deflated {
  readonly spacing: number;
  /** Least recently used first. */
  readonly idle: Pass[] = [];

  constructor(archiveBytes: number) {
    this.spacing = Math.max(MIN_SPACING, archiveBytes / RESTART_POINTS);
  }

  /** Reads nothing yet. `subject` begins a sentence. */
  stream(packed: ByteSource, wrapping: Wrapping | 'raw', subject = packed.path): DeflateStream {
    return new DeflateStream(this, packed, wrapping, subject);
  }
}

export class DeflateStream {
  readonly packed: ByteSource;
  readonly wrapping: Wrapping | 'raw';
  readonly subject: string;
  /** The furthest that any pass has come, in the packed bytes. */
  read = 0;
  /** Known once a pass has come to the end. A gzip's or zlib's own checksum is checked there. */
  ended: Pass['ended'];
  readonly #archive: Deflated;
  readonly #points: RestartPoint[] = [];

  constructor(archive: Deflated, packed: ByteSource, wrapping: Wrapping | 'raw', subject: string) {
    this.#archive = archive;
    this.packed = packed;
    this.wrapping = wrapping;
    this.subject = subject;
  }

  /** The inflated bytes from `offset` up to `end`, or as far as there are any: `ended` then says why. */
  async *chunks(offset: number, end: number): AsyncGenerator<Uint8Array> {
    const { idle } = this.#archive;
    const pass = this.#passTo(offset);
    let isValid = true;
    try {
      while (offset < end) {
        isValid = false;
        while (offset >= pass.written && !pass.ended) await this.#advance(pass);
        isValid = true;
        if (offset >= pass.written) return;
        const bytes = pass.chunk.subarray(offset - pass.start, end - pass.start);
        offset += bytes.length;
        yield bytes;
      }
    } finally {
      if (isValid && idle.push(pass) > MAX_IDLE_PASSES) idle.shift();
    }
  }

  /** The first `size` inflated bytes. */
  source(size: number): ByteSource {
    return checkedSource(this.packed.path, size, (offset, length) => this.#exactly(offset, offset + length));
  }

  /** Inflates all of it once, which `onChunk` sees. It may be cut, but it throws if it is damaged. */
  async readThrough(job: Job, onChunk: (chunk: Uint8Array) => void): Promise<ByteSource> {
    let [size, counted] = [0, 0];
    for await (const chunk of this.chunks(0, Infinity)) {
      size += chunk.length;
      onChunk(chunk);
      await job.step(this.read - counted);
      counted = this.read;
    }
    if (typeof this.ended === 'object') throw new ProblemError(this.ended);
    return this.source(size);
  }

  async *#exactly(offset: number, end: number): AsyncGenerator<Uint8Array> {
    for await (const chunk of this.chunks(offset, end)) {
      offset += chunk.length;
      yield chunk;
    }
    if (offset === end) return;
    if (typeof this.ended === 'object') throw new ProblemError(this.ended);
    const message = `${this.subject} is damaged: it inflates to fewer bytes than it declares. Copy or download it again.`;
    fail('corrupt', message, { file: this.packed.path });
  }

  async #advance(pass: Pass): Promise<void> {
    const { spacing } = this.#archive;
    const { read, written } = pass;
    const last = this.#points.at(-1) ?? { read: 0, written: 0 };
    // Long runs of zeros take few packed bytes, and still take time to inflate.
    const isFar = written - last.written >= Math.max(16 * spacing, written / 64);
    if (isFar || read - last.read >= spacing) this.#points.push(pass.restartPoint());
    await pass.advance();
    this.read = Math.max(this.read, pass.read);
    this.ended = pass.ended ?? this.ended;
  }

  #passTo(offset: number): Pass {
    const [points, { idle }] = [this.#points, this.#archive];
    const reached = firstIndex(points.length, (index) => points[index].written > offset);
    const point = reached > 0 ? points[reached - 1] : undefined;
    const nearest = idle
      .filter((pass) => pass.stream === this && pass.start <= offset && pass.written >= (point?.written ?? 0))
      .sort((a, b) => b.written - a.written)
      .at(0);
    return nearest ? idle.splice(idle.indexOf(nearest), 1)[0] : new Pass(this, point);
  }
}
