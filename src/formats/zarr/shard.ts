// A shard holds several chunks, and an index with a 64-bit offset and length for each.
import { LRUCache } from 'lru-cache';
import { decoded, joined, undecodable } from '../../codecs/chunks/codec';
import { subSource, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { uint32At } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import { CRC_BYTES, crc32c } from './codecs';
import type { Sharding } from './header';

const ENTRY_BYTES = 16;
/** What even the smallest index counts for, which keeps their number to 1,024. */
const MIN_COUNTED_BYTES = 2 ** 15;
const MAX_CACHED_BYTES = 32 * 2 ** 20;

export interface Shard extends Sharding {
  /** Tells it from the store's other shards. */
  name: string;
  source: ByteSource;
  chunks: number;
}

/** The indexes of a store's shards, of which the latest are cached. */
export class ShardIndexes {
  readonly #cache = new LRUCache<string, Uint8Array>({
    maxSize: MAX_CACHED_BYTES,
    // An index of any size is cached, as each of its chunks needs it.
    sizeCalculation: ({ length }) => Math.min(MAX_CACHED_BYTES, Math.max(length, MIN_COUNTED_BYTES)),
  });

  /** Where a shard has the chunk that comes at `position` in row-major order, unless it is absent. */
  async find(shard: Shard, position: number): Promise<ByteRange | undefined> {
    const index = this.#cache.get(shard.name) ?? (await this.#read(shard));
    const words = [0, 4, 8, 12].map((at) => uint32At(index, position * ENTRY_BYTES + at));
    if (words.every((word) => word === 0xffffffff)) return undefined;
    const [offset, length] = [words[0] + words[1] * 2 ** 32, words[2] + words[3] * 2 ** 32];
    if (offset + length > shard.source.size)
      undecodable({ subject: `Shard ${shard.name}`, file: shard.source.path }, 'it ends before its chunks do');
    return { offset, length };
  }

  async #read({ name, source, chunks, indexAtStart, indexChecked }: Shard): Promise<Uint8Array> {
    const length = chunks * ENTRY_BYTES + (indexChecked ? CRC_BYTES : 0);
    const decoding = { subject: `The index of shard ${name}`, file: source.path, maxBytes: length };
    checkLimit('headerBytes', length, decoding.subject);
    if (length > source.size) undecodable(decoding, 'it is cut short');
    const stored = subSource(source, { offset: indexAtStart ? 0 : source.size - length, length });
    const index = await joined(decoded(stored, indexChecked ? [crc32c] : [], decoding), decoding);
    this.#cache.set(name, index);
    return index;
  }
}
