// A compressed chunk cannot seek. So between reads, the cache holds either its paused decoder or all its decoded bytes.
import { LRUCache } from 'lru-cache';
import { checkedSource, fillFrom, type ByteSource } from '../../core/io/byte-source';
import { limit } from '../../core/model/limits';
import { grouped } from '../../core/text/humanize';
import { decoded, undecodable, type Codec, type Decoding } from './codec';

/** About what a paused decoder holds. A chunk that is no larger is cached whole. */
const PASS_BYTES = 2 ** 20;
/** What it takes to keep track of a chunk. */
const ENTRY_BYTES = 512;
/** Room in a step's output for a checksum, or for the framing of data that did not compress. */
const SLACK_BYTES = 1024;

export interface EncodedChunk {
  /** As the start of a sentence: "Chunk w/0.1". */
  subject: string;
  /** Just the chunk's bytes. */
  source: ByteSource;
  /** In the order in which they are undone. */
  codecs: readonly Codec[];
}

interface ChunkSpec {
  /** Tells this chunk from all others. */
  id: string;
  bytes: number;
  /** Where its last value ends. What follows is padding. */
  usedBytes: number;
  /** Reads in row-major order go back and forth in it. */
  isTransposed: boolean;
}

/** One run through a chunk from its start. */
class Pass {
  /** Where the piece in hand begins. Nothing before it can be had again. */
  start = 0;
  #piece: Uint8Array = new Uint8Array(0);
  readonly #pieces: AsyncIterator<Uint8Array>;

  constructor(pieces: AsyncIterable<Uint8Array>) {
    this.#pieces = pieces[Symbol.asyncIterator]();
  }

  get heldBytes(): number {
    return Math.max(PASS_BYTES, this.#piece.buffer.byteLength);
  }

  async *stream(offset: number, end: number): AsyncGenerator<Uint8Array> {
    while (offset < end) {
      while (offset >= this.start + this.#piece.length) if (!(await this.#advance())) return;
      const bytes = this.#piece.subarray(offset - this.start, end - this.start);
      offset += bytes.length;
      yield bytes;
    }
  }

  /** Goes to the end, where checksums and the size are checked. */
  async finish(): Promise<void> {
    while (await this.#advance());
  }

  async close(): Promise<void> {
    await this.#pieces.return?.();
  }

  async #advance(): Promise<boolean> {
    this.start += this.#piece.length;
    const next = await this.#pieces.next();
    if (!next.done) this.#piece = next.value;
    return !next.done;
  }
}

/** Chunks whose last value has not been read yet. An entry leaves the cache while it is being read. */
const unfinished = new LRUCache<string, Pass | Uint8Array>({
  maxSize: limit('heldChunkBytes'),
  sizeCalculation: (held) =>
    Math.min(limit('heldChunkBytes'), ENTRY_BYTES + (held instanceof Pass ? held.heldBytes : held.length)),
  dispose(held, _, reason) {
    // Closing only frees the decoder, and nobody is left to tell if that fails.
    if (held instanceof Pass && reason !== 'delete') held.close().catch(() => {});
  },
});

function wrongSize(decoding: Decoding, found: number, bytes: number): never {
  return undecodable(decoding, `it holds ${grouped(found)} bytes, where its shape needs ${grouped(bytes)}`);
}

async function* exactly(
  { source, codecs }: EncodedChunk,
  bytes: number,
  decoding: Decoding,
): AsyncGenerator<Uint8Array> {
  let found = 0;
  for await (const piece of decoded(source, codecs, decoding)) if ((found += piece.length) <= bytes) yield piece;
  if (found !== bytes) wrongSize(decoding, found, bytes);
}

/** What a chunk decodes to. Reads that go forward decode it once, however they alternate with those of other chunks. */
export function chunkSource(chunk: EncodedChunk, { id, bytes, usedBytes, isTransposed }: ChunkSpec): ByteSource {
  const { subject, source, codecs } = chunk;
  const decoding = { subject, file: source.path, maxBytes: bytes + Math.ceil(bytes / 64) + SLACK_BYTES };
  if (codecs.length === 0) return source.size === bytes ? source : wrongSize(decoding, source.size, bytes);
  if (bytes > source.size * limit('chunkRatio'))
    undecodable(decoding, `its ${grouped(source.size)} bytes cannot hold the ${grouped(bytes)} that its shape needs`);

  async function resume(offset: number, length: number): Promise<Pass | Uint8Array> {
    const held = unfinished.get(id);
    unfinished.delete(id);
    if (held instanceof Pass && held.start > offset) await held.close();
    else if (held) return held;
    const goesBack = held !== undefined || (isTransposed && length < usedBytes);
    const pieces = exactly(chunk, bytes, decoding);
    if (bytes > (goesBack ? limit('heldChunkBytes') / 2 : PASS_BYTES)) return new Pass(pieces);
    const whole = new Uint8Array(bytes);
    await fillFrom(pieces, whole);
    return whole;
  }

  return checkedSource(source.path, bytes, async function* (offset, length) {
    const held = await resume(offset, length);
    const end = offset + length;
    let isWanted = end < usedBytes;
    try {
      if (held instanceof Pass) {
        yield* held.stream(offset, end);
        if (!isWanted) await held.finish();
      } else yield held.subarray(offset, end);
    } catch (thrown) {
      isWanted = false;
      throw thrown;
    } finally {
      if (isWanted) unfinished.set(id, held);
      else if (held instanceof Pass) await held.close();
    }
  });
}
