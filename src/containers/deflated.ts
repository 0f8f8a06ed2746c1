// Deflate cannot seek. So a first pass keeps copies of zlib's state, and later reads go on from the nearest.
// DecompressionStream has no state that could be copied, which is why this uses pako.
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
import { checkedSource, readUpTo, type ByteSource } from '../core/io/byte-source';
import type { Job } from '../core/io/job';
import { fail } from '../core/model/problem';
import { firstIndex } from '../core/search';
import { isGzip } from './probe';

const WINDOW_BITS = { gzip: 31, raw: -15 };
const PIECE_BYTES = 2 ** 17;
const MAX_IDLE_PASSES = 8;
/** A restart point takes 45 kB. An archive has about this many, if they are no closer than `MIN_SPACING`. */
const RESTART_POINTS = 512;
const MIN_SPACING = 2 ** 19;
const NOTHING = new Uint8Array(0);

type Wrapping = keyof typeof WINDOW_BITS;

interface RestartPoint {
  zlib: ZStream;
  /** In the packed bytes, and in the inflated ones. */
  read: number;
  written: number;
}

class Pass {
  readonly packed: ByteSource;
  /** The last bytes that were inflated. They end at `written`. */
  chunk: Uint8Array = NOTHING;
  read: number;
  written: number;
  ended: 'whole' | 'cut' | undefined;
  readonly #wrapping: Wrapping;
  readonly #zlib: ZStream;
  readonly #buffer = new Uint8Array(PIECE_BYTES);

  constructor(packed: ByteSource, wrapping: Wrapping, from?: RestartPoint) {
    this.packed = packed;
    this.#wrapping = wrapping;
    this.#zlib = from ? structuredClone(from.zlib) : new ZStream();
    if (!from) zlibInflateInit2(this.#zlib, WINDOW_BITS[wrapping]);
    this.read = from?.read ?? 0;
    this.written = from?.written ?? 0;
  }

  get start(): number {
    return this.written - this.chunk.length;
  }

  async advance(): Promise<void> {
    const [zlib, { packed }] = [this.#zlib, this];
    if (zlib.avail_in === 0) {
      const input = await readUpTo(packed, this.read, PIECE_BYTES);
      Object.assign(zlib, { input, next_in: 0, avail_in: input.length });
    }
    Object.assign(zlib, { output: this.#buffer, next_out: 0, avail_out: PIECE_BYTES });
    const available = zlib.avail_in;
    const status = zlibInflate(zlib, Z_NO_FLUSH);
    this.read += available - zlib.avail_in;
    this.written += zlib.next_out;
    this.chunk = this.#buffer.subarray(0, zlib.next_out);
    if (status === Z_BUF_ERROR) this.ended = 'cut';
    else if (status === Z_STREAM_END) {
      // Parallel compressors write one gzip after another.
      if (this.#wrapping === 'gzip' && isGzip(await readUpTo(packed, this.read, 3))) zlibInflateReset(zlib);
      else this.ended = 'whole';
    } else if (status !== Z_OK) {
      const message = `${packed.path} is damaged: it cannot be inflated (${zlib.msg}). Copy or download it again.`;
      fail('corrupt', message, { file: packed.path });
    }
  }

  restartPoint(): RestartPoint {
    // The input that is not yet used is read again.
    Object.assign(this.#zlib, { input: NOTHING, output: NOTHING, avail_in: 0 });
    return { zlib: structuredClone(this.#zlib), read: this.read, written: this.written };
  }
}

/** The compressed streams of one archive. */
export class Deflated {
  readonly #spacing: number;
  /** Least recently used first. */
  readonly #idle: Pass[] = [];

  constructor(archiveBytes: number) {
    this.#spacing = Math.max(MIN_SPACING, archiveBytes / RESTART_POINTS);
  }

  /** Inflates all of a stream once, which `onChunk` sees. A gzip's own checksum is checked on the way. */
  async open(
    packed: ByteSource,
    wrapping: Wrapping,
    job: Job,
    onChunk: (chunk: Uint8Array) => void,
  ): Promise<{ source: ByteSource; isCut: boolean }> {
    const points: RestartPoint[] = [];
    const pass = new Pass(packed, wrapping);
    while (!pass.ended) {
      const { read, written } = pass;
      const last = points.at(-1) ?? { read: 0, written: 0 };
      // Long runs of zeros take few packed bytes, and still take time to inflate.
      const isFar = written - last.written >= Math.max(16 * this.#spacing, written / 64);
      if (isFar || read - last.read >= this.#spacing) points.push(pass.restartPoint());
      await pass.advance();
      onChunk(pass.chunk);
      await job.step(pass.read - read);
    }
    return { source: this.#source(packed, wrapping, points, pass.written), isCut: pass.ended === 'cut' };
  }

  #source(packed: ByteSource, wrapping: Wrapping, points: RestartPoint[], size: number): ByteSource {
    const idle = this.#idle;
    const passTo = (offset: number): Pass => {
      const reached = firstIndex(points.length, (index) => points[index].written > offset);
      const point = reached > 0 ? points[reached - 1] : undefined;
      const [nearest] = idle
        .filter((pass) => pass.packed === packed && pass.start <= offset && pass.written >= (point?.written ?? 0))
        .sort((a, b) => b.written - a.written) as (Pass | undefined)[];
      return nearest ? idle.splice(idle.indexOf(nearest), 1)[0] : new Pass(packed, wrapping, point);
    };
    return checkedSource(packed.path, size, async function* (offset, length) {
      const pass = passTo(offset);
      let isSound = true;
      try {
        for (const end = offset + length; offset < end;) {
          isSound = false;
          while (offset >= pass.written) {
            if (pass.ended)
              fail('file-changed', `${packed.path} has changed since it was opened.`, { file: packed.path });
            await pass.advance();
          }
          isSound = true;
          const bytes = pass.chunk.subarray(offset - pass.start, end - pass.start);
          offset += bytes.length;
          yield bytes;
        }
      } finally {
        if (isSound && idle.push(pass) > MAX_IDLE_PASSES) idle.shift();
      }
    });
  }
}
